"""`format_1.tar.xz` is the small project as release bb4f3aa left it, with three hits marked in its workbook.

Its history and caches are left out, and `rows.json` has the size of each table.
"""

import json
import tarfile
from pathlib import Path

import pytest

from semchange_assets_tests.small_project import build, contents, rows, semchange


@pytest.mark.slow
def test_a_released_project_opens_whole_and_keeps_its_corrections(tmp_path):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    stored = json.loads((tmp_path / "rows.json").read_text())
    sizes = {name: found[0][0] for name, found in contents(tmp_path).items()}
    assert {name: sizes.get(name, 0) for name in stored} == stored
    marked = (
        "select attestation_id, collocate, status, reading from attestations where corrected or reading "
        "is not null order by 1"
    )
    before = rows(tmp_path, marked)
    assert len(before) == 3
    semchange(tmp_path, "status")
    assert (tmp_path / "data/report/figures/to_death-shift.svg").exists()
    semchange(tmp_path, "run")
    assert rows(tmp_path, marked) == before
    assert rows(tmp_path, "select count(*) from construction_frequencies") == [(4,)]
    assert "Everything is up to date" in semchange(tmp_path, "status").stdout


def test_the_catalog_is_in_the_format_that_duckdb_1_reads(project):
    build(project, "documents")
    header = (project / "data" / "semchange.duckdb").read_bytes()[8:20]
    assert header == b"DUCK" + (64).to_bytes(8, "little")
