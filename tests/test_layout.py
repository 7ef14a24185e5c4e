"""The package's layers, and what a look-up may load."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import diet2vec_assets
from diet2vec_assets.api import GRAPH

PACKAGE = Path(diet2vec_assets.__file__).parent
FEATURES = ("advice", "nutrition", "healthiness", "outcomes", "evidence", "report")
# From the top down. A part may import only those on a lower line.
LAYERS = [
    ("__init__", "cli", "definitions"),
    ("api",),
    ("report",),
    ("advice",),
    ("nutrition", "healthiness", "outcomes", "evidence"),
    ("pipeline",),
    ("diary",),
    ("stages",),
    ("sources",),
    ("hierarchy",),
    ("foods",),
    ("store",),
    ("settings", "threads", "memory"),
    ("errors", "layout"),
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
ITEM_TABLES = {"foods", "_listed", "entries", "audit", "meals"} | {
    f"{level}_{kind}" for level in ("food", "meal", "diet") for kind in ("vectors", "words")
}
HEAVY = {"dagster", "gensim", "sklearn", "svy", "onnxruntime", "matplotlib", "scipy.stats"}
HEAVY |= {"faiss", "pyarrow.csv"}


def part_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(tree):
    """Each import from the package, also inside a function, as a list of names below it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            for alias in node.names:
                top, *below = ".".join(
                    filter(None, [getattr(node, "module", ""), alias.name])
                ).split(".")
                if top == PACKAGE.name:
                    yield below or ["__init__"]


def misplaced_imports(part, source):
    for target, *inside in imports(ast.parse(source)):
        is_up = DEPTH.get(target, 0) <= DEPTH[part] and (part, target) != ("cli", "__init__")
        is_inside = target in FEATURES and inside[:1] not in ([], ["api"], ["assets"], ["Advisor"])
        is_stage = target == "stages" and inside[0] not in ("asset", "facts")
        if target != part and (is_up or (part in FEATURES and (is_inside or is_stage))):
            yield ".".join([target, *inside])


def test_imports_point_down():
    found = {
        str(file.relative_to(PACKAGE)): wrong
        for file in PACKAGE.rglob("*.py")
        if (wrong := [*misplaced_imports(part_of(file), file.read_text())])
    }
    assert not found


@pytest.mark.parametrize(
    ("part", "source"),
    [
        ("pipeline", "def f():\n    from diet2vec_assets.evidence import assets"),
        ("foods", "import diet2vec_assets.stages.foods"),
        ("diary", "from diet2vec_assets import run"),
        ("report", "from diet2vec_assets.healthiness.scorer import Scorer"),
        ("advice", "from diet2vec_assets.stages.shards import bucket_of"),
    ],
)
def test_an_upward_or_inward_import_is_caught(part, source):
    assert [*misplaced_imports(part, source)]


def test_features_reach_shards_and_food_names_only_through_the_diary():
    found = []
    for file in (file for file in PACKAGE.rglob("*.py") if part_of(file) in FEATURES):
        for node in ast.walk(ast.parse(file.read_text())):
            is_read = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in (
                "read",
                "scan",
            )
            table = getattr(node.args[0], "value", None) if is_read and node.args else None
            if table in ITEM_TABLES or getattr(node, "attr", "") in ("shards", "stored_facts"):
                found.append(f"{file.relative_to(PACKAGE)}:{node.lineno}")
    assert not found


def test_each_asset_is_found_by_searching_for_its_name():
    for name, asset in GRAPH.items():
        assert f"\ndef {name}(step" in Path(asset.function.__code__.co_filename).read_text()


def test_look_ups_and_an_idle_run_load_no_heavy_library(demo_home):
    script = (
        "import sys, diet2vec_assets as d\n"
        "d.Advisor().swap('coffee'); d.words('diet'); d.status(); d.run()\n"
        f"print(*sys.modules.keys() & {HEAVY})"
    )
    environment = {"DIET2VEC_HOME": str(demo_home), "PYTHONPATH": str(PACKAGE.parent)}
    assert not subprocess.check_output([sys.executable, "-c", script], env=environment).strip()
