"""A video or a folder of images, and the facts about it that the cache keeps."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vmtune.footage import decoding, skipping
from vmtune.footage.options import Detector, identity
from vmtune.footage.playback import Playback, PlaybackLog
from vmtune.footage.store import Store, key_of
from vmtune.progress import reporting


class Sizes(NamedTuple):
    """The width and height of the upright frames."""

    stored: tuple[int, int]
    displayed: tuple[int, int]


@dataclass(frozen=True)
class Footage:
    path: Path

    @cached_property
    def store(self) -> Store:
        return Store(self.path)

    @cached_property
    def sizes(self) -> Sizes:
        if not (facts := self.path.exists() and self.store.facts("sizes")):
            with closing(decoding.pictures(self.path)) as pictures:
                first = next(pictures)
            self.store.keep_facts("sizes", facts := [first.size, first.display_size])
        return Sizes(*map(tuple, facts))

    def playback(self) -> Playback:
        """Return the length and the timing. They come from decoding every frame, since headers lie."""
        if known := self.known_playback():
            return known
        log = PlaybackLog()
        with reporting(f"reading {self.path.name}") as progress:
            for done, _ in enumerate(decoding.pictures(self.path, log), 1):
                progress(done, None)
        return self.keep_playback(log.summary())

    def skim(self) -> Playback:
        """The same from the packets alone, which takes a hundredth of the time and shows no damage."""
        if not (facts := self.path.exists() and self.store.facts("skim")):
            self.store.keep_facts("skim", facts := skipping.skim(self.path).summary())
        return Playback(*facts)

    def known_playback(self) -> Playback | None:
        facts = self.path.exists() and self.store.facts("playback")
        return Playback(*facts) if facts else None

    def keep_playback(self, playback: Playback) -> Playback:
        self.store.keep_facts("playback", playback)
        return playback

    def describe(self, detector: Detector) -> dict[str, Any]:
        """Return a detector's `layout`, the `names` of its classes, and its number of `features` for a box."""
        name = f"detector-{key_of(identity(detector.record()))[:32]}"
        if not (facts := self.store.facts(name)):
            from vmtune.footage.detector import OnnxDetector

            model = OnnxDetector(detector)
            facts = {"layout": model.layout, "names": model.names, "features": model.features}
            self.store.keep_facts(name, facts)
        return facts
