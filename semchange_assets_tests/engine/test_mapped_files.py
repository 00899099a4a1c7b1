"""An index that the explorer or a notebook keeps mapped, which Windows neither replaces nor deletes."""

import os
from pathlib import Path

import pytest

from semchange_assets import open_project
from semchange_assets.project import durable
from semchange_assets.project.errors import SemchangeError
from semchange_assets_tests.small_project import build


@pytest.fixture
def mapped(project, monkeypatch):
    build(project, "token_index")
    files, replace, unlink = list(project.glob("data/store/token_index/*/*/*.arrow")), os.replace, os.unlink
    held = {path.stat().st_ino for path in files}

    def refuse(path, dir_fd=None):
        if (dir_fd is not None or Path(path).exists()) and os.stat(path, dir_fd=dir_fd).st_ino in held:
            raise PermissionError(13, "Access is denied", str(path))

    monkeypatch.setattr(os, "replace", lambda old, new: (refuse(new), replace(old, new)))
    monkeypatch.setattr(os, "unlink", lambda path, **more: (refuse(path, **more), unlink(path, **more)))
    monkeypatch.setattr(durable, "WAITS", ())
    return files, held


def test_an_edit_is_undone_after_its_old_index_was_half_deleted(project, mapped):
    before = (text := project / "texts" / "1710-0.txt").read_text()
    text.write_text(f"They tickled the baker to death.\n\n{before}")
    lineage = build(project, "token_index")
    lineage.store.prune(set(lineage.graph.steps), grace=0)
    assert not all((path.parent / "shard.json").exists() for path in mapped[0])
    assert len(open_project(project).search("to death")) == 91
    text.write_text(before)
    build(project, "token_index")
    assert len(open_project(project).search("to death")) == 90


def test_a_mapped_file_that_must_change_says_what_to_close(project, mapped):
    files, held = mapped
    files[0].write_bytes(bytes(files[0].stat().st_size))
    with pytest.raises(SemchangeError, match="Stop `semchange explore` and any notebook"):
        build(project, "token_index")
    held.clear()
    build(project, "token_index")
    assert len(open_project(project).search("to death")) == 90
