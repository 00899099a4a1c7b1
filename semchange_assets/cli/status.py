"""`semchange status`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from semchange_assets.cli.terminal import console, grid
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.plan import Plan, summarise
from semchange_assets.project.bins import name_bins
from semchange_assets.project.folder import Project
from semchange_assets.warehouse.records import Record, Step


def print_status(project: Project) -> None:
    lineage = Lineage(project)
    verdicts = lineage.plan()
    lineage.show_results()
    out = console()
    out.print(grid(["table", "bins", "state", "why"], summarise(verdicts, project.bin_labels)))
    out.print()
    for line in remarks(fresh_records(lineage, verdicts), project.bin_labels):
        out.print(line)
    pending = sum(verdict.state != "fresh" for verdict in verdicts.values())
    out.print(
        f"{pending} of {len(verdicts)} steps are not up to date. `semchange run` builds them."
        if pending
        else "Everything is up to date."
    )


def fresh_records(lineage: Lineage, verdicts: Plan) -> list[Record]:
    fresh: Iterable[Step] = (step for step, verdict in verdicts.items() if verdict.state == "fresh")
    return [record for step in fresh if (record := lineage.store.record(step))]


def remarks(records: Iterable[Record], every_bin: Sequence[str]) -> Iterator[str]:
    """The records' notes and warnings, each once however many bins share it."""
    alike: dict[tuple[str, str, str], list[str | None]] = defaultdict(list)
    for record in records:
        for kind, messages in (("Note", record.notes), ("Warning", record.cautions.values())):
            for message in messages:
                alike[kind, record.stage, message].append(record.bin)
    for (kind, stage, message), bins in sorted(alike.items(), key=lambda item: item[0][0]):
        where = name_bins(bins, every_bin)
        yield f"{kind} on {stage}{f' ({where})' if where else ''}: {message}"
