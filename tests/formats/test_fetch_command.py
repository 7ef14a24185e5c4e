import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from diet2vec_assets.sources import download

WHOLE = b"HEADER RECORD*******LIBRARY HEADER RECORD".ljust(800)
GOOD = (200, WHOLE, 800)
NAMES = ["BMX_J.xpt", "DEMO_J.xpt", "DR1IFF_J.xpt", "DR2IFF_J.xpt", "DRXFCD_J.xpt"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, body, length = self.server.replies.pop(0) if self.server.replies else GOOD
        self.send_response(status)
        if length:
            self.send_header("Content-Length", length)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """A server on loopback. It gives its `replies` first, and then good files."""
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.replies = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(cli, server, tmp_path):
    base = f"http://127.0.0.1:{server.server_port}"
    return lambda cycle="2017-2018": cli(
        "fetch", "nhanes", cycle, "--base-url", base, "--home", tmp_path
    )


def stored(home):
    files = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.name: path.read_bytes() for path in files}


def test_a_cycle_arrives_through_faults_and_only_once(fetch, server, tmp_path):
    server.replies = [(503, b"", 0), (200, WHOLE[:160], 800), (200, WHOLE[:99], 0)]
    assert str(tmp_path / "nhanes/2017-2018") in fetch().out
    assert stored(tmp_path) == dict.fromkeys(NAMES, WHOLE)
    assert server.asked[:4] == ["/2017/DataFiles/DEMO_J.xpt"] * 4
    assert fetch().status == 0
    assert len(server.asked) == 8


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([(200, b"<html>Page not found</html>", 0)], "not a SAS transport file"),
        ([(404, b"", 0)], "404"),
        ([(200, WHOLE[:160], 800)] * 4, "failed 4 times"),
    ],
)
def test_a_failure_leaves_only_whole_files(fetch, server, tmp_path, replies, cause):
    server.replies = [GOOD, *replies]
    result = fetch()
    assert result.status == 1
    assert cause in result.err
    assert stored(tmp_path) == {"DEMO_J.xpt": WHOLE}


def test_an_unknown_cycle_lists_the_known_ones(fetch, server):
    assert "2021-2023" in fetch("2019").err
    assert not server.asked
