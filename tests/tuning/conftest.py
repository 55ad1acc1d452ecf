import pytest

from tests.helpers import write_scene
from vmtune import simulate


@pytest.fixture(scope="session")
def cameras():
    return [simulate(seed=seed, seconds=8, people=2 + seed, features=8) for seed in range(8)]


@pytest.fixture
def fleet(cameras, tmp_path):
    """A folder of three scenes."""
    for number, camera in enumerate(cameras[3:6]):
        write_scene(camera, tmp_path / "fleet" / f"gate-{number}")
    return tmp_path / "fleet"
