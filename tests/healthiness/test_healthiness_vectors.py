import gzip
import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import huggingface_hub
import msgpack
import numpy as np
import pytest
from gensim import downloader
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from diet2vec_assets.errors import Refusal
from diet2vec_assets.healthiness import scorer
from diet2vec_assets.healthiness.assets import ASSETS
from diet2vec_assets.healthiness.vectors import load_vectors
from diet2vec_assets.settings import Settings, features

WORDS = {"apple": [2.0, 0, 0], "coffee": [0, 3.0, 0], "Kit_Kat": [0, 0, 4.0]}
NAMES = ["Apple", "apple, with coffee", "kit kat", "xqzv"]
EXPECTED = np.array([[1, 0, 0], [0.5**0.5, 0.5**0.5, 0], [0, 0, 1], [0, 0, 0]])


@pytest.fixture
def table():
    table = KeyedVectors(3)
    table.add_vectors(list(WORDS), list(WORDS.values()))
    return table


def embedded(path, names=NAMES, **settings):
    return load_vectors(Settings(vectors_path=str(path), **settings)).embed(names, ())


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.txt", {}), ("a.gz", {"binary": True}), ("glove.txt", {"write_header": False})],
)
def test_word2vec_and_glove_files(table, tmp_path, name, options):
    table.save_word2vec_format(str(tmp_path / name), **options)
    assert embedded(tmp_path / name) == pytest.approx(EXPECTED)


def test_a_pickle_is_loaded_only_when_asked(table, tmp_path):
    table.save(str(tmp_path / "a.bin"))
    with pytest.raises(Refusal, match="--trust-pickle"):
        embedded(tmp_path / "a.bin")
    assert embedded(tmp_path / "a.bin", trust_pickle=True) == pytest.approx(EXPECTED)


def test_fasttext_gives_gibberish_no_vector(tmp_path):
    model = FastText([["apple", "pie"]], vector_size=4, min_count=1, bucket=20, epochs=1)
    save_facebook_model(model, str(tmp_path / "a.bin"))
    assert embedded(tmp_path / "a.bin", ["apple", "xqzv"]).any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("text", ["", "food,rating\napple,3\n", "5 3\napple 1 2 3\n"])
def test_a_file_of_something_else_is_refused(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(Refusal, match="cannot read"):
        embedded(tmp_path / "a.txt")


def test_a_spacy_folder(tmp_path):
    vocab = tmp_path / "model-1.0" / "vocab"
    vocab.mkdir(parents=True)
    keys = {8566208034543834098: 0, 3197928453018144401: 1}  # as in spaCy's documentation
    (vocab / "key2row").write_bytes(msgpack.packb(keys))
    (vocab / "strings.json").write_text(json.dumps(["coffee", "apple", "tea"]))
    with (vocab / "vectors").open("wb") as file:
        np.save(file, np.array(list(WORDS.values())))
    assert embedded(tmp_path, NAMES[:2]) == pytest.approx(EXPECTED[:2])
    assert load_vectors(Settings(vectors_path=str(tmp_path))).common_words(5) == ["apple", "coffee"]


def test_a_gensim_name_is_downloaded_and_its_script_is_not_run(tmp_path, monkeypatch, capsys):
    served = tmp_path / "served" / "tiny"
    served.mkdir(parents=True)
    packed = gzip.compress(b"1 3\napple 2 0 0\n")
    (served / "tiny.gz").write_bytes(packed)
    (served / "__init__.py").write_text("raise SystemExit")
    entry = {"file_name": "tiny.gz", "checksum": hashlib.md5(packed).hexdigest(), "parts": 1}
    handler = partial(SimpleHTTPRequestHandler, directory=served.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(
            downloader, "DOWNLOAD_BASE_URL", f"http://127.0.0.1:{server.server_port}"
        )
        monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path / "cache"))
        listing = {"corpora": {}, "models": {"tiny": entry, "gone": entry}}
        monkeypatch.setattr(downloader, "_load_info", lambda: listing)
        assert load_vectors(Settings(vectors_name="tiny")).embed(["apple"], ())[0, 0] == 1
        with pytest.raises(Refusal, match=r"could not download the vectors 'gone'.*404"):
            load_vectors(Settings(vectors_name="gone"))
        server.shutdown()
    assert not capsys.readouterr().out


def test_a_failed_download_of_an_encoder_says_what_to_do(cli, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    result = cli("healthiness", "apple", "--vectors", "nobody/nothing", "--home", tmp_path)
    assert result.status == 1
    assert "could not be downloaded" in result.err
    assert "--vectors PATH" in result.err


@pytest.mark.parametrize(
    ("name", "commit"),
    [(features.ENCODER, features.ENCODER_COMMIT), (f"some/model@{'b' * 40}", "b" * 40)],
)
def test_an_encoder_is_read_at_its_commit_though_a_newer_is_cached(
    name, commit, tmp_path, monkeypatch
):
    cache = tmp_path / f"models--{name.partition('@')[0].replace('/', '--')}"
    newest = "a" * 40
    for version in (commit, newest):
        (cache / "snapshots" / version / "onnx").mkdir(parents=True)
        for file in ("tokenizer.json", "onnx/model.onnx"):
            (cache / "snapshots" / version / file).touch()
    (cache / "refs").mkdir()
    (cache / "refs" / "main").write_text(newest)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(Refusal, match="damaged") as refusal:  # the files are empty
        load_vectors(Settings(vectors_name=name))
    assert refusal.value.place.endswith(commit)


def test_a_new_pin_revises_every_asset_that_loads_the_encoder(monkeypatch):
    pinned = {scorer.with_pin(revision) for revision in range(20)}
    revised = {asset.name for asset in ASSETS if asset.revision in pinned}
    assert revised == {"healthiness_model", "healthiness_study", "food_healthiness"}
    monkeypatch.setattr(scorer, "ENCODER_COMMIT", "a" * 40)
    assert pinned.isdisjoint(map(scorer.with_pin, range(20)))
