import polars as pl

from diet2vec_assets.evidence.validity import TOO_FEW


def test_people_who_all_eat_one_food_have_no_clusters_to_test(build, build_evidence, cli, tmp_path):
    """Their amounts differ, so their vectors differ in the last bits."""
    rows = [
        (f"p{person}", day, "lunch", "Apple", 95.0 * (person + day))
        for person in range(22)
        for day in (1, 2)
    ]
    columns = ["user_id", "day", "meal", "food_name", "calories"]
    pl.DataFrame(rows, columns, orient="row").write_csv(tmp_path / "diary.csv")
    build(tmp_path / "home", paths=tmp_path / "diary.csv")
    build_evidence(tmp_path / "home")
    found = cli("evidence", "--json", "--home", tmp_path / "home").json
    assert found["skipped"]["diet_word_counts"] == TOO_FEW
    assert [(row["people"], row["prevalence"]) for row in found["diet_prevalence"]] == [(22, 1)]
