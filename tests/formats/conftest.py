import numpy as np
import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes under a folder with an awkward name, and gives the path."""

    def save(content, name="boxes.txt"):
        path = tmp_path / "my камера 東" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def rows():
    """Frame, id, box and score of 3 objects in 12 frames of 640x480. Every value is exact in binary."""
    random = np.random.default_rng(0)
    frames, ids = np.divmod(np.arange(36), 3)
    corner = np.column_stack([100 + 160 * ids + 2.5 * frames, 200 + frames])
    sides, scores = random.integers(160, 200, (36, 2)) / 4, random.integers(1, 64, 36) / 64
    return np.column_stack([frames + 1, ids + 1, corner, sides, scores])
