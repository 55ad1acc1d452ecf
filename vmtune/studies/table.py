"""A study's results: a row for each run."""

import csv
import io
from collections import defaultdict
from statistics import fmean
from typing import Any

from vmtune.tuning.result import FORMAT
from vmtune.tuning.settings import Record

FACTORS = ("scene", "tracker", "objective", "split", "sampler", "trials", "seed")


class Row(Record):
    """Scores are held out, unless the split is `none`."""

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


class StudyTable(Record):
    format: int = FORMAT
    rows: list[Row]

    def factors(self) -> tuple[dict[str, Any], list[str]]:
        """Those that every row shares, and the names of those that vary."""
        # A run that failed never learnt what its defaults were.
        values = {name: {getattr(row, name) for row in self.rows} - {"default"} for name in FACTORS}
        same = {name: next(iter(found)) for name, found in values.items() if len(found) == 1}
        return same, [name for name in FACTORS if name not in same]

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
        return summary | {"ship": sum(row.verdict == "ship" for row in rows)}

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(Row.model_fields)
        writer.writerows([*map(_inert, row.model_dump().values())] for row in self.rows)
        return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run such text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
