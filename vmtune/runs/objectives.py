"""What each search of a run maximises, and over which space. Both come from its own part of the footage alone."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from vmtune.objectives.goal import total
from vmtune.objectives.measure import EstimatedLabels
from vmtune.runs.lessons import lessons_of, start_lessons
from vmtune.runs.planning import Plan
from vmtune.scene import Scene
from vmtune.scene.profile import Profile
from vmtune.search.clips import Clip
from vmtune.search.objective import Objective
from vmtune.search.samplers import ROBUST
from vmtune.search.space import Space, profile_for
from vmtune.search.workers import local_threads
from vmtune.trackers import Tracker


def objectives_of(plan: Plan) -> list[list[Objective]]:
    """For each of the plan's parts, one for each candidate."""
    scorer, every = plan.scorer, [*chain(*plan.parts)]
    batch = scorer.submit_once(_as_searched(plan, every), plan.baseline, scorer.goal.searched)
    start_lessons(scorer, plan.candidates, every)
    profiles = {scene.whole: scene.profile for scene in plan.scenes}
    frames = sum(map(scorer.busy_frames, profiles))
    profiles |= scorer.examine(_profile, (clip for clip in every if clip not in profiles), plan.candidates[0])
    lessons = [lessons_of(scorer, plan.scenes, candidate, every) for candidate in plan.candidates]
    to_beat = batch.result()

    def for_part(clips: list[Clip]) -> list[Objective]:
        profile = Profile.pooled([profiles[clip] for clip in clips])
        searched = _as_searched(plan, clips)
        counts = total(to_beat[clip][0] for clip in searched)
        spaces = (
            _space(plan, candidate, profile, [own[clip] for clip in clips if clip in own])
            for candidate, own in zip(plan.candidates, lessons)
        )
        return [Objective.on_clips(scorer, searched, space, counts, frames) for space in spaces]

    with local_threads(scorer.workers.width) as threads:  # each part fits its own conventions to its lessons
        return [*threads.map(for_part, plan.parts)]


def _as_searched(plan: Plan, clips: Iterable[Clip]) -> list[Clip]:
    """Searches use all the footage of a scene that is partly labelled. Their picks are tested on the labels alone."""
    goal = plan.scorer.goal
    is_completed = goal.is_in_points and goal.objective.needs_labels
    partial = {scene.whole.scene for scene in plan.scenes if is_completed and scene.is_partly_labelled}
    return [clip._replace(is_completed=clip.scene in partial) for clip in clips]


def _space(plan: Plan, candidate: Tracker, profile: Profile, lessons: list[Any]) -> Space:
    space = Space.around(candidate, profile, plan.options.limits)
    if lessons:
        space = space.taught_by([*filter(None, lessons)])
    start = plan.header.settings.start or plan.options.borrowed
    if start and type(start) is type(candidate):
        space = space.starting_from(start, profile)
    space = space.judged_by(plan.scorer.goal.objective)
    return space.measured_by(profile) if plan.options.sampler == ROBUST else space


def _profile(tracker: Tracker, scene: Scene, _: EstimatedLabels | None) -> Profile:
    return profile_for(tracker, scene)
