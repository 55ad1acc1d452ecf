"""How much tracking a run does after its searches, judged by the number of frames."""

from collections.abc import Iterable

from vmtune.runs.planning import Plan
from vmtune.search.clips import Clip
from vmtune.search.loop import Searcher
from vmtune.search.pacing import Workload

WHOLE_RUNS = 2
"""On everything, the baseline runs once for the report, and the pick also for its score and its limits."""
REPORT_SECONDS = 3.0


def workload_of(plan: Plan, final: list[Searcher]) -> Workload:
    """`final` has each candidate's search on everything."""
    candidates, width = len(plan.candidates), plan.scorer.workers.width
    searched = [clip for part in plan.parts for clip in part] * candidates
    tested = [clip for fold in plan.folds for unit in {*fold.test, *fold.evidence()} for clip in unit]
    whole = _frames(plan.parts[-1])
    # A round keeps all the cores busy, and a single run on everything does not.
    share = whole / _frames(searched)
    alone = min(1, share * min(width, len(searched)))
    return Workload(
        testing=alone * (WHOLE_RUNS + candidates * _frames(tested) / whole),
        undoing=share * sum(len(searcher.objective.space.axes) + 1 for searcher in final)
        + alone * candidates,
        parallel=max(1, width // len(searched)),
        report_seconds=REPORT_SECONDS if plan.options.out and plan.options.report else 0.0,
    )


def _frames(clips: Iterable[Clip]) -> int:
    return sum(clip.warmup_frames + clip.stop - clip.first for clip in clips)
