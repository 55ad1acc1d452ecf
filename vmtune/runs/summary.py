"""A run in sentences and tables, which the terminal, the report and a notebook all show."""

from collections import Counter
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

from vmtune.objectives.registry import stored_measure
from vmtune.runs.result import Result
from vmtune.tables import FigureTable
from vmtune.targets import LIBRARIES
from vmtune.trackers import Tracker
from vmtune.trackers.ranges import WAITS, Seconds
from vmtune.validation.fleet import Camera
from vmtune.validation.gain import CONFIDENCE

MOST_LIMITS = 10
BLOCKS_NOTE = (
    "Held-out figures can differ, since they score shorter parts, in which ids need not last as long."
)


class Change(NamedTuple):
    name: str
    meaning: str
    values: list[tuple[str, str]]
    """The values before and after, each with its length in seconds where it counts frames."""


def setting_text(value: Any, digits: int = 4) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "-" if value is None else f"{value:.{digits}g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Summary:
    result: Result

    @property
    def title(self) -> str:
        return stored_measure(self.result.objective).title

    @property
    def gain(self) -> float:
        result = self.result
        return result.held_out.gain if result.held_out else result.tuned.score - result.baseline.score

    @property
    def true_range(self) -> tuple[float, float] | None:
        """A calibrated forecast says more."""
        ends, forecast = (self.result.held_out or self.result).gain_range, self.result.forecast
        return ends if ends and any(ends) and not (forecast and forecast.is_calibrated) else None

    @property
    def where(self) -> str:
        return "held out" if self.result.held_out else "on the tuned frames"

    def conclusion(self) -> list[str]:
        result, held = self.result, self.result.held_out
        title = self.title + " (less is better, so a fall is a gain)" * (result.sign < 0)
        gain = f"{' (an estimate)' * result.estimated}: {self.gain:+.2f} {title}"
        if held is None:
            lines = [f"Gain on the tuned frames{gain}."]
        elif held.interval is None:
            lines = [f"Held-out gain{gain}, with no interval ({result.split})."]
        else:
            interval = "{:.0%} interval {:+.2f} to {:+.2f}".format(CONFIDENCE, *held.interval)
            lines = [f"Held-out gain{gain}, {interval} over {held.parts} parts ({result.split})."]
        lines += self.answers()
        if self.true_range:
            lines.append("The true gain is probably between {:+.1f} and {:+.1f}.".format(*self.true_range))
        return [
            *self.fitted(),
            *lines,
            *self.expectation(),
            *self.need(),
            f"Verdict: {result.verdict}, as {result.reason}.",
        ]

    def fitted(self) -> list[str]:
        if not (timeout := self.result.settings.timeout):
            return []
        count = max(Counter(trial.tracker.name for trial in self.result.trials).values())
        trials = f"{count:,} trials" if count > 1 else "only the baseline"
        return [
            f"Within the time limit of {timeout:g} s, each search tried {trials}; --timeout sets that limit."
        ]

    def answers(self) -> list[str]:
        count = self.result.answers
        return [f"The estimates follow {count} answer{'s' * (count > 1)} from vmtune review."] * bool(count)

    def expectation(self) -> list[str]:
        if not (forecast := self.result.forecast):
            return []
        gain, interval = (
            f"{forecast.gain:+.1f} {self.forecast_title}",
            "{:.0%} interval {:+.1f} to {:+.1f}".format(CONFIDENCE, *forecast.interval),
        )
        return [
            f"Expected gain on new footage, over {self.rival}: {gain}, {interval}, {self.chance} likely to help."
        ]

    @property
    def rival(self) -> str:
        baseline = self.result.baseline.tracker
        return (
            "the baseline"
            if baseline.name == self.result.settings.trackers[0].name
            else f"{baseline.name}'s defaults"
        )

    @property
    def forecast_title(self) -> str:
        """A calibrated forecast is of the true figure, and not of its estimate."""
        if self.result.forecast and self.result.forecast.is_calibrated:
            return self.title.removeprefix("est-").replace("SQE", "IDF1")
        return self.title

    @property
    def chance(self) -> str:
        return f"{min(max(self.result.forecast.chance if self.result.forecast else 0, 0.01), 0.99):.0%}"

    def need(self) -> list[str]:
        """What more footage would do, where the forecast is unsure."""
        if not (forecast := self.result.forecast) or forecast.is_settled:
            return []
        if not forecast.more_footage:
            return ["The difference is too small for more footage to settle it soon."]
        times = forecast.more_footage
        minutes = ceil(times * sum(scene.frames / scene.fps for scene in self.result.inputs) / 60)
        return [
            f"About {times} times this footage ({minutes} min) would settle whether it helps in the long run."
        ]

    def switch(self) -> list[str]:
        """A sentence and, where `adaptive` would gain, the Python that uses it."""
        result, gain = self.result, self.result.switch_gain
        if gain is None or result.best.target is None:
            return []
        found = f"{gain:+.1f} {self.title}{' (an estimate)' * result.estimated} over these settings"
        if gain <= 0:
            return [f"Switching to vmtune's adaptive would not help: {found}."]
        rates = result.best.tuned_for.fps if result.best.tuned_for else ()
        line = LIBRARIES[result.best.target].switching_line(f"fps={rates[0]:g}" if len(rates) == 1 else "")
        return [f"Switching to vmtune's adaptive would gain {found}. In your loop:", line]

    def problems(self) -> list[str]:
        return [f"Problem with {name}: {reason}" for name, reason in self.result.broken.items()]

    def limits(self) -> list[str]:
        """For the worst cameras."""
        result, estimate = self.result, " (an estimate)" * self.result.estimated
        names = [scene.name for scene in result.worst_first() if result.limits.get(scene.name)]
        return [
            f"{name} is limited most by {result.limits[name][0]}{estimate}." for name in names[:MOST_LIMITS]
        ]

    def drift(self) -> list[str]:
        lines = []
        for drift in self.result.drift:
            changes = "; ".join(
                f"{name} {old:.3g} to {new:.3g}" for name, (old, new) in drift.changes.items()
            )
            since = "since the earlier run" if drift.earlier == drift.scene else f"from {drift.earlier}"
            lines.append(
                f"{drift.scene} has "
                + (f"drifted {since}: {changes}." if changes else f"not drifted {since}.")
            )
        return lines

    def score_rows(self) -> list[tuple[str, float | None, float | None]]:
        """Each row has a label, the baseline's figure and the tuned one."""
        result, sign = self.result, self.result.sign
        rows = [
            (result.objective, "on the tuned frames", sign * result.baseline.score, sign * result.tuned.score)
        ]
        if held := result.held_out:
            rows.insert(0, (result.objective, "held out", sign * held.baseline, sign * held.tuned))
        others = [(name, self.where, own.baseline, own.tuned) for name, own in result.figures.items()]
        labelled: list[tuple[str, float | None, float | None]] = []
        for name, where, before, after in [*rows, *(row for row in others if row[0] != result.objective)]:
            measure = stored_measure(name)
            labelled.append(
                (f"{measure.title}, {where}{' (estimate)' * (not measure.needs_labels)}", before, after)
            )
        return labelled

    def changes(self) -> list[Change]:
        before, after = self.result.baseline.tracker, self.result.tuned.tracker
        changes = [Change("tracker", "", [(before.name, ""), (after.name, "")])] * (before.name != after.name)
        for name, values in self.result.changes.items():
            description = getattr(after.parameters().get(name), "description", None) or ""
            texts = [(setting_text(value), self._in_seconds(after, name, value)) for value in values]
            changes.append(Change(name, description.split("\n")[0].replace("`", ""), texts))
        if (taught := after.learned_values().get("conventions")) != before.learned_values().get(
            "conventions"
        ):
            meaning = "Which objects the labels count, and how they draw a box."
            changes.append(Change("conventions", meaning, [("-", ""), ("learned" if taught else "-", "")]))
        return changes

    def settings_table(self) -> FigureTable:
        changes = [(change.name, *(text for text, _ in change.values)) for change in self.changes()]
        return FigureTable(
            (self.result.tuned.tracker.name, "baseline", "tuned"), [*self.score_rows(), *changes]
        )

    def ranking_table(self) -> FigureTable:
        sign = self.result.sign
        rows = [
            (row.tracker, sign * row.default, sign * row.tuned, row.expected_lead)
            for row in self.result.ranking
        ]
        return FigureTable(
            (f"{self.title}, {self.where}", "default", "tuned", "expected lead on new footage"), rows
        )

    def front_table(self) -> FigureTable:
        result = self.result
        rows: list[tuple[object, ...]] = [
            (place, *trial.figures.values(), "tuned" * (trial.figures == result.tuned.figures))
            for place, trial in enumerate(result.front, 1)
        ]
        baseline = ("baseline", *result.baseline.figures.values(), "")
        return FigureTable(
            ("front, on the tuned frames", *result.baseline.figures, ""), [*rows, baseline] if rows else []
        )

    def camera_table(self) -> FigureTable:
        """A star marks a score on frames that the settings were tuned on."""
        cameras = self.result.cameras
        has_own = any(camera.own for camera in cameras)
        is_mixed = any(camera.objective != self.result.objective for camera in cameras)
        header = (
            "camera, worst first",
            *["objective"] * is_mixed,
            "baseline",
            "shared",
            "gain",
            *["own"] * has_own,
            "use",
        )
        rows = []
        for camera in cameras:
            sign, shared = stored_measure(camera.objective).sign, camera.shared
            own = camera.own and f"{sign * camera.own.tuned:.2f}{'*' * (camera.own_verdict == 'unvalidated')}"
            scores = (
                sign * shared.baseline,
                f"{sign * shared.tuned:.2f}{'*' * (not camera.held_out)}",
                f"{shared.gain:+.2f}",
            )
            rows.append((camera.name, *[camera.objective] * is_mixed, *scores, *[own] * has_own, camera.use))
        return FigureTable(header, rows)

    @property
    def has_stars(self) -> bool:
        return any(map(_is_starred, self.result.cameras))

    def _in_seconds(self, tracker: Tracker, name: str, value: Any) -> str:
        is_time = isinstance(tracker.marks().get(name), Seconds)
        if not isinstance(value, int | float) or not (is_time or name in WAITS):
            return ""
        # Some libraries count a buffer in frames of a 30 Hz video, and scale it by the rate that they are told.
        told = tracker.parameter_values().get("frame_rate") if is_time and tracker.target else None
        frames, rates = int(value * told / 30) if told else value, [scene.fps for scene in self.result.inputs]
        return " to ".join(dict.fromkeys(f"{frames / rate:.2g}" for rate in (max(rates), min(rates)))) + " s"


def _is_starred(camera: Camera) -> bool:
    return not camera.held_out or camera.own_verdict == "unvalidated"
