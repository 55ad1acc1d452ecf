"""Worker processes for a study."""

import logging
from concurrent.futures import ProcessPoolExecutor


def quiet_pool(workers: int | None = None) -> ProcessPoolExecutor:
    """Thousands of runs would bury the tables under their notes."""
    return ProcessPoolExecutor(workers, initializer=logging.disable, initargs=(logging.WARNING,))
