"""`data/report/`: the published report's files, with a notice in the page while any result is stale."""

import shutil
from collections.abc import Callable, Sequence

from semchange_assets.pipeline.build import scan_files
from semchange_assets.pipeline.plan import Plan, summarise
from semchange_assets.report.pages import STALE_NOTICE, render
from semchange_assets.warehouse.hashing import hash_value
from semchange_assets.warehouse.records import Step
from semchange_assets.warehouse.store import Store, replace_file, replacing
from semchange_assets.warehouse.tables.report import Report, ReportContents

PAGE = "index.html"


def refresh_report_folder(store: Store, plan: Callable[[], Plan], bins: Sequence[str]) -> None:
    folder = store.data / "report"
    with store.lock("report folder"):
        record = store.record(Step(Report.table_name()))
        if not record or not store.is_whole(record):
            shutil.rmtree(folder, ignore_errors=True)
            return
        stale = [row for row in summarise(plan(), bins) if row[2] != "fresh"]
        # The reasons of a failure may name paths, and the page may be sent to others.
        notice = (
            render("stale.html", rows=[(*row[:3], "" if row[2] == "failed" else row[3]) for row in stale])
            if stale
            else ""
        )
        contents = scan_files(store.files(record, ReportContents.table_name()), ReportContents)
        names = contents.select("file").collect()["file"].to_list()
        state, marker = (
            hash_value(record.content_hash(ReportContents.table_name()), notice),
            folder / ".state",
        )
        if (
            marker.exists()
            and marker.read_text() == state
            and all((folder / name).exists() for name in names)
        ):
            return
        marker.unlink(missing_ok=True)
        for path in {*folder.glob("figures/*"), *folder.glob(".*")} - {folder / name for name in names}:
            path.unlink()
        for name, content in contents.collect().iter_rows():
            with replacing(folder / name) as staging:
                staging.write_bytes(
                    content.replace(STALE_NOTICE.encode(), notice.encode(), 1) if name == PAGE else content
                )
        replace_file(marker, state)
