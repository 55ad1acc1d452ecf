"""What settings were tuned for, and so what they mean on other footage."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt

from vmtune.arrays import Flags
from vmtune.errors import InputError, notice
from vmtune.formats.classes import Scheme, names_in, unless_all
from vmtune.scene import Scene
from vmtune.scene.classes import of_classes
from vmtune.trackers.ranges import PARAMETERS, Choice, Heights, Search, Seconds

ENOUGH_BOXES = 100
"""With fewer, low scores may be chance and not another scale."""
Positive = Annotated[float, Field(gt=0)]
_ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])


class ScoreRange(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def is_unit(self) -> bool:
        """A detector that rescores its boxes may stray a little past 0..1."""
        return self.low > -0.25 and self.high < 1.5

    def fits(self, seen: ScoreRange, boxes: float) -> bool:
        """Whether scores that were `seen` in so many boxes can be on this scale."""
        if not seen.is_unit and (self.is_unit or max(seen.high, -seen.low) > 4 * max(self.high, -self.low)):
            return False
        if boxes < ENOUGH_BOXES:
            return True
        if not self.is_unit:
            return not seen.is_unit and 4 * max(seen.high, -seen.low) > max(self.high, -self.low)
        # A quiet hour lowers the highest score, but only another scale also lowers the detector's cut-off.
        return self.low == self.high or seen.high > 0.75 * self.high or seen.low >= 0.75 * self.low


class Conditions(BaseModel):
    """Shared settings list every rate, size and scale of their cameras. What is not known is empty."""

    model_config = PARAMETERS | ConfigDict(
        validate_by_name=True, serialize_by_alias=True, coerce_numbers_to_str=True
    )

    object_class: str | None = Field(default=None, alias="class")
    detection_class: str | None = None
    class_number: int | None = None
    """The detector's number for that class, by which a live tracker knows it."""
    main_classes: tuple[str, ...] = ()
    """Those that tuning kept, where the user chose none."""
    class_numbers: tuple[int, ...] = ()
    """As `class_number`, where there are several."""
    merged_classes: tuple[tuple[int, ...], ...] = ()
    fps: Annotated[tuple[Positive, ...], _ONE_OR_MORE] = ()
    sizes: tuple[tuple[PositiveInt, PositiveInt], ...] = ()
    scores: tuple[ScoreRange, ...] = ()
    embedder: dict[str, Any] | None = None
    boxes: float = Field(default=np.inf, exclude=True, allow_inf_nan=True)

    @staticmethod
    def of(scene: Scene) -> Conditions:
        found, object_class = scene.detections, unless_all(scene.object_class)
        is_chosen = unless_all(scene.detection_class or object_class) or scene.main_classes
        numbers = np.unique(found.classes).tolist() if is_chosen and found.classes is not None else []
        ends = (found.scores.min(), found.scores.max()) if len(found) else ()
        return Conditions(
            object_class=object_class,
            detection_class=unless_all(scene.detection_class),
            class_number=numbers[0] if len(numbers) == 1 else None,
            main_classes=scene.main_classes,
            class_numbers=numbers if numbers[1:] else (),
            merged_classes=scene.merged_classes,
            fps=() if scene.fps_is_assumed else (scene.fps / scene.stride,),
            sizes=(scene.size,) if scene.size else (),
            scores=(ScoreRange(*(float(f"{end:.4g}") for end in ends)),) if ends else (),
            embedder=scene.embedder,
            boxes=len(found),
        )

    @staticmethod
    def pooled(parts: Sequence[Conditions]) -> Conditions:
        def shared(name: str) -> Any:
            first, *others = (getattr(part, name) for part in parts)
            return first if all(other == first for other in others) else None

        scales: list[ScoreRange] = []
        for own in (own for part in parts for own in part.scores):
            alike = [own, *(scale for scale in scales if scale.fits(own, np.inf))]
            scales = [scale for scale in scales if scale not in alike]
            scales.append(ScoreRange(min(one.low for one in alike), max(one.high for one in alike)))

        def united(own: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
            return tuple(sorted({one for part in own for one in part})) if all(own) else ()

        numbers = united([part.kept_numbers for part in parts])
        is_listed = numbers[1:] and all(
            part.main_classes or "," in (part.chosen_class or "") for part in parts
        )
        return Conditions(
            **{name: shared(name) for name in ("object_class", "detection_class", "class_number")},
            main_classes=united([part.main_classes for part in parts]),
            class_numbers=numbers if is_listed else (),
            merged_classes=tuple(dict.fromkeys(group for part in parts for group in part.merged_classes)),
            fps=tuple(sorted({fps for part in parts for fps in part.fps})),
            sizes=tuple(sorted({size for part in parts for size in part.sizes})),
            scores=tuple(scales),
            boxes=min(part.boxes for part in parts),
        )

    @property
    def chosen_class(self) -> str | None:
        return self.object_class or self.detection_class

    @property
    def kept_numbers(self) -> tuple[int, ...]:
        return self.class_numbers if self.class_number is None else (self.class_number,)

    def check_class(self, now: Conditions) -> None:
        tuned = Scheme({-number: name for number, name in enumerate(names_in(self.object_class or ""), 1)})
        if tuned.names and now.object_class and {*tuned.chosen(now.object_class)} != tuned.names.keys():
            raise InputError(
                f"the settings were tuned for the class {self.object_class}, not for {now.object_class}: tune again, "
                "or, if the detections only call it something else, say so with --detection-class"
            )

    def rows_of_class(self, scene: Scene) -> Flags | None:
        """Mark the detections of the tuned class, or give None where there is nothing to leave out."""
        found, wanted = scene.detections, self.detection_class or self.object_class
        if found.classes is None or scene.object_class or scene.detection_class or scene.main_classes:
            return None
        if wanted is None:
            return self._rows_of_main_classes(scene) if self.main_classes else None
        numbers = Scheme(found.class_names).chosen(wanted) if found.class_names else self.kept_numbers
        if not numbers:
            raise InputError(
                f"the settings were tuned for the class {wanted}, which {scene.name} does not name"
            )
        return np.isin(found.classes, numbers)

    def _rows_of_main_classes(self, scene: Scene) -> Flags:
        found = scene.detections
        kept = of_classes(
            found, self.main_classes if found.class_names else tuple(map(str, self.kept_numbers))
        )
        if not kept.all():
            notice(
                f"the settings were tuned for {', '.join(self.main_classes)}, so the other classes of "
                f"{scene.name} are left out; --class all keeps them"
            )
        return kept

    def score_conflict(self, now: Conditions) -> InputError | None:
        for seen in now.scores if self.scores else ():
            if not any(scale.fits(seen, now.boxes) for scale in self.scores):
                return InputError(
                    f"the score thresholds were tuned on scores from {' and '.join(map(str, self.scores))}, but "
                    f"these run from {seen}: use the same detector and scale, or tune again"
                )
        return None

    def converted(
        self, values: Mapping[str, Any], marks: Mapping[str, Search | Choice], now: Conditions
    ) -> dict[str, Any]:
        """Give the values that change, so that times stay in seconds and heights in shares of the image."""
        heights = ([height for _, height in own.sizes] for own in (self, now))
        in_time, in_height = _factor(self.fps, now.fps), _factor(*heights)
        changes: dict[str, Any] = {}
        for name, mark in marks.items():
            factor = in_time if isinstance(mark, Seconds) else in_height if isinstance(mark, Heights) else 1
            if (value := values[name]) and factor != 1:
                scaled = (
                    max(1, round(value * factor))
                    if isinstance(value, int)
                    else float(f"{value * factor:.5g}")
                )
                changes |= {name: scaled} if scaled != value else {}
        return changes


def _factor(tuned: Sequence[float], now: Sequence[float]) -> float:
    """From the nearest of the tuned values. It is 1 where the settings were tested on such footage."""
    if not tuned or not now or not set(tuned).isdisjoint(now):
        return 1.0
    return min((median(now) / own for own in tuned), key=lambda factor: abs(np.log(factor)))
