import re
import shlex
import shutil
import subprocess

import pytest

from semchange_assets_tests.reference_pages import DOCS
from semchange_assets_tests.small_project import command, rows


@pytest.mark.slow
def test_the_tutorial_ends_in_a_report(project, tmp_path):
    here = tmp_path
    for language, block in re.findall(
        r"```(\w+)\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL
    ):
        if language == "toml":
            (here / "semchange.toml").write_text(block)
            shutil.copytree(project / "texts", here / "texts")
            shutil.copy(project / "texts.csv", here)
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cd":
                here /= arguments[0]
            else:
                done = subprocess.run(command(*arguments), cwd=here, capture_output=True, text=True)
                assert (program, done.returncode) == ("semchange", 0), done.stderr
    assert "to death" in (here / "data" / "report" / "index.html").read_text("utf-8")
    assert len(rows(here, "from change_tests")) == 9
    assert (here / "tests.xlsx").exists()
