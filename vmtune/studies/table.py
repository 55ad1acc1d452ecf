"""A study's results: a row for each run."""

import csv
import io
from collections import defaultdict
from statistics import fmean
from typing import Any

from pydantic import Field

from vmtune.events.lists import inert
from vmtune.tuning.result import FORMAT, Compared
from vmtune.tuning.settings import Record

FACTORS = ("scene", "tracker", "objective", "split", "sampler", "trials", "seed")


class Row(Record):
    """Scores are held out, unless the split is `none`. A gain above 0 is an improvement, whichever way is better."""

    scene: str
    tracker: str
    objective: str
    split: str
    sampler: str
    trials: int
    seed: int
    baseline: float | None = None
    tuned: float | None = None
    gain: float | None = None
    low: float | None = None
    high: float | None = None
    gain_on_tuned_frames: float | None = None
    true_gain: float | None = None
    """IDF1 of the recommendation less that of the baseline, on the whole scene."""
    estimated: bool = False
    verdict: str = "failed"
    problem: str | None = None
    run: str | None = None
    """Its folder, inside the study's."""
    figures: dict[str, Compared] = Field(default_factory=dict)
    """Of a second objective, the constraints and the watched measures."""

    def flat_figures(self) -> dict[str, float | None]:
        return {f"{name} {side}": value for name, both in self.figures.items() for side, value in both}


class StudyTable(Record):
    format: int = FORMAT
    rows: list[Row]

    def factors(self) -> tuple[dict[str, Any], list[str]]:
        """Those that every row shares, and the names of those that vary."""
        # A run that failed never learnt what its defaults were.
        values = {name: {getattr(row, name) for row in self.rows} - {"default"} for name in FACTORS}
        same = {name: next(iter(found)) for name, found in values.items() if len(found) == 1}
        return same, [name for name in FACTORS if name not in same]

    def shared_figures(self) -> list[str]:
        """The flat figures of every run that finished."""
        found = [row.flat_figures() for row in self.rows if row.gain is not None]
        return [name for name in found[0] if all(name in own for own in found)] if found else []

    def means(self) -> list[dict[str, Any]]:
        """Over scenes and seeds."""
        keys = [name for name in self.factors()[1] if name not in ("scene", "seed")]
        groups = defaultdict(list)
        for row in self.rows:
            if row.gain is not None:
                groups[tuple(getattr(row, key) for key in keys)].append(row)
        return [dict(zip(keys, values)) | self._summary(rows) for values, rows in groups.items()]

    def _summary(self, rows: list[Row]) -> dict[str, Any]:
        summary: dict[str, Any] = {"runs": len(rows)}
        for name in ("gain", "gain_on_tuned_frames", "true_gain"):
            if any(getattr(row, name) is not None for row in self.rows):
                values = [getattr(row, name) for row in rows if getattr(row, name) is not None]
                summary[f"mean_{name}"] = fmean(values) if values else "-"
        for name in self.shared_figures():
            defined = [value for row in rows if (value := row.flat_figures()[name]) is not None]
            summary[name] = fmean(defined) if defined else "-"
        return summary | {"ship": sum(row.verdict == "ship" for row in rows)}

    def _repr_html_(self) -> str:
        from vmtune.report.pages import study_table

        return study_table(self)

    def to_csv(self) -> str:
        text = io.StringIO()
        rows = [row.model_dump(exclude={"figures"}) | row.flat_figures() for row in self.rows]
        writer = csv.DictWriter(text, [*dict.fromkeys(name for row in rows for name in row)])
        writer.writeheader()
        writer.writerows({name: inert(cell) for name, cell in row.items()} for row in rows)
        return text.getvalue()
