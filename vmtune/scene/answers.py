"""What a person said about a scene's boxes. It names frames and places, so it holds for any detector."""

from typing import Literal, NamedTuple

import numpy as np

from vmtune.arrays import Four, Ints

type Kind = Literal["same", "real", "count"]


class Question(NamedTuple):
    """`same` has two frames with a box each, `real` has one, and `count` has a frame and no box."""

    kind: Kind
    frames: tuple[int, ...]
    boxes: tuple[Four, ...] = ()


class Answer(NamedTuple):
    question: Question
    value: int | None
    """It is 1 for yes and 0 for no, or the number of objects. None is unsure."""


def answers_on(answers: tuple[Answer, ...], frames: Ints | range) -> tuple[Answer, ...]:
    """Keep those that lie wholly on these rising frames, which are then numbered from 0."""
    kept, frames = [], np.asarray(frames if answers else ())
    for question, value in answers:
        places = np.searchsorted(frames, question.frames)
        if places.max() < len(frames) and (frames[places] == question.frames).all():
            kept.append(Answer(question._replace(frames=tuple(places.tolist())), value))
    return tuple(kept)
