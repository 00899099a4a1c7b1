"""`semchange evaluate senses`."""

from pathlib import Path

from semchange_assets.analysis import Lineage, Project
from semchange_assets.corpus.gold_senses import UNCHANGING, read_expected
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.report.terminal import console, heading, printable


def print_sense_evaluation(project: Project, file: Path) -> None:
    listed, apart = read_expected(file)
    lineage, out, expected = Lineage(project), console(), []
    years = (
        lineage.published(Documents)(Documents)
        .filter(status="kept", studied=True)
        .collect()["year"]
        .to_list()
    )
    first, last = min(years, default=0), max(years, default=0)
    for each in listed:
        # A sense that existed before the corpus began should be there when it begins.
        if each.year <= last and (first <= each.year or each.kind in UNCHANGING):
            expected.append(each)
        else:
            apart.append((f"outside the corpus, {first} to {last}", f"{each.term} {each.year}"))
    for analysis in project.analyses:
        for part in analysis.score_senses(lineage, expected):
            out.print(printable(part))
    if vague := sum(not each.words for each in expected):
        out.print(
            f"\n{vague} event(s) name no `words`, so any sense of the term counts. That flatters their "
            "recall."
        )
    if apart:
        out.print(heading("Counted apart"))
    for reason in dict.fromkeys(reason for reason, _ in apart):
        names = [name for own, name in apart if own == reason]
        out.print(
            printable(
                f"{len(names)} {'with ' if reason.startswith('no') else ''}{reason}: {', '.join(names)}"
            )
        )
