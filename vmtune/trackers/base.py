"""A tracker is its settings: one declaration gives each its default, limits, search range and help."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from vmtune.errors import InputError, notice, unknown
from vmtune.scene import Scene, Tracks
from vmtune.scene.profile import Profile
from vmtune.trackers.ranges import Choice, IfSet, Scores, Search

FUSING = ("fuse_score", "fuse_first_associate")
"""The switches that multiply overlap by the score."""


class TrackerFailure(InputError):
    """A user's tracker raised, hung or broke the protocol. Other settings may still work."""


class Tracker(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    name: ClassVar[str]
    target: ClassVar[str | None] = None
    """The library whose tracker this is, in behaviour and in parameters."""

    @abstractmethod
    def track(self, scene: Scene) -> Tracks:
        """Run over a whole scene."""

    @property
    def needs_embeddings(self) -> bool:
        return False

    @property
    def follows_camera(self) -> bool:
        return False

    def origin(self) -> dict[str, str]:
        """The keys by which a config finds this tracker again."""
        return {"tracker": self.name} | ({"target": self.target} if self.target else {})

    def left_out(self) -> list[str]:
        """The switches that are on, though vmtune tracks as if they were off."""
        return []

    def library_defaults(self) -> dict[str, Any]:
        """What the keys that a library's config leaves out mean there."""
        return self.model_dump()

    def searched(self) -> dict[str, Search | Choice]:
        """The parameters that tuning may change, with their ranges."""
        return {
            name: mark
            for name, field in self.parameters().items()
            for mark in field.metadata
            if isinstance(mark, Search | Choice) and not self.lacks(name)
        }

    @classmethod
    def parameters(cls) -> dict[str, FieldInfo]:
        """The declarations, in the order in which users see them."""
        return cls.model_fields

    def lacks(self, name: str) -> bool:
        """Whether the parameter belongs to an optional part that is left out."""
        return getattr(self, name) is None and IfSet() in type(self).model_fields[name].metadata

    def changed(self, **values: Any) -> Self:
        """A validated copy with other values."""
        try:
            return self.model_validate({name: getattr(self, name) for name in self.model_fields_set} | values)
        except ValidationError as error:
            fault = error.errors()[0]
            key = fault["loc"][0] if fault["loc"] else "settings"
            if fault["type"] == "extra_forbidden":
                raise unknown(
                    f"{self.target or ''} {self.name} parameter".lstrip(), key, type(self).model_fields
                ) from None
            raise InputError(f"{self.name} {key} = {fault['input']!r}: {fault['msg'].lower()}") from None

    def fitted_to(self, profile: Profile) -> Self:
        """Move default score thresholds, which assume scores in 0..1, to the scene's own scale.

        A default of 0.3 then lies 30% of the way from the lowest score to the median. Such scores are no
        chances, so overlap is not multiplied by them. Values that the user gave stay as they are.
        """
        fields, given = type(self).model_fields, self.model_fields_set
        usual = {
            name: fields[name].default
            for name, mark in self.searched().items()
            if isinstance(mark, Scores) and fields[name].default is not None
        }
        if profile.has_unit_scores and max(usual.values(), default=-1) < profile.highest_score:
            return self
        low, span = profile.lowest_score, profile.median_score - profile.lowest_score
        moved = {name: low + share * span for name, share in usual.items() if name not in given}
        if moved:
            notice(
                f"scores run from {low:g} to {profile.highest_score:g}, so {self.name} starts from "
                + ", ".join(f"{name} {value:.4g}" for name, value in moved.items())
            )
        moved |= dict.fromkeys(fields.keys() & set(FUSING) - given, False)
        return self.changed(**moved) if moved else self
