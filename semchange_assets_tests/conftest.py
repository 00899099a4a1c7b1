import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from semchange_assets_tests.planted_project import write_planted_project
from semchange_assets_tests.small_project import semchange, write_project

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).parents[1]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "demo" not in item.fixturenames)  # it takes minutes, so it must not come last
    for item in items:
        if "built" in item.fixturenames:  # which takes a whole run
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def reference_data():
    """Other people's corpora and gold sets, which may not be redistributed."""
    folder = Path(os.environ.get("SEMCHANGE_REFERENCE_DATA", REPOSITORY.parent / "shared" / "data"))
    if not folder.is_dir():
        message = f"no reference data at {folder}; set SEMCHANGE_REFERENCE_DATA"
        if os.environ.get("CI") == "true":
            pytest.fail(message)
        pytest.skip(message)
    return folder


@pytest.fixture
def project(tmp_path):
    """The small project, not yet run."""
    return write_project(tmp_path / "project")


def run_once(tmp_path_factory, name, write):
    """A project after one whole run, shared by all test processes. Tests only read it."""
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / name
    with FileLock(root.with_suffix(".lock")):
        if not root.exists():
            semchange(write(root), "run")
    return root


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return run_once(tmp_path_factory, "built", write_project)


@pytest.fixture(scope="session")
def small_model():
    """An encoder's name. It is downloaded the first time."""
    if not find_spec("torch"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("the extra `contextual` is missing")
    return "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    usages = (
        "[usages]\nper_bin = 48\ncontrols = 4\ntop = 3\n"
        'words = ["Engine", "basket/noun", "court", "telegraph", "unicorn"]\n'
        "[vectors]\ndimensions = 8\n"
    )
    return run_once(tmp_path_factory, "planted", lambda root: write_planted_project(root, usages))


@pytest.fixture
def built_copy(built, tmp_path):
    """A copy to change, at a path that is awkward for SQL, globs and shells."""
    return Path(shutil.copytree(built, tmp_path / "Zoë's [new] study"))


@pytest.fixture
def page():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": 1700, "height": 1000})
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        yield page
        browser.close()
