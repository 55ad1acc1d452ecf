"""Which questions come next: those that mend the most, and among them counts of frames that are drawn at random."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from vmtune.answering.belief import Belief
from vmtune.answering.candidates import Candidate, doubtful_objects, joins, switches
from vmtune.answering.checks import checks
from vmtune.scene.answers import Question

COUNT_EVERY = 5
"""One question in so many is a count."""
SHARED_CONCERN = 0.3
LITTLE, ENOUGH_COUNTS = 0.03, 8
"""More answers change little once none is expected to gain so many points of IDF1, and so many frames are counted."""
GOLDEN = (5**0.5 - 1) / 2


class Asked(NamedTuple):
    camera: int
    question: Question


@dataclass(frozen=True, eq=False)
class Agenda:
    """What could be asked of one camera, for so many questions at once."""

    belief: Belief
    size: int = 1
    can_count: bool = True
    """Nobody can count the objects in a frame that they cannot see."""

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Their worth is in points of IDF1, so that cameras can be compared. A contradiction comes first."""
        belief, count = self.belief, 3 * self.size + 12
        asked, total = {answer.question for answer in belief.answers}, belief.sizes.sum() + 1
        new = [own for sort in (joins, switches, doubtful_objects) for own in sort(belief, count)]
        new = [own for own in new if own.question not in asked and own.worth > 0]
        again = [Candidate(np.inf, question) for question in belief.verdicts.contradicted]
        return [own._replace(worth=100 * own.worth / total) for own in (*again, *checks(belief), *new)]

    @cached_property
    def counted(self) -> set[int]:
        return {question.frames[0] for question, _ in self.belief.answers if question.kind == "count"}

    @property
    def is_settled(self) -> bool:
        lacks_counts = len(self.counted) < ENOUGH_COUNTS and next(self.draws(), None)
        return not lacks_counts and all(own.worth < LITTLE for own in self.candidates)

    def draws(self) -> Iterator[Question]:
        """The golden ratio spreads any number of frames evenly, from a random start that is fixed for the scene."""
        odds = self.belief.prior.draw_odds
        shares = (
            np.random.default_rng(len(odds)).random()
            + GOLDEN * np.arange(len(self.counted) + 4 * self.size + 50)
        ) % 1
        frames = np.searchsorted(np.cumsum(odds), shares * odds.sum(), "right").clip(None, len(odds) - 1)
        return (
            Question("count", (frame,))
            for frame in dict.fromkeys(frames.tolist())
            if self.can_count and frame not in self.counted
        )


def next_questions(agendas: Sequence[Agenda], count: int) -> list[Asked]:
    """Of questions that are asked at once, one that shares a concern with an earlier one counts for less."""
    candidates = [(camera, own) for camera, agenda in enumerate(agendas) for own in agenda.candidates]
    draws, counts = [agenda.draws() for agenda in agendas], [len(agenda.counted) for agenda in agendas]
    answered, chosen = sum(len(agenda.belief.answers) for agenda in agendas), list[Asked]()
    while len(chosen) < count:
        best = max(candidates, key=lambda pair: pair[1].worth, default=None)
        is_due = COUNT_EVERY * sum(counts) + 2 <= answered + len(chosen) and not (
            best and best[1].worth == np.inf
        )
        if (is_due or best is None) and (drawn := _draw(draws, counts)):
            counts[drawn.camera] += 1
            chosen.append(drawn)
        elif best:
            chosen.append(Asked(best[0], best[1].question))
            candidates = [
                (camera, _beside(own, best[1]) if camera == best[0] else own)
                for camera, own in candidates
                if (camera, own.question) != chosen[-1]
            ]
        else:
            break
    return chosen


def _draw(draws: list[Iterator[Question]], counts: list[int]) -> Asked | None:
    """The camera with the fewest counts has the least certain level."""
    cameras = sorted(range(len(counts)), key=counts.__getitem__)
    return next(
        (Asked(camera, question) for camera in cameras for question in islice(draws[camera], 1)), None
    )


def _beside(candidate: Candidate, chosen: Candidate) -> Candidate:
    return (
        candidate._replace(worth=SHARED_CONCERN * candidate.worth)
        if candidate.concerns & chosen.concerns
        else candidate
    )
