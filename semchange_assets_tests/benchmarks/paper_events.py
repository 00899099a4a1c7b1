"""Tahmasebi and Risse's test set, on both corpora, wherever the expected sense has 20 uses."""

import polars as pl

from semchange_assets import open_project
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.search.usages import find_uses
from semchange_assets_tests.benchmarks.usages import built_corpus
from semchange_assets_tests.small_project import semchange

FEWEST_USES = 20
# Model-labelled words that identify the expected senses, by term and year: `t_DI`, or else `t_CE`.
IDENTIFYING = {
    ("aeroplane", 1905): "balloon airship machine fly",
    ("aeroplane", 1914): "gun bomb tank submarine",
    ("aeroplane", 1919): "train steamer car automobile passenger",
    ("automobile", 1910): "car truck drive driver accident road",
    ("bitch", 1785): "dog whelp puppy hound",
    ("bitch", 1970): "song woman",
    ("camera", 1785): "lens microscope telescope obscura",
    ("camera", 1836): "photograph photographer picture film video",
    ("camera", 2004): "digital",
    ("car", 1785): "horse chariot cart carriage wagon steed triumphal",
    ("car", 1895): "motor automobile chauffeur truck lorry taxi garage driver",
    ("cinema", 1900): "theatre film",
    ("computer", 1940): "machine calculator",
    ("computer", 1960): "program calculation data",
    ("computer", 1970): "document word text file",
    ("computer", 1990): "personal home software laptop internet",
    ("cool", 1785): "shade heat cold water air",
    ("cool", 1964): "guy kid",
    ("flight", 1785): "stair step landing",
    ("flight", 1918): "aeroplane airplane plane aviation airline aircraft airport",
    ("gay", 1985): "lesbian homosexual marriage",
    ("internet", 1974): "network computer",
    ("internet", 1995): "site website service access user",
    ("mail", 1785): "letter post passenger coach",
    ("mail", 1996): "electronic computer internet",
    ("memory", 1785): "imagination judgment understanding mind",
    ("memory", 1960): "computer chip disk",
    ("mouse", 1785): "rat cat",
    ("mouse", 1965): "computer click keyboard",
    ("phone", 1914): "call ring number",
    ("phone", 1987): "cell mobile smart",
    ("racism", 1975): "discrimination racial",
    ("record", 1785): "paper book document register",
    ("record", 1920): "gramophone phonograph",
    ("record", 1985): "disc digital",
    ("rock", 1785): "stone sand cliff",
    ("rock", 1955): "music concert band",
    ("tank", 1785): "cistern well pond pipe water",
    ("tank", 1917): "gun army artillery",
    ("tape", 1785): "ribbon thread pin needle tie",
    ("tape", 1960): "recording record listen play recorder",
    ("telephone", 1886): "call ring wire number",
    ("telephone", 1878): "telegraph",
    ("telephone", 1987): "cell cellular mobile",
    ("train", 1785): "attendant retinue servant follower equipage",
    ("train", 1875): "railway station passenger railroad ticket steamer",
    ("train", 1878): "underground subway",
    ("travel", 1785): "voyage journey",
    ("travel", 1867): "holiday tourist",
}


def attested(project, events):
    """Those whose term stands near an identifying word 20 times from their year on, if they name any."""
    scan = open_project(project).lineage().published(TokenIndex, Documents)
    texts, signs = scan(Documents).select("doc_id", "bin", "year").collect(), []
    for index in open_indexes(scan).values():
        uses = find_uses(index, events["term"].unique().to_list()).join(texts, on="doc_id")
        near = (
            index.beside(uses["row"].sort().to_numpy(), -1, 6),
            index.beside(uses["row"].sort().to_numpy(), 1, 6),
        )
        company = [index.lexicon.column("lemma", each) for side in near for each in side.T]
        signs.append(uses.sort("row").select("year", term="word", company=pl.concat_list(company)))
    has_sign = pl.col("company").list.set_intersection(pl.col("words").str.split(" ")).list.len() > 0
    counted = events.join(pl.concat(signs), on="term").filter(
        pl.col("year_right") >= pl.col("year"), has_sign | pl.col("words").is_null()
    )
    return counted.group_by(events.columns).len().filter(pl.col("len") >= FEWEST_USES).sort(events.columns)


def run(folder, reference):
    published = pl.read_csv(reference / "gold" / "wsc_testset" / "events.tsv", separator="\t")
    events = published.select(
        pl.col("term").fill_null("car"), kind="change_type", year=pl.coalesce("t_DI", "t_CE")
    ).unique()
    events = events.with_columns(
        words=pl.Series([IDENTIFYING.get(key) for key in events.select("term", "year").rows()])
    )
    for corpus in ("english", "court"):
        project = built_corpus(folder, reference, corpus, "sense_events")
        attested(project, events).write_csv(project / "expected.csv")
        print(corpus, semchange(project, "evaluate", "senses", project / "expected.csv").stdout)
