"""Write the atlas, or one person's page."""

from pathlib import Path
from urllib.parse import quote

import polars as pl

from diet2vec_assets.errors import Refusal
from diet2vec_assets.evidence import assets as evidence
from diet2vec_assets.healthiness import assets as healthiness
from diet2vec_assets.nutrition import assets as nutrition
from diet2vec_assets.pipeline.build import ensure
from diet2vec_assets.report.assets import ASSETS
from diet2vec_assets.report.atlas import ATLAS_FILE
from diet2vec_assets.sources.text import tidy_ids
from diet2vec_assets.store import outputs
from diet2vec_assets.store.home import Home, HomePath
from diet2vec_assets.store.outputs import PathLike


def write_atlas(home: HomePath = None, *, out: PathLike | None = None) -> Path:
    """Write the atlas to `out`, by default `atlas.html` in the home. It is built if it is stale."""
    store = Home(home)
    file = store.path / ATLAS_FILE if out is None else out
    outputs.adopt(file, outputs.ATLAS, store.attached(ATLAS_FILE))
    outputs.check_file(file, outputs.ATLAS)
    assets = [*nutrition.ASSETS, *healthiness.ASSETS, *evidence.ASSETS, *ASSETS]
    page = ensure(store, assets, "nutrient_groups", "atlas")["atlas"].folder / ATLAS_FILE
    return outputs.write_file(file, outputs.ATLAS, page.read_bytes())


def write_person_page(
    user: str | int, home: HomePath = None, *, out: PathLike | None = None
) -> Path:
    """Write one person's page to `out`, by default `diet-USER.html` in the working folder."""
    from diet2vec_assets.report import person

    store, user = Home(home), tidy_ids(pl.Series([str(user)])).item() or ""
    # Quoting keeps the page in one folder whatever the id, and gives no two ids the same name.
    name = f"diet-{quote(user, safe='@')}.html"
    file = outputs.check_file(name if out is None else out, outputs.PERSON_PAGE)
    if file.is_relative_to(store.path):
        raise Refusal(
            "A person's page cannot go in the home, where it would outlast `forget`. "
            "Name a file elsewhere with --out."
        )
    return outputs.write_file(file, outputs.PERSON_PAGE, person.page(store, user).encode())
