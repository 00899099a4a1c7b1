"""The share of hits that get the right collocate or are rightly set aside, against model-labelled samples."""

import re
from pathlib import Path

import polars as pl

from semchange_assets_tests.benchmarks.measuring import measure, write_project
from semchange_assets_tests.reference_pages import DOCS
from semchange_assets_tests.small_project import rows

# A label is the collocate's lemma, or - for a hit to set aside. A participle may be verb or adjective: a|b.
LABELS = Path(__file__).with_name("collocate_labels.tsv")


def recipes():
    page = (DOCS / "constructions.md").read_text(encoding="utf-8")
    return "".join(re.findall(r"```toml\n(\[constructions\.(?:awfully|way)\].*?)```", page, re.DOTALL))


def run(folder, reference):
    project = write_project(folder / "whole", reference)
    with (project / "semchange.toml").open("a") as settings:
        settings.write(recipes())
    measure(project, "run", "attestations")
    answers = "select study, attestation_id, if(status = 'kept', collocate, '-') from attestations"
    found = {(study, hit): answer for study, hit, answer in rows(project, answers)}
    for (study,), labelled in pl.read_csv(LABELS, separator="\t").group_by("study", maintain_order=True):
        given = [(found.get((study, hit)), label) for _, hit, label in labelled.iter_rows()]
        right = sum(answer in label.split("|") for answer, label in given)
        lost = sum(answer is None for answer, _ in given)
        print(f"{study}: {right} of {len(given)} right; {lost} no longer found, and counted as wrong")
