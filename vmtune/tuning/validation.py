"""A search for each fold and one on everything, then the folds' picks on their test parts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from vmtune.errors import InputError, notice
from vmtune.scene.profile import Profile
from vmtune.trackers import Tracker
from vmtune.tuning.clips import Clip
from vmtune.tuning.folder import JOURNAL, LEDGER, Ledger, Plan
from vmtune.tuning.front import best_of, pareto_front
from vmtune.tuning.goal import Figures, Goal, Several
from vmtune.tuning.inputs import Surveyed
from vmtune.tuning.journal import Journal
from vmtune.tuning.result import Compared, FoldResult, Ranked, Span, Tuning
from vmtune.tuning.runner import Search, run_searches
from vmtune.tuning.scoring import Scorer, total
from vmtune.tuning.search import Trial
from vmtune.tuning.space import Space, same
from vmtune.tuning.splits import Fold, TooShort, Unit, make_folds
from vmtune.tuning.verdict import Gain, Pair, decide, decide_within
from vmtune.tuning.videos import group_videos


class Validation:
    """One set of settings for some scenes. Call `search`, then ask for the `result` and other gains."""

    def __init__(self, scenes: Sequence[Surveyed], scorer: Scorer, reporter: Scorer, plan: Plan) -> None:
        self.scenes = {scene.whole.scene: scene for scene in scenes}
        self.scorer, self.plan, self.measure, settings = scorer, plan, scorer.measure, plan.settings
        self.reporter, self.goal = reporter, Goal.of(settings.objective, settings.constraints, settings.watch)
        self.frames = sum(scene.input.frames for scene in scenes)
        profile = Profile.pooled([scene.profile for scene in scenes])
        self.candidates = [tracker.fitted_to(profile) for tracker in settings.trackers]
        self.baseline = self.candidates[0]
        self.videos = group_videos(scenes, settings.groups)
        self.split = settings.split or "kfold"
        try:
            self.folds = make_folds(self.videos, self.split, settings.folds, settings.seed)
        except TooShort as error:
            if settings.split and not settings.per_scene:
                raise InputError(f"{error}: give more footage, or choose --split none") from None
            notice(f"{error}: it is tuned on every frame, and the gain is not validated")
            self.split, self.folds = "none", []
        wholes = [scene.whole for scene in scenes]
        self.everything = Fold(wholes, [tuple(wholes)])
        """Tested on what it was tuned on."""
        self.winners: list[list[Trial]] = []
        """For each fold and last for everything, the best trial of each candidate."""
        self.trials: list[Trial] = []

    @property
    def planned_trials(self) -> int:
        return (len(self.folds) + 1) * len(self.candidates) * self.plan.settings.trials

    def search(self, folder: Path | None, advance: Callable[[int], None]) -> None:
        parts = [fold.train for fold in (*self.folds, self.everything)]
        baseline = self.scorer.counts((clip for clips in parts for clip in clips), [self.baseline])
        rate = partial(self.goal.trial, frames=self.frames)
        searches = [
            [
                Search(f"{part}.{place}", space, clips, total(baseline[clip][0] for clip in clips), rate)
                for place, space in enumerate(self._spaces(clips))
            ]
            for part, clips in enumerate(parts)
        ]
        ledger = Ledger(folder and folder / LEDGER)
        journal = folder and Journal(
            folder / JOURNAL, several_trackers=len(self.candidates) > 1, objectives=len(self.goal.objectives)
        )
        every = [search for own in searches for search in own]
        for search, batch in run_searches(every, self.scorer, self.plan.settings, ledger):
            if search in searches[-1]:
                self.trials += batch
                if journal:
                    journal.add(search.space, batch)
            advance(len(batch))
        self.winners = [[best_of(search.trials) for search in own] for own in searches]

    def _spaces(self, clips: Sequence[Clip]) -> list[Space]:
        """Even the ranges come from the training part alone."""
        profile, start = Profile.pooled([*map(self._profile, clips)]), self.plan.settings.start
        spaces = [
            Space.around(candidate, profile, self.goal.objectives[0].blind_to)
            for candidate in self.candidates
        ]
        return [
            space.starting_from(start, profile) if start and type(start) is type(space.baseline) else space
            for space in spaces
        ]

    def _profile(self, clip: Clip) -> Profile:
        scene = self.scenes[clip.scene]
        return (
            scene.profile if clip == scene.whole else Profile.of(clip.cut_from(self.scorer.scene(clip.scene)))
        )

    @property
    def picks(self) -> list[Tracker]:
        """For each fold, and last for everything. Choosing the tracker is part of the search."""
        return [best_of(own).tracker for own in self.winners]

    def pick_without(self, clip: Clip) -> Tracker | None:
        """Settings from a search that never saw the clip."""
        unseen = (
            pick for fold, pick in zip(self.folds, self.picks) if not any(map(clip.overlaps, fold.train))
        )
        return next(unseen, None)

    def pairs(
        self, units: Sequence[Unit], tracker: Tracker, scorer: Scorer | None = None
    ) -> dict[Clip, Pair]:
        """The baseline and a tracker on each clip."""
        counts = (scorer or self.scorer).counts(
            (clip for unit in units for clip in unit), [self.baseline, tracker]
        )
        return {clip: Pair(*both) for clip, both in counts.items()}

    def gain(self, tests: Sequence[tuple[Fold, Tracker]]) -> Gain:
        whole, cut = (
            [(units(fold), tracker) for fold, tracker in tests]
            for units in (attrgetter("test"), Fold.evidence)
        )
        is_cut = any(fold.test != fold.evidence() for fold, _ in tests)
        return Gain.of(self._evidence(whole), self.measure, self._evidence(cut) if is_cut else ())

    def _evidence(self, tests: Sequence[tuple[list[Unit], Tracker]]) -> list[Pair]:
        """A part that several bootstrap draws test is still one piece of evidence."""
        evidence: dict[Unit, list[Pair]] = defaultdict(list)
        for units, tracker in tests:
            pairs = self.pairs(units, tracker)
            for unit in units:
                evidence[unit] += [pairs[clip] for clip in unit]
        return [*map(Pair.pooled, evidence.values())]

    def _figures(self) -> tuple[Figures, Figures]:
        """The baseline's and the tuned ones, where the run has more than one measure."""
        measure = self.reporter.measure
        if not isinstance(measure, Several):
            return {}, {}
        tests = zip(self.folds or [self.everything], self.picks)
        pooled = Pair.pooled(
            pair for fold, pick in tests for pair in self.pairs(fold.test, pick, self.reporter).values()
        )
        return measure.figures(pooled.baseline, self.frames), measure.figures(pooled.tuned, self.frames)

    def result(self) -> Tuning:
        winner, first = best_of(self.winners[-1]), self.goal.objectives[0]
        tuned, (before, after) = winner.tracker, self._figures()
        overall = self.gain([(self.everything, tuned)])
        held_out = self.gain([*zip(self.folds, self.picks)]) if self.folds else None
        space = next(own for own in self._spaces(self.everything.train) if own.baseline.name == tuned.name)
        changed = not same(tuned, self.baseline)
        verdict, reason = decide_within(
            self.goal,
            winner,
            (before, after) if held_out and changed else None,
            decide(held_out, first, changed=changed),
        )
        return Tuning(
            verdict=verdict,
            reason=reason,
            objective=self.measure.name,
            sign=first.sign,
            estimated=not first.needs_labels,
            split=self.split,
            held_out=held_out,
            best=self.baseline if verdict == "keep" else tuned,
            baseline=replace(self.trials[0], tracker=self.baseline, score=overall.baseline),
            tuned=replace(winner, score=overall.tuned),
            gain_range=overall.gain_range,
            figures={name: Compared(baseline=before[name], tuned=after[name]) for name in before},
            front=pareto_front(self.trials),
            ranges={name: axis.steps() for name, axis in space.axes.items()},
            ranking=self._ranking() if len(self.candidates) > 1 else [],
            videos=[[scene.input.name for scene in video] for video in self.videos],
            folds=[*map(self._fold_result, self.folds, map(best_of, self.winners))],
            inputs=[scene.input for scene in self.scenes.values()],
            settings=self.plan.settings,
            provenance=self.plan.provenance,
            trials=self.trials,
        )

    def _fold_result(self, fold: Fold, picked: Trial) -> FoldResult:
        def span(clip: Clip) -> Span:
            return Span(scene=self.scenes[clip.scene].input.name, first=clip.first + 1, last=clip.stop)

        return FoldResult(
            train=[*map(span, fold.train)],
            test=[span(clip) for unit in fold.test for clip in unit],
            picked=picked,
            held_out=self.gain([(fold, picked.tracker)]),
        )

    def _ranking(self) -> list[Ranked]:
        folds = self.folds or [self.everything]
        rows = [
            Ranked(
                tracker=candidate.name,
                default=self.gain([(fold, candidate) for fold in folds]).tuned,
                tuned=self.gain([(fold, own[place].tracker) for fold, own in zip(folds, self.winners)]).tuned,
                config=self.winners[-1][place].tracker,
            )
            for place, candidate in enumerate(self.candidates)
        ]
        return sorted(rows, key=lambda row: -row.tuned)
