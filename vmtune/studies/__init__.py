"""Many tunings from one file, compared in one table."""

from vmtune.studies.run import study
from vmtune.studies.table import StudyTable

__all__ = ["StudyTable", "study"]
