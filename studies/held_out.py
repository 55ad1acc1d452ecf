"""Tuning a scene with nothing that was fitted on its video."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from studies.linking.held_out import held_out_networks, parts_of
from studies.starts import fitted, optima_of
from studies.variants import video_of
from vmtune.linking.network import Networks
from vmtune.quality import reference
from vmtune.scene import Scene
from vmtune.search import starts
from vmtune.trackers import adaptive


class HeldOut(NamedTuple):
    fold: str
    networks: Networks
    starts: starts.Starts

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with (
            patch.object(reference, "fitted_networks", lambda: self.networks),
            patch.object(adaptive, "fitted_networks", lambda: self.networks),
            patch.object(starts, "fitted_starts", lambda: self.starts),
        ):
            yield


def held_out_for(scenes: list[Scene], folder: Path) -> list[HeldOut]:
    folds, optima = parts_of(scenes, "video"), optima_of(scenes, folder)
    fold_of = {video_of(scene.name): fold for scene, fold in zip(scenes, folds)}
    lines = {fold: fitted([own for own in optima if fold_of[own.video] != fold]) for fold in set(folds)}
    return [
        HeldOut(fold, networks, lines[fold])
        for fold, networks in zip(folds, held_out_networks(scenes, "video", folder))
    ]
