"""Check a home's survey estimates against R's `survey`, and its stability against `fpc`.

The home needs `survey_weight`, `stratum`, `psu`, `sex` and `age`, as NHANES has.

python benchmarks/evidence_against_r.py HOME [--rscript Rscript]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from diet2vec_assets.evidence import stability, usual
from diet2vec_assets.evidence.api import evidence
from diet2vec_assets.store.home import Home

SCRIPT = """
suppressMessages({library(survey); library(fpc)})
people <- subset(read.csv("people.csv"), survey_weight > 0)
people$female <- as.numeric(people$sex == "female")
design <- svydesign(~psu, strata = ~stratum, weights = ~survey_weight, nest = TRUE, data = people)
rows <- lapply(sort(unique(people$word)), function(w) {
  design$variables$member <- as.numeric(people$word == w)
  share <- svyciprop(~member, design, method = "xlogit")
  means <- svymean(~age + female, subset(design, word == w))
  data.frame(word = w, prevalence = coef(share), se = SE(share), ci_low = confint(share)[1],
    ci_high = confint(share)[2], age = coef(means)[1], age_se = SE(means)[1],
    female = coef(means)[2], female_se = SE(means)[2])
})
write.csv(setNames(do.call(rbind, rows), c("word", "prevalence", "se", "ci_low", "ci_high", "age",
  "age_se", "female", "female_se")), "survey.csv", row.names = FALSE)
boot <- suppressWarnings(clusterboot(read.csv("points.csv"), B = 100, clustermethod = kmeansCBI,
  k = 6, runs = 10, seed = 1, count = FALSE))
write.csv(data.frame(label = boot$partition - 1, jaccard = boot$bootmean[boot$partition]),
  "fpc.csv", row.names = FALSE)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--rscript", default="Rscript")
    options = parser.parse_args()
    found = evidence(options.home)
    with Home(options.home).connect() as connection, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        connection.sql("FROM users JOIN diet_words USING (user_id)").pl().write_csv(
            folder / "people.csv"
        )
        vectors = connection.sql("SELECT vector FROM diet_vectors ORDER BY user_id LIMIT 600").pl()
        points = np.ascontiguousarray(vectors["vector"].to_numpy()[:, :8])
        pl.from_numpy(points).write_csv(folder / "points.csv")
        (folder / "check.R").write_text(SCRIPT)
        subprocess.run([options.rscript, "check.R"], cwd=folder, check=True)
        theirs, fpc = pl.read_csv(folder / "survey.csv"), pl.read_csv(folder / "fpc.csv")

    ours = found["diet_prevalence"].filter(pl.col("variable").is_null()).sort("word")
    profiles = found["diet_characteristics"].drop_nulls("word").sort("word")
    for name, rows in ("age", {"variable": "age"}), ("female", {"level": "female"}):
        rows = profiles.filter(**rows)
        ours = ours.with_columns(**{name: rows["estimate"], f"{name}_se": rows["se"]})
    for column in theirs.columns[1:]:
        difference = (ours[column] / theirs[column] - 1).abs().max()
        print(f"{column:10} largest relative difference {difference:.1e}")
    jaccards = stability.bootstrap_jaccards(
        points, fpc["label"].to_numpy(), 6, 100, 0, usual.kmeans
    )
    print("Jaccard, fpc: ", fpc.unique().sort("label")["jaccard"].round(2).to_list())
    print("Jaccard, ours:", stability.summarise(jaccards)["jaccard"].round(2).to_list())


if __name__ == "__main__":
    main()
