"""Other libraries' trackers, as compiled twins or run directly, with their config files and replays."""

from vmtune.targets.libraries import LIBRARIES

__all__ = ["LIBRARIES"]
