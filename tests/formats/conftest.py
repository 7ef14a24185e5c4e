import re
import shlex
from dataclasses import dataclass

import polars as pl
import pytest

from diet2vec_assets.settings import Settings
from diet2vec_assets.sources.audit import AUDIT_SCHEMA
from diet2vec_assets.sources.inventory import take_inventory
from diet2vec_assets.sources.reader import read
from diet2vec_assets.sources.source import SCHEMAS, conform


@dataclass
class Loaded:
    entries: pl.DataFrame
    foods: pl.DataFrame
    weights: pl.DataFrame
    audit: pl.DataFrame
    unrecognised: list[str]

    def lines(self, action="set_aside"):
        """The reason given for each line."""
        return dict(self.audit.filter(action=action).select("line", "reason").rows())


def load_paths(*paths, **changes):
    settings = Settings().changed(changes)
    inventory = take_inventory(paths, settings)
    tables = {name: [pl.DataFrame(schema=schema)] for name, schema in SCHEMAS.items()}
    audits = [pl.DataFrame(schema=AUDIT_SCHEMA)]
    for source in inventory.sources:
        for kept, audit in read(source, settings):
            tables[source.table].append(conform(kept, source.table))
            audits.append(audit)
    kept = (pl.concat(tables[name]) for name in ("entries", "foods", "weights"))
    return Loaded(*kept, pl.concat(audits), inventory.unrecognised)


@pytest.fixture(scope="session")
def load():
    """Reads paths into the plain layout."""
    return load_paths


@pytest.fixture
def check(cli, tmp_path):
    """What `check --json` says of a path, by default all of `tmp_path`, under these mappings."""

    def run_check(*mappings, path=tmp_path):
        flags = [word for mapping in mappings for word in ("--column", mapping)]
        return cli("check", path, "--json", "--home", tmp_path / ".home", *flags).json

    return run_check


@pytest.fixture
def remedy(cli, tmp_path):
    """The mappings that a refusal of all of `tmp_path` offers, in the `number`th of its offers."""

    def offered(*mappings, number=0):
        flags = [word for mapping in mappings for word in ("--column", mapping)]
        refused = cli("check", tmp_path, "--home", tmp_path / ".home", *flags)
        assert refused.status == 1
        return shlex.split(re.findall("`(--column .*?)`", refused.err)[number])[1::2]

    return offered


@pytest.fixture
def write(tmp_path):
    """Writes lines to a file under `tmp_path`."""

    def write_lines(name, *lines, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
        return path

    return write_lines
