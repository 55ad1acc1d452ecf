import pickle

import numpy as np

import vmtune
from tests.helpers import write_scene
from vmtune import paging
from vmtune.paging import is_paged, page_out, paged, take
from vmtune.trackers.core import engine


def test_a_paged_matrix_keeps_its_values(monkeypatch):
    monkeypatch.setattr(paging, "SCATTERED_ROWS", 7)
    random = np.random.default_rng(0)
    values, rows = random.integers(-999, 999, (5000, 6), np.int16), random.integers(0, 5000, 40)
    matrix = paged([values[:0], values[:1234], np.asfortranarray(values[1234:])])
    page_out(matrix[100:])
    np.testing.assert_array_equal(matrix, values)
    np.testing.assert_array_equal(take(matrix, rows), values[rows])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(matrix)), values)
    assert is_paged(take(matrix, rows))
    assert take(matrix, rows[:0]).shape == (0, 6)


def test_changes_to_a_users_own_mapping_stay(tmp_path):
    np.save(tmp_path / "own.npy", np.zeros((9, 4), np.int16))
    own = np.asarray(np.load(tmp_path / "own.npy", mmap_mode="c"))
    own += 1
    page_out(own)
    assert own.all()


def test_tracks_do_not_depend_on_the_pages(scene, tmp_path, monkeypatch):
    monkeypatch.setattr("vmtune.formats.embeddings.MOST_FLOATS", 10_000)
    loaded = vmtune.load_scene(write_scene(scene, tmp_path / "square"))
    assert is_paged(loaded.clip(3, 50).detections.embeddings)
    whole = vmtune.track(loaded, "botsort")
    monkeypatch.setattr(engine, "PAGED_ROWS", 3)
    np.testing.assert_array_equal(vmtune.track(loaded, "botsort").boxes, whole.boxes)
