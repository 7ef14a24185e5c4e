"""Write planted diaries, run the peer and then diet2vec on them, and score both.

    make bench SCALE=0.1 SEED=1

The data, the home and both sets of words stay in benchmarks/results/, until the next run with the
same scale and seed. Times mean something only on an idle machine.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
DIET2VEC = ("-m", "diet2vec_assets.cli")
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Finished(NamedTuple):
    output: str
    seconds: float
    peak_gb: float


def python(*arguments: str | Path) -> Finished:
    """Every step gets a process, since a child's peak memory starts from its parent's."""
    command = [sys.executable, *map(str, arguments)]
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {shlex.join(command)}")
    return Finished(output, time.monotonic() - began, usage.ru_maxrss * MAXRSS_BYTES / 1e9)


def row(name: str, run: Finished, truth: Path, words: Path) -> str:
    scores = json.loads(python(HERE / "score_planted.py", truth, words).output)
    indices = " | ".join(str(level["ari"]) for level in scores.values())
    return f"| {name} | {run.seconds:.1f} | {run.peak_gb:.1f} GB | {indices} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=0.1, help="1 is the paper's size")
    parser.add_argument("--seed", type=int, default=1, help="of the data")
    options = parser.parse_args()
    scale, seed = f"{options.scale:g}", str(options.seed)
    folder = HERE / "results" / f"planted-{scale}-seed-{seed}"
    diaries, truth, home = folder / "input", folder / "truth", folder / "home"
    shutil.rmtree(folder, ignore_errors=True)

    print(f"Writing planted diaries to {folder}", flush=True)
    planted = python(HERE / "planted.py", folder, "--scale", scale, "--seed", seed)
    words = ["--words", *planted.output.split()[-3:]]
    print("Running the peer with", *words, flush=True)
    peer = python(HERE / "peer.py", diaries, folder / "peer", *words)
    print("Running diet2vec", flush=True)
    ours = python(*DIET2VEC, "run", diaries, "--home", home, "--json", *words)
    python(*DIET2VEC, "export", folder / "diet2vec", "--home", home)

    print("\n| | Seconds | Peak memory | Food ARI | Meal ARI | Diet ARI |")
    print("| --- | --- | --- | --- | --- | --- |")
    print(row(f"Planted {scale}, diet2vec", ours, truth, folder / "diet2vec"))
    print(row(f"Planted {scale}, peer", peer, truth, folder / "peer"))
    print(f"\ndiet2vec is {peer.seconds / ours.seconds:.1f} times as fast as the peer.")


if __name__ == "__main__":
    main()
