"""Scoring tracks: against labels and true events where a scene has them, and by estimates otherwise."""

from vmtune.evaluation.events import evaluate_events
from vmtune.evaluation.result import Evaluation
from vmtune.evaluation.tracks import Row, compare, diagnose, evaluate

__all__ = ["Evaluation", "Row", "compare", "diagnose", "evaluate", "evaluate_events"]
