"""Putting a scene together from the rows of its files or arrays."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vmtune.arrays import Flags
from vmtune.errors import InputError, doubt, notice
from vmtune.formats.classes import NO_CLASS, Scheme, unless_all
from vmtune.formats.limits import MAX_FRAMES, MAX_PIXELS
from vmtune.formats.numbering import shares_numbers
from vmtune.formats.reading import BoxSource, read_rows
from vmtune.formats.registry import GUESSED, Reading
from vmtune.formats.roles import note_absent, scoreable, to_labels
from vmtune.formats.rows import Kind, Rows, Stamps, no_rows
from vmtune.formats.times import Timeline
from vmtune.formats.timestamps import on_frames
from vmtune.formats.validation import frame_indices, on_frames_from_one, refuse_past_length, to_detections
from vmtune.loading.stretches import Time, used_frames, with_labelled_frames, with_used_frames
from vmtune.loading.strides import boxes_of, with_stride
from vmtune.scene import Boxes, Scene
from vmtune.scene.checks import doubts_about
from vmtune.scene.classes import class_name, commonest_first, flickering_classes

ASSUMED_FPS = 30.0
FORMAT_FPS = {"kitti": 10.0, "detrac": 25.0}
MAX_FPS = 10_000
MAX_STRIDE = 100


@dataclass(frozen=True, kw_only=True)
class SceneFacts:
    """What is stated about a scene, apart from its boxes."""

    name: str
    fps: float | None = None
    size: tuple[int, int] | None = None
    length: int | None = None
    length_source: str = "the stated length"
    footage: Path | None = None
    object_class: str | None = None
    """The class to keep, by name or number, or several with commas between them, which are tracked as one."""
    detection_class: str | None = None
    """The same in detections and tracks, where they call it something else."""
    merge_classes: bool = True
    stride: int | None = None
    labelled: str | None = None
    start: Time = None
    end: Time = None
    budget: Time = None
    annotations: Path | None = None
    """A COCO annotation file, which maps images to frames."""
    detection_reading: Reading = GUESSED
    label_reading: Reading = GUESSED
    track_reading: Reading = GUESSED

    @property
    def wanted_class(self) -> str | None:
        """In detections and tracks."""
        return unless_all(self.detection_class or self.object_class)

    def rows(self, source: BoxSource, kind: Kind, beside: Rows | None = None) -> Rows:
        """Times in place of frames count as those of the rows `beside` them do."""
        self.refuse_nonsense()
        reading = dict(zip(Kind, (self.detection_reading, self.label_reading, self.track_reading)))[kind]
        mot20 = self.name.upper().startswith("MOT20")
        rows = read_rows(source, kind, reading, size=self.size, annotations=self.annotations, mot20=mot20)
        if rows.is_timed:
            rows = on_frames_from_one(on_frames(rows, self.stamps(beside), self.fps), kind, None)
        if self.length:
            refuse_past_length(rows, self.length, self.length_source)
        return rows

    def stamps(self, beside: Rows | None) -> Stamps | None:
        return beside.stamps if beside else None

    def used_frames(self, timeline: Timeline, truth: Rows | None) -> Flags | None:
        labelled = np.unique(frame_indices(truth)) if truth else np.empty(0, np.int64)
        return used_frames(timeline, self.start, self.end, self.budget, labelled)

    def examined(
        self,
        scene: Scene,
        found: Rows | None,
        truth: Rows | None,
        tracks: Callable[[], Boxes | None] = lambda: None,
    ) -> Scene:
        """Find the frames that were detected on, labelled and used, and the classes to merge. Say what looks wrong."""
        used = self.used_frames(Timeline.of(scene), truth)
        if truth is not None:
            witness = tracks if found is None else lambda own=scene.detections: own
            scene = with_labelled_frames(scene, boxes_of(truth, scene.length), self.labelled, witness)
        scene = with_used_frames(replace(scene, stated_labelled=self.labelled), used)
        if found is None:
            return scene
        scene = self._with_merged_classes(with_stride(scene, self.stride))
        for problem in doubts_about(scene):
            doubt(f"{self.name}: {problem}")
        return scene

    def assemble(self, found: Rows | None, truth: Rows | None, least_length: int = 1) -> Scene:
        """Make the scene from the rows of its detections and labels, and say what is assumed."""
        given = [rows for rows in (found, truth) if rows is not None]
        listed = max((int(rows.last_listed or 0) for rows in given), default=0)
        length = self.length or max([least_length, listed, *(rows.last_frame for rows in given)])
        labels = None if truth is None else to_labels(truth, length, self.object_class)
        if not self.length:
            last = (
                "that is listed"
                if length == listed > max(rows.last_frame for rows in given)
                else "with a box"
            )
            notice(f"{self.name}: no length is stated; taking the last frame {last}, {length}")
        stamps = next((rows.stamps for rows in given if rows.stamps), None)
        known_fps = self.fps or (stamps and stamps.fps)
        fps = known_fps or FORMAT_FPS.get(found.format if found is not None else "", ASSUMED_FPS)
        if not known_fps and found is not None:
            notice(f"{self.name}: no frame rate is stated; assuming {fps:g}, which --fps overrides")
        if found and truth:
            note_lone_move(found, truth)
            if self.wanted_class and not self.detection_class:
                found = _named_as_labels(found, truth, self.wanted_class)
        kept = (
            no_rows(self.name, "mot") if found is None else self.of_class(found, is_known=truth is not None)
        )
        if (
            truth
            and not self.wanted_class
            and len(scoreable(truth)) <= 1 < len(kept.class_counts().keys() - {"none"})
        ):
            doubt(
                f"{kept.origin}: the labels score one class, and boxes of any other count as false: "
                f"{kept.class_list()}; --detection-class chooses one"
            )
        detections = to_detections(kept, length)
        return Scene(
            name=self.name,
            fps=fps,
            size=self.size,
            footage=self.footage,
            fps_is_assumed=not known_fps,
            frame_times=stamps.frame_times(length) if stamps else None,
            object_class=self.object_class,
            detection_class=self.detection_class,
            detections=detections,
            labels=labels,
        )

    def of_class(self, rows: Rows, *, is_known: bool, borrowed: Scheme | None = None) -> Rows:
        """Keep the detections or tracks of the chosen class.

        A class that the labels have (`is_known`) may well be absent here. Rows that only number their
        classes take the names of the `borrowed` scheme.
        """
        wanted = self.wanted_class
        if wanted is None or not len(rows):
            return rows
        scheme = rows.scheme if rows.scheme.names or borrowed is None else borrowed
        numbers = scheme.chosen(wanted)
        is_unnamed = not numbers and not scheme.names
        if rows.classes is None or (
            is_unnamed and len(np.unique(rows.classes[rows.classes != NO_CLASS])) == 1
        ):
            notice(f"{rows.origin}: it names no classes, so every row is taken as {wanted}")
            return rows
        keep = np.isin(rows.classes, numbers)
        if is_unnamed:
            raise InputError(
                f"{rows.origin}: its classes are numbers, and nothing says which is {wanted!r} (in COCO's, a "
                f"person is 0 or 1); --detection-class chooses from {rows.class_list()}, or the format "
                "visdrone names them"
            )
        if not keep.any():
            problem = (
                f"{rows.origin}: no class {wanted!r}; --detection-class chooses from {rows.class_list()}"
            )
            if self.detection_class or not is_known:
                raise InputError(problem)
            doubt(problem)
        elif scheme is borrowed and scheme.names:
            notice(
                f"{rows.origin}: class {numbers[0]} is taken as {wanted}; --detection-class overrides that"
            )
        else:
            note_absent(replace(rows, scheme=scheme), wanted)
        if unclassed := int((rows.classes == NO_CLASS).sum()):
            notice(f"{rows.origin}: left out the boxes that have no class, {unclassed:,} in all")
        return replace(rows, scheme=scheme).where(keep)

    def _with_merged_classes(self, scene: Scene) -> Scene:
        found = scene.detections
        if self.wanted_class and found.classes is not None:
            kept = commonest_first(found, {*np.unique(found.classes).tolist()})
            return replace(scene, merged_classes=(kept,)) if kept[1:] else scene
        groups = flickering_classes(found) if self.merge_classes else ()
        for group in groups:
            names = " and ".join(class_name(found, number) for number in group)
            notice(
                f"{self.name}: objects are called {names} in turn, so these classes are tracked as one; "
                "--no-merge-classes keeps them apart"
            )
        return replace(scene, merged_classes=groups)

    def refuse_nonsense(self) -> None:
        if self.size is not None and len(self.size) != 2:
            raise InputError(f"{self.name}: the size must be a width and a height")
        width, height = self.size or (None, None)
        for what, value, most in (
            ("frame rate", self.fps, MAX_FPS),
            ("length", self.length, MAX_FRAMES),
            ("stride", self.stride, MAX_STRIDE),
            ("width", width, MAX_PIXELS),
            ("height", height, MAX_PIXELS),
        ):
            if value is not None and not 0 < value <= most:
                raise InputError(
                    f"{self.name}: the {what} is {value}, but must be above 0 and at most {most:,}"
                )


def _named_as_labels(rows: Rows, truth: Rows, wanted: str) -> Rows:
    """Give numbered classes the labels' names, if most boxes have the number of the label under them."""
    if rows.scheme.names or not (truth.scheme.apart and truth.scheme.names):
        return rows
    return replace(rows, scheme=Scheme(truth.scheme.names)) if shares_numbers(rows, truth, wanted) else rows


def note_lone_move(one: Rows, other: Rows) -> None:
    moved, still = (one, other) if one.first_frame == 0 else (other, one)
    if moved.first_frame == 0 and still.first_frame == 1:
        notice(
            f"only {moved.origin} was moved up by a frame; if {still.origin} also counts from 0, "
            "say so with --first-frame, --label-first-frame or --track-first-frame"
        )
