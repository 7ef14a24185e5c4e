import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import faiss
import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from diet2vec_assets.hierarchy import clustering
from diet2vec_assets.store.home import Home
from diet2vec_assets.threads import single_threaded_libraries

# In a new process, as a Python caller, so that libraries are first loaded during a stage.
TRAIN_AGAIN = """
import json, os, pathlib, sys
os.cpu_count = lambda: 16
from diet2vec_assets.api import GRAPH
from diet2vec_assets.stages.runner import run_asset
from diet2vec_assets.stages.asset import Context
from diet2vec_assets.store.home import Home
home, folder = Home(sys.argv[1]), pathlib.Path(sys.argv[2])
given = Context(home.settings()), home.published(), folder
print(json.dumps({name: run_asset(GRAPH[name], *given).stored_facts for name in sys.argv[3:]}))
"""


def test_many_threads_train_the_very_models_that_one_does(demo_home, tmp_path):
    models = ["meal_encoder", "diet_encoder", "food_centroids"]
    many = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "8")
    command = [sys.executable, "-c", TRAIN_AGAIN, demo_home, tmp_path, *models]
    found = json.loads(subprocess.check_output(command, env=os.environ | many))
    with_one = Home(demo_home).published()
    assert found == {name: with_one[name].stored_facts for name in models}


def threads_by_library():
    return {library["filepath"]: library["num_threads"] for library in threadpool_info()}


def test_the_caller_gets_its_own_thread_settings_back(small, build):
    with threadpool_limits(3):
        before = threads_by_library()
        assert build(small, diet_size=8).seconds.keys() >= {"diet_encoder", "diet_centroids"}
        points = np.eye(3, dtype=np.float32)
        clustering.nearest(points, points)
        assert threads_by_library().items() >= before.items()
        assert faiss.omp_get_max_threads() == 3


def test_the_limit_lasts_until_the_last_of_two_threads_has_left():
    entered, left = threading.Event(), threading.Event()

    def outlast():
        with single_threaded_libraries():
            entered.set()
            left.wait()
            return threads_by_library()

    with threadpool_limits(3), ThreadPoolExecutor(1) as pool:
        before = threads_by_library()
        with single_threaded_libraries():
            inside = pool.submit(outlast)
            entered.wait()
        left.set()
        assert {*inside.result().values()} == {1}
        assert threads_by_library() == before
