"""The picks of each fold's search on that fold's test part, and what follows from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan

from vmtune.configs.files import Config
from vmtune.objectives.goal import Figures, Trial, total
from vmtune.records import Record
from vmtune.scene.profile import Profile
from vmtune.search import starts
from vmtune.search.clips import Clip
from vmtune.search.front import best_of
from vmtune.search.scoring import Batch, Scorer
from vmtune.trackers import Tracker
from vmtune.validation.forecast import RECORD_WORTH, Evidence, Forecast
from vmtune.validation.gain import Gain, Pair
from vmtune.validation.inputs import SceneSummary
from vmtune.validation.splits import Fold, Unit
from vmtune.validation.verdict import NOTHING_TO_KEEP, UNVALIDATED, Recommendation, decide, decide_within


class Span(Record):
    """Frames count from 1, as in files, and `last` is included."""

    scene: str
    first: int
    last: int


class FoldResult(Record):
    train: list[Span]
    test: list[Span]
    picked: Trial
    """Its score is that on the training part."""
    held_out: Gain


class Ranked(Record):
    """One candidate tracker. The scores are held out, unless the run has no split."""

    tracker: str
    default: float
    tuned: float
    config: Config
    """These settings were tuned on everything."""
    expected_lead: float | None = None
    """Over the best of the others, by which the tracker is chosen. Only a measure in points has one."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    scorer: Scorer
    scenes: Sequence[SceneSummary]
    clips: list[Clip]
    """All the footage."""
    folds: Sequence[Fold]
    baseline_trial: Trial
    candidates: Sequence[Tracker]
    winners: Sequence[Sequence[Trial]]
    """Each candidate's best trial, for each fold and last for everything."""
    is_strict: bool
    is_robust: bool
    """Whether the picks are those of the default sampler, for which the forecast is calibrated."""

    @property
    def baseline(self) -> Tracker:
        return self.baseline_trial.tracker

    @property
    def has_nothing_to_keep(self) -> bool:
        """The baseline is then only the usual defaults, which the user does not run."""
        return self.baseline != self.candidates[0]

    @cached_property
    def profile(self) -> Profile:
        return Profile.pooled([scene.profile for scene in self.scenes])

    @cached_property
    def everything(self) -> Fold:
        """A fold that is tested on what it was tuned on."""
        return Fold(self.clips, [tuple(self.clips)])

    @cached_property
    def picks(self) -> list[Trial]:
        """The pick of each fold, and last of everything. Choosing the tracker is part of the search."""
        if not self.scorer.goal.is_in_points:
            return [*map(best_of, self.winners)]
        return [max(winners, key=self.promise) for winners in self.winners]

    def promise(self, trial: Trial) -> float:
        """How well a tracker will do beside others. On short footage, its score says less than its record elsewhere."""
        merit, seconds = (
            starts.fitted_starts().merit(trial.tracker, self.profile),
            self.profile.object_seconds,
        )
        return merit + (trial.score - merit) * seconds / (seconds + RECORD_WORTH)

    @property
    def tuned(self) -> Tracker:
        return self.picks[-1].tracker

    @cached_property
    def held_out(self) -> Gain | None:
        return (
            self.gain([(fold, pick.tracker) for fold, pick in zip(self.folds, self.picks)])
            if self.folds
            else None
        )

    @cached_property
    def on_tuned_frames(self) -> Gain:
        return self.gain([(self.everything, self.tuned)])

    @cached_property
    def forecast(self) -> Forecast | None:
        if self.tuned == self.baseline:
            return None
        if not (self.is_robust and self.scorer.goal.is_in_points):
            return Forecast.from_held_out(self.held_out)
        record = starts.fitted_starts().record(self.tuned, self.baseline, self.profile)
        held_out = self.held_out.gain if self.held_out else nan
        return Forecast.of(Evidence(self.on_tuned_frames.gain, held_out, record, self.profile.object_seconds))

    @cached_property
    def figures(self) -> tuple[Figures, Figures]:
        """The baseline's figures and the tuned ones, where the run has more than one measure."""
        measures = self.scorer.goal.reported
        if len(measures) == 1:
            return {}, {}
        counts = [
            both
            for fold, pick in zip(self.folds or [self.everything], self.picks)
            for both in self.scorer.counts(
                _clips(fold.test), [self.baseline, pick.tracker], measures
            ).values()
        ]
        frames = sum(map(self.scorer.busy_frames, self.everything.train))
        before, after = (total(side).figures(measures, frames) for side in zip(*counts))
        return before, after

    @cached_property
    def recommendation(self) -> Recommendation:
        goal, changed = self.scorer.goal, self.tuned != self.baseline
        unseen = self.figures if self.held_out and changed else None
        if self.has_nothing_to_keep:
            usual = NOTHING_TO_KEEP if self.held_out else UNVALIDATED
        else:
            usual = decide(self.held_out, self.forecast, changed=changed, strict=self.is_strict)
        verdict, reason = decide_within(goal, self.picks[-1], unseen, usual)
        return Recommendation(verdict, reason, self.baseline if verdict == "keep" else self.tuned)

    def pick_without(self, clip: Clip) -> Tracker | None:
        """Find settings from a search that never saw the clip."""
        unseen = (
            pick for fold, pick in zip(self.folds, self.picks) if not any(map(clip.overlaps, fold.train))
        )
        return next((pick.tracker for pick in unseen), None)

    def pairs(self, units: Sequence[Unit], tracker: Tracker) -> dict[Clip, Pair]:
        """Score the baseline and a tracker on each clip."""
        measure, (before, after) = self.scorer.goal.objective, map(Batch.result, self._submit(units, tracker))
        return {clip: Pair(before[clip][0].of(measure), after[clip][0].of(measure)) for clip in before}

    def gain(self, tests: Sequence[tuple[Fold, Tracker]]) -> Gain:
        for fold, tracker in tests:  # all are started before any is waited for, so that every worker has one
            self._submit([*fold.test, *fold.evidence()], tracker)
        whole = self._evidence([(fold.test, tracker) for fold, tracker in tests])
        is_cut = any(fold.test != fold.evidence() for fold, _ in tests)
        pieces = self._evidence([(fold.evidence(), tracker) for fold, tracker in tests]) if is_cut else ()
        return Gain.of(whole, self.scorer.goal.objective, pieces)

    def fold_results(self) -> list[FoldResult]:
        names = {scene.whole.scene: scene.input.name for scene in self.scenes}

        def spans(clips: Sequence[Clip]) -> list[Span]:
            return [Span(scene=names[clip.scene], first=clip.first + 1, last=clip.stop) for clip in clips]

        return [
            FoldResult(
                train=spans(fold.train),
                test=spans(_clips(fold.test)),
                picked=pick,
                held_out=self.gain([(fold, pick.tracker)]),
            )
            for fold, pick in zip(self.folds, self.picks)
        ]

    def ranking(self) -> list[Ranked]:
        folds, promises = self.folds or [self.everything], [*map(self.promise, self.winners[-1])]
        rows = [
            Ranked(
                tracker=candidate.name,
                default=self.gain([(fold, candidate) for fold in folds]).tuned,
                tuned=self.gain([(fold, own[place].tracker) for fold, own in zip(folds, self.winners)]).tuned,
                config=self.winners[-1][place].tracker,
                expected_lead=promises[place] - max(promises[:place] + promises[place + 1 :])
                if self.scorer.goal.is_in_points
                else None,
            )
            for place, candidate in enumerate(self.candidates)
        ]
        return sorted(rows, key=lambda row: -row.tuned)

    def _submit(self, units: Sequence[Unit], tracker: Tracker) -> list[Batch]:
        measures = [self.scorer.goal.objective]
        return [self.scorer.submit_once(_clips(units), own, measures) for own in (self.baseline, tracker)]

    def _evidence(self, tests: Sequence[tuple[list[Unit], Tracker]]) -> list[Pair]:
        """A part that several bootstrap draws test is still one piece of evidence."""
        evidence: dict[Unit, list[Pair]] = defaultdict(list)
        for units, tracker in tests:
            pairs = self.pairs(units, tracker)
            for unit in units:
                evidence[unit] += [pairs[clip] for clip in unit]
        return [*map(Pair.pooled, evidence.values())]


def _clips(units: Sequence[Unit]) -> list[Clip]:
    return [clip for unit in units for clip in unit]
