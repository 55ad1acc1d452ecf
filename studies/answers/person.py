"""A simulated person, who answers from a scene's labels."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from vmtune.answering.belief import Belief
from vmtune.answering.prior import Prior
from vmtune.answering.questions import Agenda, next_questions
from vmtune.arrays import NONE, Four
from vmtune.scene import Labels, Role
from vmtune.scene.answers import Answer, Question
from vmtune.scene.overlap import ious


@dataclass(frozen=True)
class Person:
    """A box is real if a scored label overlaps it by a half. Labels that are not scored make them unsure."""

    labels: Labels
    random: Generator
    error_rate: float = 0.0

    def answer(self, question: Question) -> Answer:
        labels, is_wrong = self.labels, self.random.random() < self.error_rate
        if question.kind == "count":
            count = int((labels.roles[labels.rows_of(question.frames[0])] == Role.SCORED).sum())
            slip = self.random.choice([-1, 1]) * max(1, round(count / 5)) if is_wrong else 0
            return Answer(question, max(count + int(slip), 0))
        rows = [*map(self._label_under, question.frames, question.boxes)]
        if question.kind == "real":
            is_ignored = rows[0] != NONE and labels.roles[rows[0]] != Role.SCORED
            return Answer(question, None if is_ignored else int((rows[0] != NONE) != is_wrong))
        if NONE in rows:
            return Answer(question, None)
        return Answer(question, int((labels.identity[rows[0]] == labels.identity[rows[1]]) != is_wrong))

    def _label_under(self, frame: int, box: Four) -> int:
        rows = self.labels.rows_of(frame)
        is_object = np.isin(self.labels.roles[rows], (Role.SCORED, Role.DISTRACTOR))
        overlaps = ious(np.array([box]), self.labels.boxes[rows])[0] * is_object
        return int(rows.start + overlaps.argmax()) if overlaps.max(initial=0) >= 0.5 else NONE


def reviewed(prior: Prior, person: Person, count: int, batch: int) -> list[Answer]:
    answers: list[Answer] = []
    while len(answers) < count and (asked := next_questions([Agenda(Belief(prior, answers), batch)], batch)):
        answers = [*answers, *(person.answer(own.question) for own in asked)]
    return answers
