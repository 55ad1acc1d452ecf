"""Judging tracks without labels."""

from vmtune.quality.assessment import Assessment, assess
from vmtune.quality.calibrated import calibrated_sqe
from vmtune.quality.estimate import Estimates, Estimator
from vmtune.quality.reference import Reference
from vmtune.quality.sqe import Sqe, SqeConstants, SqeCounts, Suspect

__all__ = [
    "Assessment",
    "Estimates",
    "Estimator",
    "Reference",
    "Sqe",
    "SqeConstants",
    "SqeCounts",
    "Suspect",
    "assess",
    "calibrated_sqe",
]
