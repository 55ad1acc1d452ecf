"""Model-made labels for a scene: the offline tracks, to use or to correct."""

from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from vmtune.answering.belief import answered_reference
from vmtune.loading.sources import SceneSource, load_scene
from vmtune.outputs import claim
from vmtune.quality.moments import Moment, moments_to_check
from vmtune.quality.offline import offline_reference
from vmtune.scene import Tracks

ARCHIVE = "CVAT archive"


@dataclass(frozen=True)
class Labelling:
    """Model-labelled tracks, and where to check them."""

    tracks: Tracks
    moments: list[Moment]
    """These are the few seconds most worth checking by eye."""
    seconds: list[float]
    """The time at which each of those moments begins."""
    answers: int = 0
    """How many of a person's answers bind the tracks."""

    def write_cvat(self, path: str | Path, name: str | None = None, *, force: bool = False) -> list[str]:
        """Write an archive that CVAT imports as "MOT 1.1".

        Args:
            path: The `.zip` file to write.
            name: The label of a lone class, or the word before each number of classes that have no names.
                By default, classes keep the detections' names or numbers, and a lone unnamed one is `object`.
            force: Replace a file that is not an earlier archive.

        Returns:
            The labels that the CVAT task must have.

        Example:
            >>> vmtune.label("SCENE").write_cvat("tracks.zip", "person")
        """
        tracks = self.tracks
        classes, places = np.unique(
            0 * tracks.identity if tracks.classes is None else tracks.classes, return_inverse=True
        )
        known = {} if tracks.classes is None else tracks.class_names
        if len(classes) > 1:
            names = [known.get(number, f"{name or ''} {number}".strip()) for number in classes.tolist()]
        else:
            names = [
                name or next((known[number] for number in classes.tolist() if number in known), "object")
            ]
        columns = tracks.frames + 1, tracks.ids[tracks.identity], *tracks.boxes.T, places + 1
        rows = map("{},{},{},{},{},{},1,{},1\n".format, *(column.tolist() for column in columns))
        with (
            claim(path, ARCHIVE, force=force).writing() as partial,
            ZipFile(partial, "w", ZIP_DEFLATED) as archive,
        ):
            archive.writestr("gt/gt.txt", "".join(rows))
            archive.writestr("gt/labels.txt", "".join(f"{label}\n" for label in names))
        return names


def label(scene: SceneSource) -> Labelling:
    """Make model-labelled tracks, by tracking a scene offline with all of its frames in view.

    Args:
        scene: A scene's folder, its files, or a loaded scene. Its own labels, if it has any, are not read.

    Returns:
        The tracks, and the few moments at which a check by eye would mend the most boxes.

    Example:
        >>> labelling = vmtune.label("SCENE")
        >>> vmtune.write_tracks(labelling.tracks, "tracks.txt")
    """
    loaded = load_scene(scene, labels=False)
    reference = answered_reference(loaded) if loaded.is_answered else offline_reference(loaded)
    tracks = replace(reference.tracks, class_names=loaded.detections.class_names)
    moments = moments_to_check(loaded, reference)
    return Labelling(
        tracks,
        moments,
        [loaded.time_at(moment.first_frame - 1) for moment in moments],
        reference.answered.used,
    )
