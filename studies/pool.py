"""Worker processes for a study."""

import logging
from concurrent.futures import ProcessPoolExecutor
from typing import Any


def quiet_pool(workers: int | None = None, **options: Any) -> ProcessPoolExecutor:
    """Thousands of runs would bury the tables under their notes."""
    return ProcessPoolExecutor(workers, initializer=logging.disable, initargs=(logging.WARNING,), **options)
