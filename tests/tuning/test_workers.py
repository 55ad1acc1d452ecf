import pickle
import socket
from contextlib import closing

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import vmtune
from vmtune.runs.options import Options
from vmtune.runs.planning import plan_run
from vmtune.search import clips, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_result(cluster, fleet, monkeypatch):
    address, crew = cluster
    monkeypatch.chdir(fleet.parent)

    def kill_one(done, total):
        if done > total / 3:
            crew[0].kill()

    options = {"tracker": "deepsort", "trials": 50}
    assert vmtune.tune("fleet", scheduler=address, progress=kill_one, **options) == vmtune.tune(
        "fleet", **options
    )
    own = {"sampler": "tpe", "objective": lambda scene, tracks: -len(tracks.ids)}
    own |= {"watch": "est-idf1", "trials": 6, "split": "holdout", "tracker": "sort"}
    assert vmtune.tune("fleet", scheduler=address, out="run", **own) == vmtune.tune("fleet", **own)
    assert [worker.poll() is None for worker in crew] == [False, True]


def test_a_scheduler_that_does_not_answer(refused, folder, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert f"no Dask scheduler answers at {address}" in refused("tune", folder, "--scheduler", address)


def test_the_result_is_the_same_for_any_number_of_jobs(scene):
    one, *others = (vmtune.tune(scene, trials=40, jobs=jobs) for jobs in (1, 2, 7))
    assert others == [one, one]


@pytest.mark.parametrize(("tracker", "width"), [(None, 12), ("adaptive", 12), ("sort", 64), ("auto", 64)])
def test_only_adaptive_leaves_some_of_many_jobs_unused(scene, tracker, width):
    with closing(workers.Threads(64)) as threads:
        plan_run([scene], {0: "gate"}, Options(tracker=tracker), threads)
        assert threads.width == threads._executor._max_workers == width


@pytest.mark.parametrize("places", [(3, 4, 5), (3, 3)])
def test_more_jobs_make_no_more_references_for_several_scenes(cameras, places, monkeypatch):
    estimate_labels, made = clips.estimate_labels, []

    def counted(scene, *others):
        made[-1].append(len(scene.detections))
        return estimate_labels(scene, *others)

    monkeypatch.setattr(clips, "estimate_labels", counted)
    results = []
    for jobs in (1, 2):
        made.append([])
        results.append(vmtune.tune([cameras[at] for at in places], objective="est-idf1", trials=3, jobs=jobs))
    assert results[0] == results[1]
    assert sorted(made[0]) == sorted(made[1]) != []


def test_what_a_spare_core_starts_for_a_labelled_scene_is_not_done_again(cameras, monkeypatch):
    examine, done = clips.examine, []

    def counted(task, tracker, scene, *others):
        done[-1].append((task.__name__, scene.length))
        return examine(task, tracker, scene, *others)

    monkeypatch.setattr(clips, "examine", counted)
    results = []
    for jobs in (1, 2):
        done.append([])
        results.append(vmtune.tune(cameras[3], trials=12, jobs=jobs))
    assert results[0] == results[1]
    assert results[0].best == results[0].tuned.tracker
    assert sorted(done[0]) == sorted(done[1])
    assert {"_from_labels", "_limits_on"} <= {task for task, _ in done[0]}


def test_blas_has_one_thread_during_a_run_and_its_own_number_afterwards(cameras):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    during = []
    with threadpool_limits(2, "blas"):
        vmtune.tune(
            cameras[3], tracker="sort", trials=2, jobs=2, progress=lambda *_: during.append(threads())
        )
        assert 1 in during[0]
        assert 2 in threads()
        assert threads() != during[0]


def test_a_scene_travels_without_its_memo(scene):
    here = vmtune.DeepSort().track(scene)
    packed = pickle.dumps(scene)
    assert len(packed) < scene.appearance.memo.nbytes / 2
    assert (vmtune.DeepSort().track(pickle.loads(packed)).boxes == here.boxes).all()
