"""Where vmtune keeps what it can compute again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(*parts: str) -> Path | None:
    """A writable folder in the user's cache, or None where there can be none."""
    folder = Path(os.environ.get("VMTUNE_CACHE") or user_cache_path("vmtune")).joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
