"""Pages and videos that show what a run did."""

from vmtune.report.writing import write_report

__all__ = ["write_report"]
