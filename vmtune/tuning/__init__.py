"""Objectives, the search over them, and what it found."""
