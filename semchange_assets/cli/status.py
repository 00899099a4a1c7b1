"""`semchange status`."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from semchange_assets.analysis import Lineage, Project
from semchange_assets.engine.plan import Plan, summarise
from semchange_assets.engine.records import Record
from semchange_assets.project.bins import name_bins
from semchange_assets.report.terminal import console, grid, plain


def print_status(project: Project) -> None:
    lineage = Lineage(project)
    verdicts = lineage.plan()
    lineage.show_results()
    out = console()
    out.print(grid(["table", "bins", "state", "why"], summarise(verdicts, project.bin_labels)))
    out.print()
    for line in remarks(lineage, verdicts):
        out.print(line)
    pending = sum(verdict.state != "fresh" for verdict in verdicts.values())
    out.print(
        f"{pending} of {len(verdicts)} steps are not up to date. `semchange run` builds them."
        if pending
        else "Everything is up to date."
    )


def remarks(
    lineage: Lineage, verdicts: Plan, wants_notes: Callable[[Record], bool] = lambda record: True
) -> Iterator[str]:
    """The fresh steps' notes and warnings, each once however many bins share it."""
    alike: dict[tuple[str, str, str], list[str | None]] = defaultdict(list)
    fresh = (lineage.store.record(step) for step, verdict in verdicts.items() if verdict.state == "fresh")
    for record in filter(None, fresh):
        notes = record.notes if wants_notes(record) else []
        for kind, messages in (("Note", notes), ("Warning", record.cautions.values())):
            for message in messages:
                alike[kind, record.stage, message].append(record.bin)
    for (kind, stage, message), bins in sorted(alike.items(), key=lambda item: item[0][0]):
        where = name_bins(bins, lineage.graph.bins)
        yield plain(f"{kind} on {stage}{f' ({where})' if where else ''}: {message}")
    for path in lineage.held_open:
        yield (
            f"Warning: {path} is open in another program, and still shows earlier results. Close it, then "
            "use `semchange status`."
        )
