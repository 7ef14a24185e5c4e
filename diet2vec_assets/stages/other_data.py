"""Tell other data from the same data, grown, corrected or read anew.

Ids cannot tell, since two surveys may both number their people and foods from 1.
"""

import polars as pl

from diet2vec_assets.hierarchy.succession import are_the_same_people
from diet2vec_assets.layout import MACROS
from diet2vec_assets.sources.text import tidy_ids
from diet2vec_assets.stages.facts import FoodFacts
from diet2vec_assets.stages.shards import bucket_of
from diet2vec_assets.store.builds import Build, Builds

ENTRIES_COMPARED = 1_000_000  # of a longer diary, one bucket of people is enough
CONTENT = ("calories", *MACROS)


def is_other_data(before: Builds, now: Builds) -> bool:
    """By what the people with the same ids eat or, if there are none, by the foods."""
    if "foods" not in before or not before["foods"].is_whole():
        return False
    diaries = [builds["entries"] for builds in (before, now) if _has_diary(builds)]
    same_foods = FoodFacts.of(before["foods"]).food_set == FoodFacts.of(now["foods"]).food_set
    if same_foods and (len(diaries) < 2 or _share_most_shards(*diaries)):
        return False
    old_foods, new_foods = _foods(before["foods"], now["foods"])
    if len(diaries) == 2:
        is_long = min(diary.total("entries") for diary in diaries) > ENTRIES_COMPARED
        old, new = _habits(diaries[0], old_foods, is_long), _habits(diaries[1], new_foods, is_long)
        if old["user_id"].is_in(new["user_id"].implode()).any():
            return not are_the_same_people(old, new)
    old_names, new_names = old_foods["food"].unique(), new_foods["food"].unique()
    return old_names.is_in(new_names.implode()).sum() < min(len(old_names), len(new_names)) / 2


def _has_diary(builds: Builds) -> bool:
    diary = builds.get("entries")
    return diary is not None and not diary.report.skipped and diary.is_whole()


def _share_most_shards(old: Build, new: Build) -> bool:
    digests = [{record["digest"] for record in b.shards["entries"].values()} for b in (old, new)]
    return len(digests[0] & digests[1]) > min(map(len, digests)) / 2


def _foods(before: Build, now: Build) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each `food_id` with the name that it is compared by: its old one, if it was only renamed."""
    name = pl.coalesce("food_name", "food_id").str.to_lowercase()
    old, new = (
        _with_tidy_ids(build.scan("foods").select("food_id", *CONTENT, food=name).collect())
        for build in (before, now)
    )
    known = old.filter(pl.col("calories").is_not_null()).unique("food_id")
    new = new.join(known, on=["food_id", *CONTENT], how="left", nulls_equal=True, suffix="_old")
    return old.select("food_id", "food"), new.select(
        "food_id", food=pl.coalesce("food_old", "food")
    )


def _habits(diary: Build, foods: pl.DataFrame, one_bucket: bool) -> pl.DataFrame:
    """How many `times` each person logged each `food`. Dates are left out: settings move them."""
    shards = [s for s in diary.shards["entries"] if not one_bucket or bucket_of(s) == "0"]
    paths = [diary.path("entries", shard) for shard in shards] or diary.paths("entries")
    logged = pl.scan_parquet(paths, glob=False).group_by("user_id", "food_id").len("times")
    habits = _with_tidy_ids(logged.collect(engine="streaming")).join(foods, on="food_id")
    return habits.group_by("user_id", "food").agg(pl.col("times").sum())


def _with_tidy_ids(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(tidy_ids(rows[key]) for key in ("user_id", "food_id") if key in rows)
