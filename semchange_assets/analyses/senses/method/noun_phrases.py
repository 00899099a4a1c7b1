"""Find the simple noun phrases of tagged text, with the context that decides whether they form a list."""

import polars as pl

_GAP_MARK = "[•◊〈〉\u2329\u232a⟨⟩▪\ufffd]"
_WHOLE_WORD = r"^\p{L}[\p{L}'’-]*\p{L}$"
_FINITE_TAGS = ["VBD", "VBP", "VBZ", "MD"]


def find_noun_phrases(tokens: pl.DataFrame) -> pl.DataFrame:
    """One row per run of nouns with its determiners and adjectives, in the order of the text.

    `term` is null for a name or an illegible word. `comma` and `conjunction` are true only when they are
    all that stands between this phrase and the one before it.
    """
    index = pl.int_range(pl.len(), dtype=pl.Int64)
    nominal = pl.col("nominal")

    def latest(condition: pl.Expr) -> pl.Expr:
        return pl.when(condition).then(index).otherwise(0).cum_max()

    context = _classify(tokens.lazy()).with_columns(
        head=index,
        nouns_start=latest(nominal & ~_before(nominal)),
        modifiers_start=latest(~_before(pl.col("modifier"))),
        # Commas, conjunctions and relative words each may open a clause.
        stretch_start=latest(pl.col("opens_sentence") | pl.col("opens_clause") | _before(pl.col("pause"))),
        finite_verbs=pl.col("finite").cum_sum(),
        gaps=pl.col("gap").cum_sum(),
        after_head=_before(nominal),
        after_comma=_before(pl.col("comma")),
        after_conjunction=_before(pl.col("conjunction")),
        after_of=_before(pl.col("of")),
        before_of=_after(pl.col("of")),
        before_verb=_after(pl.col("finite") | (pl.col("adverb") & _after(pl.col("finite")))),
        compound=_before(pl.col("common_noun")),
        usable=pl.col("common_noun") & ~_before(pl.col("hyphen")),
    )
    words = context.collect(engine="in-memory").rechunk()
    heads = words.filter(nominal & ~_after(nominal))

    def at(column: str, rows: pl.Series) -> pl.Series:
        return words[column].gather(rows.clip(lower_bound=0))

    head, nouns_start, stretch_start = heads["head"], heads["nouns_start"], heads["stretch_start"]
    start = at("modifiers_start", nouns_start)
    comma_and = at("after_conjunction", start) & at("after_comma", start - 1)
    joined = (comma_and & at("after_head", start - 2)) | at("after_head", start - 1)
    legible = (heads["gaps"] == at("gaps", nouns_start)) & ~at("gap", nouns_start)
    term = (
        pl.when(pl.col("compound"))
        .then(pl.concat_str(pl.lit(at("norm", head - 1)), pl.col("lemma"), separator=" "))
        .otherwise("lemma")
    )
    return heads.select(
        "doc_id",
        "sentence",
        "position",
        "before_of",
        "before_verb",
        term=pl.when(pl.col("usable") & legible).then(term),
        comma=joined & (at("after_comma", start) | comma_and),
        conjunction=joined & at("after_conjunction", start),
        determiner=at("determiner", start),
        after_of=at("after_of", start),
        after_verb=(heads["finite_verbs"] > at("finite_verbs", stretch_start)) | at("finite", stretch_start),
        in_adjunct=at("opens_adjunct", stretch_start),
    )


def _before(flag: pl.Expr) -> pl.Expr:
    """The flag of the previous token of the same sentence."""
    return flag.shift(1, fill_value=False) & ~pl.col("opens_sentence")


def _after(flag: pl.Expr) -> pl.Expr:
    """The flag of the next token of the same sentence."""
    return (flag & ~pl.col("opens_sentence")).shift(-1, fill_value=False)


def _classify(tokens: pl.LazyFrame) -> pl.LazyFrame:
    norm, pos, tag = pl.col("norm"), pl.col("pos"), pl.col("tag")
    words = tokens.with_columns(pl.col("form", "norm", "lemma", "pos", "tag").fill_null("")).with_columns(
        opens_sentence=pl.any_horizontal(
            pl.col(name).ne_missing(pl.col(name).shift(1)) for name in ("doc_id", "passage", "sentence")
        ),
        gap=pl.col("form").str.contains(_GAP_MARK),
        comma=norm == ",",
        conjunction=norm.is_in(["and", "&", "or"]),
        hyphen=norm == "-",
        of=norm == "of",
        finite=tag.is_in(_FINITE_TAGS),
        adverb=pos == "ADV",
        determiner=(pos == "DET") | (tag == "PRP$"),
        opens_clause=(pos == "SCONJ") | tag.str.starts_with("W"),
        opens_adjunct=pos.is_in(["ADP", "SCONJ"]) | tag.is_in(["WRB", "TO", "VBG", "VBN"]),
    )
    separator = pl.col("comma") | pl.col("conjunction")
    # A possessor, or the first half of a hyphenated word, is not the thing listed.
    dependent = (
        norm.str.ends_with("'s") | norm.str.ends_with("’s") | _after((tag == "POS") | pl.col("hyphen"))
    )
    noun = pos.is_in(["NOUN", "PROPN"]) & ~dependent & ~separator
    modifier = (
        pl.col("determiner")
        | pos.is_in(["ADJ", "NUM"])
        | (pl.col("adverb") & _after(pos == "ADJ"))
        # Without a determiner a participle may well be a verb: "raising taxes and cutting costs".
        | (tag.is_in(["VBG", "VBN"]) & _before(pl.col("determiner")))
    )
    return words.with_columns(
        nominal=noun | pl.col("gap"),
        common_noun=noun & (pos == "NOUN") & ~pl.col("gap") & pl.col("lemma").str.contains(_WHOLE_WORD),
        modifier=modifier & ~pl.col("gap") & ~separator,
        pause=separator | ((pos == "PUNCT") & ~pl.col("hyphen")) | (pos == "CCONJ"),
    )
