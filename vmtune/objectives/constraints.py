"""A bound on a measure."""

import re
from typing import Any, Literal

from vmtune.errors import InputError
from vmtune.objectives.registry import find_measure
from vmtune.records import Record

CONSTRAINT = re.compile(r"(.+?)\s*(<=?|>=?|\sunder\s|\sover\s)\s*([+-]?(?:\d+\.?\d*|\.\d+))\s*[s%]?")


class Constraint(Record):
    measure: str
    relation: Literal["<", "<=", ">", ">="]
    bound: float

    @staticmethod
    def parse(text: str) -> Constraint:
        if not (found := CONSTRAINT.fullmatch(text.strip())):
            raise InputError(f"{text!r} is no constraint: write it in quotes, as in 'detection-lag<0.3'")
        relation: Any = {"under": "<", "over": ">"}.get(found[2].strip(), found[2])
        return Constraint(measure=find_measure(found[1]).name, relation=relation, bound=float(found[3]))

    def __str__(self) -> str:
        return f"{self.measure} {self.relation} {self.bound:.12g}"

    def violation(self, figure: float | None) -> float:
        """It is 0 where the bound holds, and nears 1 as the figure moves off. An undefined figure gives 1."""
        if figure is None:
            return 1.0
        over = (figure - self.bound) * (1 if "<" in self.relation else -1)
        if over < 0 or (over == 0 and "=" in self.relation):
            return 0.0
        return max(over / (over + (abs(self.bound) or 1)), 1e-9)
