"""A user's own tracker, given as `file.py:Class`."""
