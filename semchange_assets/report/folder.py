"""`data/report/`: the published report's files, with a notice in the page while any result is stale."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from semchange_assets.engine.plan import Plan, summarise
from semchange_assets.engine.records import Record, Step
from semchange_assets.engine.scan import scan_files
from semchange_assets.engine.store import Store
from semchange_assets.project.durable import remove, remove_unfinished, replace_file, replacing
from semchange_assets.project.hashing import hash_file, hash_value
from semchange_assets.report.pages import STALE_NOTICE, render
from semchange_assets.report.tables import SECTION_FILE, Figures, Report, ReportContents

PAGE = "index.html"
_MAKERS = (Figures.table_name(), Report.table_name())
WRITTEN = ".state"  # what the folder shows, and the hash of each file that was written there


def refresh_report_folder(store: Store, plan: Callable[[], Plan], bins: Sequence[str]) -> list[Path]:
    """Returns the files that are open elsewhere, and so could not be replaced."""
    folder = store.data / "report"
    steps = [step for step in store.steps() if step.stage.rpartition("/")[2] in _MAKERS]
    with store.lock("report folder"):
        records = [record for step in steps if (record := store.record(step)) and store.is_whole(record)]
        notice = _notice(plan(), bins) if any(each.stage == Report.table_name() for each in records) else ""
        state = hash_value([record.content_hash(ReportContents.table_name()) for record in records], notice)
        shown, written = _recall(folder)
        if shown == state and all(_has_content(folder / name) for name in written):
            return []
        contents = _contents(store, records)
        if PAGE in contents:
            contents[PAGE] = contents[PAGE].replace(STALE_NOTICE.encode(), notice.encode(), 1)
        if not shown:  # the list is lost, but the report before is known
            earlier = _contents(store, [store.previous(step) for step in steps]).items()
            written = {name: hash_file(folder / name) for name, own in earlier if _holds(folder / name, own)}
        for name in written.keys() - contents.keys():
            if (folder / name).is_file() and hash_file(folder / name) == written[name]:
                remove(folder / name)
        for parent in {(folder / name).parent for name in contents}:
            remove_unfinished(parent)
        held = [folder / name for name, content in contents.items() if not _write(folder / name, content)]
        if contents or written:
            hashes = {name: hash_file(folder / name) for name in contents}
            replace_file(folder / WRITTEN, json.dumps(["in part" if held else state, hashes]))
        return held


def _notice(verdicts: Plan, bins: Sequence[str]) -> str:
    """The reasons of a failure may name paths, and the page may be sent to others, so they stay out."""
    if verdicts[Step(Report.table_name())].state == "fresh":
        return ""
    rows = [(*row[:3], "" if row[2] == "failed" else row[3]) for row in summarise(verdicts, bins)]
    stale = [row for row in rows if row[2] != "fresh"]
    return render("report/templates/stale.html", rows=stale)


def _recall(folder: Path) -> tuple[str | None, dict[str, str]]:
    with suppress(OSError, ValueError, TypeError):
        state, written = json.loads((folder / WRITTEN).read_bytes())
        return state, written
    return None, {}


def _contents(store: Store, records: Sequence[Record | None]) -> dict[str, bytes]:
    whole = (record for record in records if record and store.is_whole(record))
    files = [path for record in whole for path in store.files(record, ReportContents.table_name())]
    shown = scan_files(files, ReportContents).filter(~pl.col("file").str.ends_with(".json"))
    return dict(shown.collect().iter_rows())


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _write(path: Path, content: bytes) -> bool:
    with suppress(PermissionError):
        if not _holds(path, content):
            with replacing(path) as staging:
                staging.write_bytes(content)
        return True
    return False


def drawn_section(store: Store, study: str) -> dict[str, Any] | None:
    """A study's section as it was last drawn."""
    record = store.record(Step(f"{study}/{Figures.table_name()}"))
    files = store.files(record, ReportContents.table_name()) if record else []
    stored = scan_files(files, ReportContents).filter(file=SECTION_FILE).collect()["content"]
    return json.loads(stored[0]) if len(stored) else None
