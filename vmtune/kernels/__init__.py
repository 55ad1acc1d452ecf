"""Compiled parts that trackers, metrics and label-free scores share."""
