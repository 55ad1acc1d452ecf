"""The part of the engine that runs some frames behind, and so knows what came next.

It chooses each tracklet's predecessor again with both sides in view, and then draws smooth tracks without gaps.
"""
