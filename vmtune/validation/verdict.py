"""Whether to ship the tuned settings."""

from typing import Literal, NamedTuple

from vmtune.objectives.goal import Figures, Goal, Trial
from vmtune.trackers import Tracker
from vmtune.validation.forecast import Forecast
from vmtune.validation.gain import Gain

Verdict = Literal["ship", "keep", "unvalidated"]
UNVALIDATED: tuple[Verdict, str] = "unvalidated", "no footage was held out"
NOTHING_TO_KEEP: tuple[Verdict, str] = "ship", "no tracker was named, and this is the best that vmtune has"


class Recommendation(NamedTuple):
    verdict: Verdict
    reason: str
    tracker: Tracker


def decide_within(
    goal: Goal, tuned: Trial, unseen: tuple[Figures, Figures] | None, usual: tuple[Verdict, str]
) -> tuple[Verdict, str]:
    """Constraints outrank the objective. `unseen` has the baseline's held-out figures and the tuned ones."""
    if tuned.constraint_violation:
        broken = (str(own) for own in goal.constraints if own.violation(tuned.figures[own.measure]))
        return "keep", f"no setting that was tried meets {' and '.join(broken)}"
    if unseen is None:
        return usual
    before, after = map(goal.constraint_violation, unseen)
    if after < before:
        how = (
            "come nearer to the constraints than the baseline, but miss"
            if after
            else "alone meet the constraints"
        )
        return "ship", f"the tuned settings {how} on footage that the search did not see"
    if after > before:
        return "keep", "the tuned settings break a constraint on footage that the search did not see"
    if usual[0] == "ship" and goal.loses_second(unseen[1], unseen[0]):
        return (
            "keep",
            f"the gain costs some {goal.objectives[1].title} on footage that the search did not see",
        )
    return usual


def decide(
    held_out: Gain | None, forecast: Forecast | None, *, changed: bool, strict: bool
) -> tuple[Verdict, str]:
    """Give the verdict and its reason. `changed` says whether the search on everything left the baseline."""
    if not changed:
        return "keep" if held_out else "unvalidated", "the search found nothing that should beat the baseline"
    if held_out is None:
        return UNVALIDATED
    if strict or forecast is None:
        return _decide_strictly(held_out)
    if forecast.is_worth_the_risk:
        return "ship", "the expected gain outweighs the risk"
    return "keep", "the expected gain does not outweigh the risk"


def _decide_strictly(held_out: Gain) -> tuple[Verdict, str]:
    if held_out.is_clear:
        return "ship", "the gain holds on footage that the search did not see"
    if held_out.gain <= 0:
        return "keep", "tuning gained nothing on footage that the search did not see"
    if held_out.cautious_gain <= 0:
        return "keep", "the estimated gain does not hold however far doubtful boxes are trusted"
    return "keep", "the gain on footage that the search did not see could be chance"
