import numpy as np

from tests.metrics.cases import tracks_of
from vmtune.metrics import find_overlaps
from vmtune.scene import Labels


def test_each_pair_of_identities_has_one_link_though_there_are_more_than_cells_to_hash_them():
    random, frames = np.random.default_rng(0), 3000
    truth, tracks = (
        tracks_of(frames, [(frame, random.integers(40), 0) for frame in range(frames)]) for _ in range(2)
    )
    overlaps = find_overlaps(Labels.of(truth), tracks)
    met = [*zip(truth.identity.tolist(), tracks.identity.tolist())]
    assert overlaps.links[overlaps.pairs["link"]][["label", "track"]].tolist() == met
    assert len(overlaps.links) == len(set(met)) > 1000
