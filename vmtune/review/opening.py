"""From scenes on disk to a sitting, or to a file of questions."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from vmtune.answering.belief import Belief
from vmtune.answering.prior import Prior
from vmtune.answering.questions import Agenda, next_questions
from vmtune.configs.choosing import choose_tracker, default_tracker
from vmtune.configs.scenes import source_for
from vmtune.errors import InputError, describe, notice
from vmtune.evaluation.tracking import track
from vmtune.formats.answers import questions_text
from vmtune.loading import SceneFiles
from vmtune.loading.sources import load, with_usual_budget
from vmtune.outputs import claim
from vmtune.progress import reporting
from vmtune.review.sitting import Camera, Sitting
from vmtune.runs.layout import folder_name
from vmtune.scene import Scene
from vmtune.scene.classes import with_main_classes
from vmtune.validation.inputs import distinct


def open_sitting(
    scenes: Sequence[SceneFiles], config: Path | None = None, *, allow_code: bool = False
) -> Sitting:
    tracker = choose_tracker(None, config, allow_code=allow_code) or default_tracker()
    for path in map(_answers_of, scenes):
        if not os.access(path.resolve().parent, os.W_OK):
            raise InputError(f"{path} cannot be written: name another place with --answers")
    cameras = [
        Camera(Prior.of(scene), _answers_of(files), track(scene, tracker))
        for files, scene in _loaded([source_for(tracker, files) for files in scenes])
    ]
    return Sitting(cameras)


def write_questions(
    scenes: Sequence[SceneFiles], count: int, out: Path, *, force: bool = False
) -> list[tuple[Path, int, Path]]:
    """Return each file that was written, with its number of questions and the file for their answers."""
    names = distinct([folder_name(files.name) for files in scenes])
    paths = [out / f"{name}.csv" for name in names] if scenes[1:] else [out]
    inputs = [path for files in scenes for path in files.inputs()]
    outputs = {
        files: claim(path, "questions", inputs=inputs, force=force) for files, path in zip(scenes, paths)
    }
    agendas = {
        files: Agenda(Belief(Prior.of(scene), scene.answers), count) for files, scene in _loaded(scenes)
    }
    asked, written = next_questions([*agendas.values()], count), []
    for camera, files in enumerate(agendas):
        own = [question for place, question in asked if place == camera]
        outputs[files].write_text([questions_text(own)])
        written.append((outputs[files].path, len(own), _answers_of(files)))
    return written


def _loaded(scenes: Sequence[SceneFiles]) -> Iterator[tuple[SceneFiles, Scene]]:
    """As `tune` reads them. One camera that cannot be read does not stop a fleet."""
    left = len(scenes)
    with reporting("finding what to ask") as progress:
        for done, files in enumerate(scenes):
            progress(done, len(scenes))
            try:
                scene = with_main_classes(load(with_usual_budget(files), labels=False))
            except (InputError, OSError) as error:
                if not (left := left - 1):
                    raise
                notice(f"{files.name} is left out: {describe(error)}")
            else:
                yield files, scene


def _answers_of(files: SceneFiles) -> Path:
    if files.answers is None:
        raise InputError(f"{files.name} has no file for its answers")
    return files.answers
