"""The user's own models, assets and analyses, from outside the package."""

import doctest
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import dagster as dg
import pytest
from playwright.sync_api import expect

import semchange_assets
from semchange_assets.analyses import constructions, senses, usages, variants
from semchange_assets.analysis import Lineage
from semchange_assets.defs.assembly import build_definitions
from semchange_assets.defs.own_definitions import with_own_definitions
from semchange_assets.engine.dbt import DBT_FOLDER
from semchange_assets.inference.draws import to_inference_data
from semchange_assets.notebook import OpenProject
from semchange_assets.project.errors import SemchangeError
from semchange_assets.registry import BUILT_IN, load_project
from semchange_assets_tests.explorer.serving import explorer, watched
from semchange_assets_tests.extending.manual import example_files, save
from semchange_assets_tests.reference_pages import DOCS
from semchange_assets_tests.small_project import (
    build,
    command,
    edit_settings,
    environment,
    publications,
    rebuilt,
    rows,
    semchange,
)

FILES = example_files()
NOTEBOOK_MODULES = (constructions, senses, usages, variants)


def definitions(root):
    project = load_project(root)
    return with_own_definitions(build_definitions(Lineage(project)), project)


def failures(root):
    return {
        step.stage: it.why for step, it in Lineage(load_project(root)).plan().items() if it.state == "failed"
    }


@pytest.mark.slow
def test_the_manual_can_be_followed(built_copy, monkeypatch):
    before = publications(built_copy)
    save(built_copy, FILES)
    status = semchange(built_copy, "status").stdout
    assert re.search(r"author_hits +missing", status)
    assert re.search(r"sentence_lengths +\S.* missing", status)
    semchange(built_copy, "run")
    assert {stage for stage, _ in rebuilt(built_copy, before)} == {
        "author_hits", "sentence_lengths", "sentence_length-report/figures", "report",
    }  # fmt: skip
    assert (
        semchange(built_copy, "sql", "select sum(hits) from author_hits", "--format", "csv").stdout.split()[1]
        == "90"
    )
    assert rows(built_copy, "select count(*) from sentence_lengths where tokens between 8 and 12") == [(3,)]
    page = (built_copy / "data/report/index.html").read_text(encoding="utf-8")
    for said in (
        "Sentences were longest in",
        "Tokens in a sentence",
        "over 100 tokens",
        'data-chart="sentence_length-trend',
    ):
        assert said in page
    assert "Sentences were longest in" in semchange(built_copy, "findings", "sentence_length").stdout

    graph = (defs := definitions(built_copy)).resolve_asset_graph()
    for name, parent in (
        ("author_hits", "to_death/construction_frequencies"),
        ("earliest_hit", "to_death/attestations"),
        ("sentence_lengths", "tagged_tokens"),
    ):
        assert dg.AssetKey(parent.split("/")) in graph.get(dg.AssetKey(name)).parent_keys
    assert [key.name for key in graph.get(dg.AssetKey("author_hits")).check_keys] == [
        "not_null_author_hits_author"
    ]
    monkeypatch.setenv("SEMCHANGE_PROJECT", str(built_copy))
    result = dg.materialize([defs.resolve_assets_def("earliest_hit")])
    assert result.asset_materializations_for_node("earliest_hit")[0].metadata["year"].value == 1710

    # A mistake costs its own section, and loses nothing.
    save(
        built_copy,
        {"sentence_length.py": FILES["sentence_length.py"].replace("import polars", "import polar")},
    )
    assert "sentence_length.py, line 2: ModuleNotFoundError" in semchange(built_copy, "run", status=1).stderr
    page = (built_copy / "data/report/index.html").read_text(encoding="utf-8")
    assert "could not be built. sentence_length.py, line 2" in page
    assert "to_death-shift" in page
    assert "out of date" not in page
    assert len(rows(built_copy, "from sentence_lengths")) == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def measure(build):", "def measure(build)", r"py, line 14: SyntaxError"),
        ('pl.mean("len")', 'pl.mean("length")', r"py, line 17: ColumnNotFound"),
        ('settings={"longest"', 'settings={"most"', r"line 16: .*does not declare the setting longest"),
        ('reads=(TABLES["tagged_tokens"],),', "", r"line 15: .*does not declare that it reads tagged_tokens"),
        ("build=measure", "build=lambda build: measure(self)", r"line 27: .*must be a plain function"),
        ('section = "sentence_length"', 'section = "senses"', r"line 20: .*needs a name of its own"),
        ("SentenceLengths", "Documents", "already a table documents"),
        ("gt=0", "lt=0", "failed its check pandera"),
    ],
)
def test_a_mistake_in_an_analysis_is_named(built_copy, old, new, message):
    save(
        built_copy,
        {
            "semchange.toml": FILES["semchange.toml"],
            "sentence_length.py": FILES["sentence_length.py"].replace(old, new),
        },
    )
    with suppress(SemchangeError):
        build(built_copy, "sentence_length")
    (why,) = set(failures(built_copy).values())
    assert re.search(message, why)


@pytest.mark.slow
def test_a_broken_model_costs_no_other(built_copy):
    not_null = (
        "  - name: {}\n    columns: [{{name: a, data_tests: [{{not_null: {{config: {{severity: {}}}}}}}]}}]\n"
    )
    save(
        built_copy,
        {
            "models/sound.sql": "select year from {{ ref('documents') }} where year < 0",
            "models/a_second.sql": "select count(*) + 1 as a from {{ ref('sound') }} union select null",
            "models/typo.sql": "select\n  yeer\nfrom {{ ref('documents') }}",
            "models/lost.sql": "select 1\nfrom {{ ref('document') }}",
            "models/empty.sql": "select null::int as a",
            "models/documents.sql": "select 1",
            "models/m.yml": "models:\n"
            + not_null.format("empty", "error")
            + not_null.format("a_second", "warn"),
        },
    )
    said = semchange(built_copy, "run", status=1).stderr
    for fault in (
        "models/typo.sql, line 2: ",
        "models/lost.sql, line 2: there is no table document before it. Did you mean documents?",
        "empty failed its check not_null_empty_a",
        "models/documents.sql needs a name that no other table has",
        "Warning on a_second: 1 row(s) fail the test",
    ):
        assert fault in said
    assert rows(built_copy, "select year from sound") == []
    assert rows(built_copy, "from a_second order by 1") == [(1,), (None,)]


def test_broken_definitions_leave_ours(built_copy):
    save(
        built_copy,
        {"definitions.py": FILES["definitions.py"].replace("assets=[earliest_hit]", "assets=[other]")},
    )
    graph = definitions(built_copy).resolve_asset_graph()
    assert "definitions.py, line 12: NameError" in graph.get(dg.AssetKey("your_definitions")).description
    assert graph.has(dg.AssetKey("report"))


def test_a_reader_and_a_measure(built_copy):
    save(built_copy, {"semchange.toml": 'analyses = "additions"', "additions.py": FILES["additions.py"]})
    build(built_copy, "to_death/change_tests")
    assert rows(built_copy, "select direction from change_tests where measure = 'word_length'") == [("up",)]
    save(built_copy, {"additions.py": FILES["additions.py"].replace("len(word)", "size(word)")})
    build(built_copy, "to_death/change_tests")
    reasons = dict(rows(built_copy, "select measure, reason from change_tests where study = 'to_death'"))
    assert reasons["word_length"].startswith("additions.py, line 13: NameError")
    assert "ordinary frames" in reasons["overall"]

    save(built_copy, {"diary.log": "1720: It rained.\n1770: It cleared up.\n"})
    edit_settings(built_copy, "[vectors]", '[corpora.diary]\npath = "diary.log"\nformat = "diary"\n[vectors]')
    build(built_copy, "documents")
    assert rows(built_copy, "select year, words from documents where corpus = 'diary'") == [
        (1720, 2),
        (1770, 3),
    ]


def test_a_failed_study_costs_its_own_section(built_copy):
    edit_settings(built_copy, 'phrase = "out of kilter"', 'hits = "gone.csv"')
    assert "There is no file" in semchange(built_copy, "run", status=2).stderr
    page = (built_copy / "data/report/index.html").read_text(encoding="utf-8")
    assert "could not be built. There is no file gone.csv" in page
    assert "to_death-shift" in page
    said = semchange(built_copy, "findings", "to_death").stdout
    assert "Findings for to_death" in said
    assert "Bear in mind" in said
    assert "Findings for to_death" in semchange(built_copy, "findings", status=1).stdout


@pytest.fixture
def package(tmp_path):
    """A copy of semchange's code, to change."""
    shutil.copytree(DBT_FOLDER, tmp_path / "code" / "dbt")
    return shutil.copytree(Path(semchange_assets.__file__).parent, tmp_path / "code" / "semchange_assets")


def said_by(package, root, *arguments):
    done = subprocess.run(
        command(*arguments), env=environment(root), cwd=package.parent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


NEW_MEASURE = """
from .base import MeanOfBlocks, Words


class FeelingShare(MeanOfBlocks):
    words = Words("Feeling", "verbs of feeling", "such verbs go {direction} by")

    def values(self):
        return self.blocks.shares @ [float(word in FEELING) for word in self.blocks.types.words]


FEELING = ["frighten", "worry", "tease", "amuse", "please", "tickle", "love", "bore"]
"""


def test_a_new_measure_takes_one_file_and_one_line(built_copy, package):
    measures = package / "analyses/constructions/method/measures"
    (measures / "feeling_share.py").write_text(NEW_MEASURE)
    listed = measures / "__init__.py"
    listed.write_text(listed.read_text().replace('    "shift",\n', '    "shift",\n    "feeling_share",\n'))
    said_by(package, built_copy, "run")
    assert "Feeling: its feeling rises: such verbs go up by" in said_by(
        package, built_copy, "findings", "to_death"
    )
    assert ">verbs of feeling<" in (built_copy / "data/report/figures/to_death-feeling-share.svg").read_text()
    assert "shift, feeling, " in (built_copy / "data/report/methods.txt").read_text(encoding="utf-8")


def test_the_manuals_analysis_adds_a_view(built_copy, page):
    save(built_copy, {name: FILES[name] for name in ("semchange.toml", "sentence_length.py")})
    build(built_copy, "sentence_lengths")
    with explorer(built_copy) as (address, _), watched(page, address):
        page.goto(address)
        page.get_by_role("link", name="Sentence length").click()
        expect(page.locator("#view")).to_contain_text("3 bin(s)")
        page.get_by_label("Your question").fill("17")
        page.keyboard.press("Enter")
        expect(page.locator("#view td:first-child")).to_have_text(["1700-1749", "1750-1799"])


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN)
def test_an_analysis_can_be_removed(built_copy, package, name):
    shutil.rmtree(package / "analyses" / name)
    registry = package / "registry.py"
    registry.write_text(registry.read_text().replace(f'    "{name}",\n', ""))
    settings = built_copy / "semchange.toml"
    settings.write_text(re.sub(rf"(?ms)^\[{name}\b.*?(?=^\[|\Z)", "", settings.read_text()))
    commands = ["run"], ["findings"], ["word", "rock"], ["--help"]
    said = "".join(said_by(package, built_copy, *arguments) for arguments in commands)
    assert ("Findings for to_death" in said, " review " in said) == (name != "constructions",) * 2
    assert ("Senses of rock from lists" in said) == (name != "senses")
    assert ("sampled uses" in said) == (name != "usages")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_notebook_page_runs(built_copy):
    built = built_copy  # since looking up a word's senses fills a cache
    page = (DOCS / "notebooks.md").read_text(encoding="utf-8").replace('"my-study"', repr(str(built)))
    made = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), made)
    assert len(made["lines"]) == 90
    assert made["rock"].by_bin["uses"].tolist() == [5, 5, 15]
    assert len(made["nearest"]) == 10
    assert made["tests"].set_index("measure").loc["shift", "change_at"] in (1760, 1810)
    ((looic,),) = rows(
        built, "select looic from model_comparison where outcome = 'sentiment' and model = 'mono'"
    )
    assert -2 * made["loo"].elpd_loo == pytest.approx(looic, rel=0.01)
    assert {"jazz", "reef", "sand"} <= set(made["companions"])
    draws = made["project"].sql("from posterior_draws where outcome = 'sentiment' and model = 'mono'")
    examples = [
        *doctest.DocTestFinder().find(OpenProject),
        *(each for module in NOTEBOOK_MODULES for each in doctest.DocTestFinder().find(module)),
    ]
    sources = [each.source for found in examples for each in found.examples]
    sources.remove("suggest_periods(hits)\n")  # which needs more years than these texts have
    assert len(sources) >= 13
    exec(
        "".join(sources),
        {name: value for module in NOTEBOOK_MODULES for name, value in vars(module).items()} | made,
    )
    assert to_inference_data(draws).posterior["total_effect"].shape == (4, 200)
