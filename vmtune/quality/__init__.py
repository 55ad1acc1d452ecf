"""Judging tracks without labels."""

from vmtune.quality.sqe import SqeConstants, SqeCounts

__all__ = ["SqeConstants", "SqeCounts"]
