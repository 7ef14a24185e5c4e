import runpy
from pathlib import Path

import polars as pl
import pyreadstat

SCRIPT = Path(__file__).parents[1] / "benchmarks/nhanes_input.py"
NUTRIENTS = ("TFAT", "CARB", "PROT", "SFAT", "CHOL", "SODI", "FIBE", "SUGR", "ALCO")
RECALL = ("ILINE", "DRSTZ", "_030Z", "IFDCD", "IGRMS", "IKCAL")


def test_a_fetched_cycle_becomes_the_scorers_input(tmp_path, monkeypatch):
    def write(table, rows, columns):
        frame = pl.DataFrame(rows, columns, orient="row").cast({pl.Int64: pl.Float64})
        pyreadstat.write_xport(frame, str(tmp_path / f"{table}_J.xpt"), file_format_version=5)

    adult, infant = 1, 2
    lines = [(adult, 1, 1, 6, 11, 50, 100), (adult, 2, 1, 2, 22, 200, 80)]
    lines += [(adult, 3, 1, 6, 11, 150, 300), (infant, 1, 1, 1, 11, 10, 20)]
    unreliable = [(adult, 1, 2, 1, 11, 10, 999)]
    for day, rows in ((1, lines), (2, unreliable)):
        variables = [*RECALL, *(f"I{nutrient}" for nutrient in NUTRIENTS)]
        padded = [(*row, *[1] * len(NUTRIENTS)) for row in rows]
        write(f"DR{day}IFF", padded, ["SEQN", *(f"DR{day}{name}" for name in variables)])
    write("DEMO", [(adult, 40), (infant, 1)], ["SEQN", "RIDAGEYR"])
    write("DRXFCD", [(11, "Bun"), (22, "Soup")], ["DRXFDCD", "DRXFCLD"])
    (tmp_path / "wweia.csv").write_text("food_id,category\n11,Rolls\n33,Tea\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["", ".", "--categories", "wweia.csv", "--out", "out"])
    runpy.run_path(str(SCRIPT), run_name="__main__")

    assert pl.read_parquet("out/input/entries-nhanes.parquet").rows() == [
        (adult, 1, 1, "snacks", 11, 50),
        (adult, 1, 2, "lunch", 22, 200),
        (adult, 1, 3, "snacks", 11, 150),
    ]
    foods = pl.read_parquet("out/input/foods.parquet")
    assert foods["food_name", "calories"].rows() == [("Bun", 200), ("Soup", 40)]
    assert pl.read_parquet("out/truth/categories.parquet").rows() == [(11, "Rolls")]
