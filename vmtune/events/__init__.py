"""Events from tracks, and their scores against true events."""
