"""Time a peer's command and then a whole `diet2vec run`, and give the ratio.

    python benchmarks/beside_peer.py INPUT HOME --words 5000 1000 100 --peer "COMMAND"

HOME must be new. Both are single processes, so peak memory is that of the process.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time


def measure(command: list[str]) -> tuple[float, float, bytes]:
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(command)}")
    return time.monotonic() - began, usage.ru_maxrss * 1024 / 1e9, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("input")
    parser.add_argument("home")
    parser.add_argument("--words", nargs=3, required=True)
    parser.add_argument("--peer")
    options = parser.parse_args()
    if options.peer:
        peer_seconds, peer_gb, _ = measure(shlex.split(options.peer))
        print(f"peer: {peer_seconds:.1f} s, {peer_gb:.1f} GB")
    command = [sys.executable, "-m", "diet2vec_assets.cli", "run", options.input, "--json"]
    seconds, gb, output = measure([*command, "--home", options.home, "--words", *options.words])
    print(f"diet2vec: {seconds:.1f} s, {gb:.1f} GB", json.loads(output)["built"])
    if options.peer:
        print(f"{peer_seconds / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
