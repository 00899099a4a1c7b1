"""The archives are the small project as releases left it, without its history and caches.

`format_1` is of bb4f3aa, with three hits marked in its workbook. `release_0_2` is of 47c90b5, with marks and
codes in the workbook and the explorer's file, and a sense's name. `rows.json` has the size of each table.
"""

import json
import tarfile
from pathlib import Path

import pytest

from semchange_assets_tests.small_project import build, contents, rows, semchange

MARKED = (
    "select attestation_id, collocate, status, reading from attestations where corrected or reading "
    "is not null order by 1"
)
CODED = "select attestation_id, code, value from hit_codes order by all"
COUNTED = "select bin, value, hits, round(share, 6) from code_shares where code = 'reading' order by all"
NAMED = "select word, name from usage_senses where name is not null"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "kept"),
    [("format_1", {MARKED: 3}), ("release_0_2", {MARKED: 41, CODED: 63, COUNTED: 6, NAMED: 1})],
)
def test_a_released_project_opens_whole_and_keeps_the_researchers_work(tmp_path, release, kept):
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    stored = json.loads((tmp_path / "rows.json").read_text())
    sizes = {name: found[0][0] for name, found in contents(tmp_path).items()}
    assert {name: sizes.get(name, 0) for name in stored} == stored
    before = {query: rows(tmp_path, query) for query in kept}
    assert {query: len(found) for query, found in before.items()} == kept
    semchange(tmp_path, "status")
    assert (tmp_path / "data/report/figures/to_death-shift.svg").exists()
    semchange(tmp_path, "run")
    assert {query: rows(tmp_path, query) for query in kept} == before
    assert rows(tmp_path, "select count(*) from construction_frequencies where study = 'to_death'") == [(4,)]
    assert "Everything is up to date" in semchange(tmp_path, "status").stdout


def test_the_catalog_is_in_the_format_that_duckdb_1_reads(project):
    build(project, "documents")
    header = (project / "data" / "semchange.duckdb").read_bytes()[8:20]
    assert header == b"DUCK" + (64).to_bytes(8, "little")
