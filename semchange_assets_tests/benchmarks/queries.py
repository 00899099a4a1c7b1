"""Queries against polars-corpus in memory and against a slow matcher, and whole commands against `sql`."""

import json
import re
import resource
import subprocess
import time
from statistics import median

import numpy as np
import polars as pl

from semchange_assets.foundation.stored_index import _map, _open, open_indexes
from semchange_assets.foundation.tables.corpus import TaggedTokens
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.search.matching import find_every_match
from semchange_assets.search.query import parse_query
from semchange_assets_tests.benchmarks.measuring import write_project
from semchange_assets_tests.small_project import build, semchange

QUERIES = [
    '[pos="VERB"] [norm="to"] [norm="death"]',
    '[lemma="train"]',
    '[norm="of"] [norm="the"]',
    '[norm="awfully"] [pos="ADJ"]',
    '[lemma="go"] [norm="to"] [pos="VERB"]',
    '[norm="a"] [norm="lot|bit|deal"] [norm="of"]',
    '[pos="VERB"] [tag="PRP\\$"] [norm="way"]',
    '[pos="VERB"] []{0,3} [norm="peace"]',
    '[norm="un.*able"]',
    '[form="hath"]',
    '[norm=".*ness"] [norm="of"]',
    '[pos="ADJ"] [pos="NOUN"]',
    '[lemma="be"] [pos="ADV"]? [tag="VBN"] [norm="by"]',
    '[norm="not"] [norm="only"] []{1,8} [norm="but"]',
    '[norm="the"] [pos="ADJ"]+ [lemma="king"]',
    '[lemma="take" & pos="VERB"] [pos!="PUNCT"] [norm="off"]',
    '([norm="in"] | [norm="on"]) [norm="behalf"]',
    '[norm="telegraph"]',
    '[norm="as"] [pos="ADJ"] [norm="as"] [pos="DET"] [pos="NOUN"]',
    '[tag="MD"] [norm="have"] [tag="VBN"]',
]
COMMANDS = [
    ["sql", "select 1"],
    ["kwic", "to death"],
    ["kwic", QUERIES[0], "--sort", "left"],
    ["kwic", "of the"],
    ["count", "to death", "--by", "genre"],
    ["count", '@[pos="ADJ"] [lemma="king"]'],
    ["status"],
    ["findings"],
]
# It needs an older polars, so it runs in an environment of its own.
THEIRS = """
import json, sys, time, polars as pl, polars_corpus
files, queries = json.load(sys.stdin)
tokens = pl.read_parquet(files, columns=["form", "norm", "lemma", "pos", "tag"], rechunk=False)
for query in queries:
    started = time.process_time()
    polars_corpus.search_cqp(tokens, query, file_id_column=None)
    print(time.process_time() - started)
"""


def slow_starts(tokens, query):
    """Each token becomes one letter, for the tests that it passes, and the query a regular expression."""
    tests = list(dict.fromkeys(re.findall(r"\[.*?\]", query)))
    letters = np.zeros(len(tokens), np.uint32)
    for bit, test in enumerate(tests):
        parts = re.findall(r'(\w+)(!?)="(.*?)"', test)
        holds = [
            tokens[name].str.contains(f"^(?:{value})$").to_numpy() != bool(no) for name, no, value in parts
        ]
        letters |= np.all(holds, axis=0).astype(np.uint32) << bit
    opens = tokens.select(pl.struct("doc_id", "sentence").rle_id().diff().fill_null(0)).to_series().to_numpy()
    text = np.insert(letters + 256, np.flatnonzero(opens), 10).astype("<u4").tobytes().decode("utf-32-le")

    def passing(test):
        bit = tests.index(test[0])
        return f"[{''.join(chr(256 + own) for own in range(1 << len(tests)) if own >> bit & 1)}]"

    shortest = re.sub(r"(?<=\])([?+]|\{.*?\})", r"\1?", re.sub(r"\[.*?\]", passing, query)).replace(" ", "")
    first_starts = {}
    for each in re.finditer(f"(?=({shortest}))", text):
        first_starts.setdefault(each.end(1), each.start(1))
    chosen = list(first_starts.values())
    breaks = np.flatnonzero(opens) + np.arange(opens.sum())
    return sorted(np.array(chosen, int) - np.searchsorted(breaks, chosen))


def command_seconds(project, arguments):
    def once():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        semchange(project, *arguments)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return median(once() for _ in range(3))


def query_seconds(scan, query):
    """With the index's files opened anew."""
    _open.cache_clear()
    _map.cache_clear()
    indexes, started = open_indexes(scan), time.process_time()
    found = [find_every_match(index, parse_query(query)) for index in indexes.values()]
    return time.process_time() - started, sum(len(each.start) for each in found)


def run(folder, reference, python):
    project = folder / "whole" if (folder / "whole").exists() else write_project(folder / "whole", reference)
    scan = build(project).published(TaggedTokens, TokenIndex)
    given = json.dumps([list(map(str, scan.paths[TaggedTokens])), QUERIES])
    theirs = subprocess.run(
        [python, "-c", THEIRS], input=given, stdout=subprocess.PIPE, text=True, check=True
    )
    for query in QUERIES:  # loads the kernels, and brings the files into memory, as the rival's tokens are
        query_seconds(scan, query)
    ratios = []
    for query, seconds in zip(QUERIES, map(float, theirs.stdout.split()), strict=True):
        ours, hits = query_seconds(scan, query)
        ratios.append(seconds / ours)
        print(f"{query:<62}{hits:>10,} hits {1000 * ours:>6.0f} ms {seconds:>6.1f} s {ratios[-1]:>6.0f}")
    print(f"median {median(ratios):.0f} times as fast, and at least {min(ratios):.0f}")

    tokens, index = scan(TaggedTokens).filter(bin="1700-1749").collect(), open_indexes(scan)["1700-1749"]
    for query in QUERIES:
        assert find_every_match(index, parse_query(query)).start.tolist() == slow_starts(tokens, query), query
    print(f"on {len(tokens):,} tokens, all matches are the slow matcher's")

    seconds = [command_seconds(project, arguments) for arguments in COMMANDS]
    for arguments, own in zip(COMMANDS, seconds, strict=True):
        print(f"{' '.join(arguments):<70}{own:>6.2f} CPU s {own / seconds[0]:>6.1f}")
