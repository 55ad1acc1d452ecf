"""One person's review of some cameras: what to ask, saving each answer, and taking it back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from vmtune.answering.belief import Belief
from vmtune.answering.prior import Prior
from vmtune.answering.questions import Agenda, Asked, next_questions
from vmtune.errors import InputError
from vmtune.formats.answers import AnswerFile
from vmtune.formats.limits import MAX_IN_A_FRAME
from vmtune.outputs import replacing
from vmtune.quality import Estimator
from vmtune.quality.level import Level
from vmtune.scene import Tracks
from vmtune.scene.answers import Answer, answers_on


class Stale(InputError):
    """The page shows a question that has since been answered, as in another tab."""


class Estimate(NamedTuple):
    idf1: float
    low: float
    high: float


class Camera:
    """`tracks` are those whose IDF1 is estimated."""

    def __init__(self, prior: Prior, path: Path, tracks: Tracks) -> None:
        self.prior, self.path, self.tracks, self.answers = prior, path, tracks, prior.scene.answers
        # A few states are kept: the present one, those that each answer would lead to, and the last for an undo.
        self.agenda_after = lru_cache(maxsize=4)(self._agenda_after)
        self._estimate_after = lru_cache(maxsize=4)(self._estimated)

    @property
    def agenda(self) -> Agenda:
        return self.agenda_after(self.answers)

    @property
    def estimate(self) -> Estimate:
        return self._estimate_after(self.answers)

    @cached_property
    def unaided_estimate(self) -> Estimate:
        return self._estimated(())

    def store(self, data: bytes) -> None:
        """The file is the only memory, so what another program has added to it counts too."""
        with replacing(self.path) as partial:
            partial.write_bytes(data)
        self.answers = answers_on(AnswerFile(self.path).answers(), range(self.prior.scene.length))

    def _agenda_after(self, answers: tuple[Answer, ...]) -> Agenda:
        return Agenda(Belief(self.prior, answers), can_count=self.prior.scene.footage is not None)

    def _estimated(self, answers: tuple[Answer, ...]) -> Estimate:
        reference = self.agenda_after(answers).belief.reference
        level = Level.of(self.prior.scene, reference)
        idf1 = Estimator.at(level, reference).idf1(self.tracks)
        return Estimate(idf1, *level.idf1_range(idf1))


@dataclass(frozen=True)
class _Step:
    camera: Camera
    before: bytes
    after: bytes


class Sitting:
    def __init__(self, cameras: Sequence[Camera]) -> None:
        self.cameras, self.turn = cameras, 0
        self._steps: list[_Step] = []
        self._lock = Lock()

    @property
    def answered(self) -> int:
        """In this sitting. Only those can be undone."""
        return len(self._steps)

    def current(self) -> tuple[int, Asked | None]:
        """Return the turn, by which an answer names its question, and that question."""
        with self._lock:
            return self.turn, self._next()

    def upcoming(self) -> list[Asked]:
        """Work out ahead of time the questions that would follow a yes and a no."""
        if (asked := self.current()[1]) is None:
            return []
        camera, agendas, found = self.cameras[asked.camera], [own.agenda for own in self.cameras], []
        for value in (None,) if asked.question.kind == "count" else (0, 1):
            agendas[asked.camera] = camera.agenda_after((*camera.answers, Answer(asked.question, value)))
            found += next_questions(agendas, 1)
        return found

    def answer(self, turn: int, value: int | None) -> None:
        with self._lock:
            if turn != self.turn or (asked := self._next()) is None:
                raise Stale("That question was answered in another tab. This is the next one.")
            most = MAX_IN_A_FRAME if asked.question.kind == "count" else 1
            if value is not None and not 0 <= value <= most:
                raise InputError(f"the answer is {value}, but must be from 0 to {most:,}")
            camera = self.cameras[asked.camera]
            file = AnswerFile(camera.path)
            file.answers()  # an edit that broke the file is reported before anything is added to it
            step = _Step(camera, file.data, file.with_answer(Answer(asked.question, value)))
            camera.store(step.after)
            self._steps.append(step)
            self.turn += 1

    def undo(self, turn: int) -> None:
        with self._lock:
            if turn != self.turn or not self._steps:
                raise Stale("The answers were changed in another tab, so nothing is undone.")
            step = self._steps[-1]
            if AnswerFile(step.camera.path).data != step.after:
                raise InputError(f"{step.camera.path} was changed by another program, so nothing is undone")
            step.camera.store(step.before)
            self._steps.pop()
            self.turn += 1

    def _next(self) -> Asked | None:
        return next(iter(next_questions([camera.agenda for camera in self.cameras], 1)), None)
