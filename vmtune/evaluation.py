"""Scoring tracks: against labels where the scene has them, and without otherwise."""

from pathlib import Path

from vmtune.formats import read_tracks
from vmtune.formats.sources import SceneSource, load_scene
from vmtune.metrics import Scores
from vmtune.quality import assess
from vmtune.scene import Tracks


def evaluate(scene: SceneSource, tracks: Tracks | str | Path) -> dict[str, float]:
    """Figures by name, such as `IDF1`, with shares in percent."""
    loaded = load_scene(scene)
    rows = tracks if isinstance(tracks, Tracks) else read_tracks(tracks, loaded.length)
    if loaded.labels is None:
        return assess(loaded, rows).figures()
    return Scores.of(loaded.labels, rows).figures()
