"""From answers about places to verdicts on the reference's boxes. Answers that contradict each other are set aside."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Four
from vmtune.scene import Labels
from vmtune.scene.answers import Answer, Kind, Question
from vmtune.scene.overlap import ious

LEAST_IOU = 0.4
"""An answer is about the reference's box that overlaps its own the most, if that is by so much."""
PRIOR_SLIPS, PRIOR_CHECKS, MOST_SLIPS = 0.4, 8, 0.15
SETTLED = 5
"""A matter that has so many answers is not asked about again."""

type Rows = tuple[int, ...]


class Vote(NamedTuple):
    question: Question
    rows: Rows
    value: int


@dataclass(eq=False)
class Ballot:
    """The answers on one matter. The majority stands, unless other matters contradict it."""

    votes: list[Vote]
    is_disputed: bool = False

    @property
    def kind(self) -> Kind:
        return self.votes[0].question.kind

    @cached_property
    def lead(self) -> int:
        first, second, *_ = *sorted(Counter(vote.value for vote in self.votes).values(), reverse=True), 0
        return first - second

    @property
    def standing(self) -> list[Vote]:
        winner = Counter(vote.value for vote in self.votes).most_common(1)[0][0]
        return [vote for vote in self.votes if vote.value == winner and self.lead and not self.is_disputed]


@dataclass
class Verdicts:
    ballots: list[Ballot] = field(default_factory=list)
    unclear: set[int] = field(default_factory=set)
    """The rows about which the person was unsure."""
    borderline: set[int] = field(default_factory=set)
    """Those of which they could not say whether they are wanted."""

    @staticmethod
    def of(answers: Sequence[Answer], boxes: Labels, are_alike: Callable[[Rows, Rows], bool]) -> Verdicts:
        """`are_alike` tells whether two pairs of boxes stand for one matter."""
        verdicts = Verdicts()
        for question, value in answers:
            rows = rows_of(question, boxes)
            if value is None:
                verdicts.unclear.update(rows)
                verdicts.borderline.update({*rows} - {NONE} if question.kind == "real" else ())
            elif NONE not in rows and len({*rows}) == len(rows):
                verdicts._add(Vote(question, rows, value), are_alike)
        for ballots in [*_contradictions(verdicts.ballots, boxes)]:
            for ballot in ballots:  # an answer that was confirmed stands against those that were not
                ballot.is_disputed |= ballot.lead == min(own.lead for own in ballots)
        return verdicts

    def standing(self, kind: Kind) -> list[Vote]:
        return [vote for ballot in self.ballots if ballot.kind == kind for vote in ballot.standing]

    @property
    def used(self) -> int:
        return sum(len(ballot.standing) for ballot in self.ballots)

    @cached_property
    def slip_rate(self) -> float:
        """The share of answers that are wrong, by those that were checked."""
        outvoted = sum((len(own.votes) - own.lead) // 2 for own in self.ballots if own.kind != "count")
        checked = sum(len(own.votes) for own in self.ballots if own.votes[1:] and own.kind != "count")
        return min((PRIOR_SLIPS + outvoted) / (PRIOR_CHECKS + checked), MOST_SLIPS)

    @property
    def contradicted(self) -> list[Question]:
        """The questions to show again."""
        ballots = (own for own in self.ballots if not own.standing and len(own.votes) < SETTLED)
        return [own.votes[0].question for own in sorted(ballots, key=lambda own: len(own.votes))]

    def _add(self, vote: Vote, are_alike: Callable[[Rows, Rows], bool]) -> None:
        for ballot in self.ballots:
            first = ballot.votes[0]
            is_repeat = (first.rows, first.question.frames) == (vote.rows, vote.question.frames)
            if is_repeat or (len(first.rows) == len(vote.rows) == 2 and are_alike(first.rows, vote.rows)):
                return ballot.votes.append(vote)
        return self.ballots.append(Ballot([vote]))


def rows_of(question: Question, boxes: Labels) -> Rows:
    return tuple(sorted(_row_at(boxes, frame, box) for frame, box in zip(question.frames, question.boxes)))


def _row_at(boxes: Labels, frame: int, box: Four) -> int:
    rows = boxes.rows_of(frame)
    overlaps = ious(np.array([box]), boxes.boxes[rows])[0]
    return int(rows.start + overlaps.argmax()) if overlaps.max(initial=0) >= LEAST_IOU else NONE


def _contradictions(ballots: list[Ballot], boxes: Labels) -> Iterator[list[Ballot]]:
    """Each is a chain of `yes` between two boxes that cannot be one object, with the answers that say so."""
    said = {(vote.rows, vote.value): ballot for ballot in ballots for vote in ballot.standing if vote.rows}
    alike: dict[int, dict[int, Ballot]] = defaultdict(dict)
    for (rows, value), ballot in said.items():
        if value and len(rows) == 2:
            alike[rows[0]][rows[1]] = alike[rows[1]][rows[0]] = ballot
    for a in alike:
        for b, chain in _chains_from(a, alike).items():
            if ((a, b), 0) in said:
                yield [*chain, said[(a, b), 0]]
            elif ((a,), 0) in said and ((b,), 1) in said:
                yield [*chain, said[(a,), 0], said[(b,), 1]]
            elif boxes.frames[a] == boxes.frames[b] and not ious(boxes.boxes[[a]], boxes.boxes[[b]]).any():
                yield chain


def _chains_from(start: int, alike: dict[int, dict[int, Ballot]]) -> dict[int, list[Ballot]]:
    chains: dict[int, list[Ballot]] = {start: []}
    waiting = deque([start])
    while waiting:
        row = waiting.popleft()
        for other in alike[row].keys() - chains.keys():
            chains[other] = [*chains[row], alike[row][other]]
            waiting.append(other)
    return chains
