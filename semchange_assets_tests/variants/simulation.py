"""Made-up hits, and lme4's fit of them: `python -m semchange_assets_tests.variants.simulation` stores it
anew.

That needs R with lme4, as in Debian's `r-cran-lme4`.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from semchange_assets.analyses.variants.method.curves import Curve, sample_until_settled
from semchange_assets.analyses.variants.method.design import Design

STORED = Path(__file__).with_name("glmer.json")
MIDPOINT, SLOPE = 1690, 0.04
# Centuries from 1700, and each predictor against its commonest value.
RECIPE = """
d <- read.csv(commandArgs(TRUE)[1], check.names = TRUE)
by <- grep("^by", names(d), value = TRUE)
for (name in by) d[[name]] <- relevel(factor(d[[name]]), names(which.max(table(d[[name]]))))
d$time <- (d$year - 1700) / 100
d$new <- as.integer(d$variant == "new")
d$old <- 1 - d$new
d <- aggregate(d[c("new", "old")], d[c("author_id", "year", "time", by)], sum)
model <- reformulate(c("time", by, commandArgs(TRUE)[2]), "cbind(new, old)")
fit <- lme4::glmer(model, d, binomial, control = lme4::glmerControl(optimizer = "bobyqa"))
table <- coef(summary(fit))
cat(paste(rownames(table), table[, 1], table[, 2], sep = "\\t"), sep = "\\n")
deviations <- as.data.frame(lme4::VarCorr(fit))
cat(paste(deviations$grp, deviations$sdcor, 0, sep = "\\t"), sep = "\\n")
"""


def simulate(
    seed,
    authors=60,
    course=lambda year: SLOPE * (year - MIDPOINT),
    author_sd=1.0,
    sizes=1.5,
    verse=0.0,
    last_born=1780,
):
    """An author's hits are log-normal with `sizes` as deviation: at 1.5, the largest has a thousand times the
    least.
    """
    rng, rows = np.random.RandomState(seed), []  # whose stream is frozen
    for author in range(authors):
        born, habit, size = (
            rng.uniform(1600, last_born),
            rng.normal(0, author_sd),
            np.exp(rng.normal(3, sizes)),
        )
        for year in {int(born + rng.uniform(0, 20)) for _ in range(rng.randint(1, 4))}:
            is_verse = rng.random_sample(1 + int(size)) < 0.3
            chances = expit(course(year) + habit + rng.normal(0, 0.5) + verse * is_verse)
            new = rng.random_sample(len(chances)) < chances
            rows += [
                (f"author {author}", year, "new" if one else "old", "verse" if other else "prose")
                for one, other in zip(new, is_verse, strict=True)
            ]
    return pl.DataFrame(rows, ["author_id", "year", "variant", "by 0"], orient="row").with_columns(
        last_year="year"
    )


def coarsened(hits, width):
    """Dated only to a decade, a century or the like."""
    first = pl.col("year") // width * width
    return hits.with_columns(year=first, last_year=first + width - 1)


def compared_set():
    return simulate(7, authors=120, sizes=0.8, verse=-1.0)


def glmer(hits, effects="(1 | author_id) + (1 | author_id:year)"):
    """Each term's estimate and standard error."""
    with tempfile.TemporaryDirectory() as folder:
        hits.write_csv(table := Path(folder) / "hits.csv")
        (script := Path(folder) / "fit.R").write_text(RECIPE)
        lines = subprocess.run(
            ["Rscript", script, table, effects], check=True, capture_output=True, text=True
        ).stdout
    return {
        name: [float(each) for each in numbers]
        for name, *numbers in (line.split("\t") for line in lines.splitlines())
    }


def s_curve(hits, predictors=()):
    """By parameter, whether or not a free curve fits better."""
    design = Design(hits, "new", predictors)
    summaries = sample_until_settled(Curve(design, design.knots(2)), design, np.random.default_rng(1))[1]
    return {row["parameter"]: row for row in summaries.to_dicts()}


if __name__ == "__main__":
    STORED.write_text(json.dumps(glmer(compared_set())) + "\n")
