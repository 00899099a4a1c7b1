"""`semchange agreement`."""

from collections.abc import Sequence
from pathlib import Path

from semchange_assets.analysis import Project
from semchange_assets.coding.method.corrections import follow_hits
from semchange_assets.coding.method.shares import agreement
from semchange_assets.coding.review import settings_of
from semchange_assets.coding.review_sheet import Sheet, column_of, read_review
from semchange_assets.corpus.codes import slips
from semchange_assets.project.errors import SettingsError
from semchange_assets.report.terminal import console, grid, heading, plain

CONTEXT = 40


def print_agreement(project: Project, study: str, files: Sequence[Path]) -> None:
    if files[0].samefile(files[1]):
        raise SettingsError("Give two different files, one from each coder.")
    codes, out = {"reading": [], **settings_of(project, study).codes}, console()
    one, other = (read_review([path], codes) for path in files)
    followed = follow_hits(other.values(), one.values())  # the two may have been written at different times
    other = {followed.get(name, name): row for name, row in other.items()}
    scores, differences = [], []
    for code, allowed in codes.items():
        column = column_of(code)
        coded = [
            {name: row[column] for name, row in sheet.items() if column in row} for sheet in (one, other)
        ]
        for path, values in zip(files, coded, strict=True):
            for slip in slips(code, values.values(), allowed):
                console(stderr=True).print(plain(f"Warning: {path.name}: {slip}"))
        if both := [name for name in coded[0] if name in coded[1]]:
            values_of_both = [(coded[0][name], coded[1][name]) for name in both]
            scores.append(_score(code, values_of_both, len(coded[0].keys() ^ coded[1].keys())))
        differences += [
            (code, coded[0][name], coded[1][name], _line(one[name]), name)
            for name in both
            if coded[0][name] != coded[1][name]
        ]
    for column, label in (("exclude", "exclude"), ("corrected_collocate", "collocate")):
        if any(column in row for sheet in (one, other) for row in sheet.values()):
            decided = _decisions(one, other, column)
            if pairs := [pair for name, pair in decided.items() if name in one and name in other]:
                scores.append(_score(label, pairs, len(decided) - len(pairs)))
            differences += [
                (label, first, second, _line(one.get(name) or other[name]), name)
                for name, (first, second) in decided.items()
                if first != second
            ]
    if not scores:
        raise SettingsError(
            f"No hit has a value in both files, in {' or '.join(codes)}. `semchange review {study} --coder "
            "NAME` gives each coder the same hits."
        )
    out.print(
        grid(["code", "coded by both", "by one only", "agreed", "Cohen's kappa", "95% from", "to"], scores)
    )
    out.print(heading(f"{len(differences):,} disagreement(s)"))
    if differences:
        out.print(grid(["code", files[0].name, files[1].name, "hit", "attestation_id"], differences))


def _decisions(one: Sheet, other: Sheet, column: str) -> dict[str, tuple[str, ...]]:
    """A coder who wrote nothing has kept the hit, and the collocate that the sheet gave."""

    def decision(own: dict[str, str], row: dict[str, str]) -> str:
        if column == "exclude":
            return "excluded" if column in own else "kept"
        return own.get(column) or row.get("collocate_as_written") or row.get("collocate", "")

    return {
        name: tuple(decision(own := sheet.get(name, {}), row | own) for sheet in (one, other))
        for name, row in (one | other).items()
    }


def _score(code: str, pairs: Sequence[tuple[str, ...]], by_one: int) -> tuple[object, ...]:
    found = agreement([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    kappas = (None if each is None else round(each, 2) for each in found[2:])
    return (code, found.hits, by_one, f"{found.agreed:.0%}", *kappas)


def _line(row: dict[str, str]) -> str:
    left, match, right = (row.get(part, "") for part in ("left_context", "match", "right_context"))
    return f"{left[-CONTEXT:]} [{match}] {right[:CONTEXT]}" if match else ""
