"""What the libraries' trackers have in common, whether a twin runs them or the library does."""

from dataclasses import replace
from typing import Any, ClassVar, Self

from vmtune.errors import InputError
from vmtune.scene import Scene
from vmtune.scene.profile import Profile
from vmtune.targets.libraries.base import Library, LibraryConfig
from vmtune.targets.running import LibraryEngine
from vmtune.targets.surroundings import Surroundings, has_reid
from vmtune.targets.warps import with_warps
from vmtune.trackers.core.engine import Engine
from vmtune.trackers.core.tracker import Tracker
from vmtune.trackers.ranges import Choice, Search, Seconds

LIBRARY_SECONDS = 600.0


class TargetTracker(Tracker):
    """Its fields are the library's parameters, and no step is added. Like the libraries, it ignores classes."""

    target: ClassVar[str]
    library: ClassVar[Library]
    needed_switches: ClassVar[dict[str, tuple[str, ...]]] = {}
    """A parameter does nothing while one of its switches is off."""

    @property
    def runs_in_library(self) -> bool:
        return True

    @property
    def usual_timeout(self) -> float | None:  # type: ignore[override]
        return LIBRARY_SECONDS if self.runs_in_library else None

    def make_engine(self) -> Surroundings:
        return Surroundings(self.library, self.name, self.parameter_values(), self.engine_with)

    def engine_with(self, replaced: LibraryConfig) -> Engine:
        return LibraryEngine(self.library, self.name, self.parameter_values() | replaced)

    def config_text(self) -> str:
        return self.library.config_text(self.name, self.parameter_values())

    def library_defaults(self) -> dict[str, Any]:
        """What the keys that a library's config leaves out mean there."""
        return self.model_dump()

    @property
    def compensates(self) -> bool:
        return self.library.compensation(self.name, vars(self)) is not None

    @property
    def follows_camera(self) -> bool:
        """vmtune's own estimate is needed only where the library's cannot be had."""
        return self.compensates and self.library.installed_version() is None

    @property
    def needs_embeddings(self) -> bool:
        return self.library.needs_embeddings(self.name)

    @property
    def uses_reid(self) -> bool:
        return bool(self.library.without_reid(vars(self)))

    def prepared(self, scene: Scene) -> Scene:
        return with_warps(scene, self.library, self.name, self.parameter_values())

    def caveats(self, scene: Scene) -> list[str]:
        lines, subject = [], f"{self.name} has camera compensation on, but"
        if self.compensates and scene.footage is None and scene.camera_motion is None:
            lines.append(f"{subject} without footage the camera is taken to be still")
        elif self.follows_camera:
            lines.append(
                f"{subject} {self.target} is not installed, so vmtune's estimate stands in for its own"
            )
        if self.uses_reid and not has_reid(scene):
            lines.append(f"{self.name} has Re-ID on, but runs without it here: name your model with --reid")
        return lines

    def searched(self) -> dict[str, Search | Choice]:
        """A library that scales its buffer by the frame rate counts it in thirtieths of a second."""
        scale, marks = 30 / getattr(self, "frame_rate", 30), super().searched()
        return {
            name: replace(mark, low=mark.low * scale, high=mark.high * scale)
            if isinstance(mark, Seconds)
            else mark
            for name, mark in marks.items()
            if all(
                switch in marks or getattr(self, switch, True)
                for switch in self.needed_switches.get(name, ())
            )
        }

    def fitted_to(self, profile: Profile) -> Self:
        if self.library.needs_unit_scores and not profile.has_unit_scores:
            raise InputError(
                f"{self.target} takes scores in 0..1, but these run from {profile.lowest_score:g} to "
                f"{profile.highest_score:g}: rescale them as your pipeline does"
            )
        return super().fitted_to(profile)
