"""The names of a run's files, and their format."""

import re
from pathlib import Path

FORMAT = 2
HEADER, RESULT, SCORE_LOG, JOURNAL, LOCK = "run.json", "result.json", "scores.jsonl", "journal.log", ".lock"
BEST, TUNED, FRONT, REPORT, DETAILS = "best.yaml", "tuned.yaml", "front", "report.html", "details.json"
STUDY, TABLE_CSV, TABLE_JSON = "study.json", "table.csv", "table.json"
OWN_FILES = (RESULT, BEST, TUNED, JOURNAL, SCORE_LOG, REPORT, DETAILS, HEADER)


def own_files(folder: Path) -> list[Path]:
    points = (path for path in (folder / FRONT).glob("*.yaml") if path.stem.isdecimal())
    return [*points, *(folder / name for name in OWN_FILES)]


def folder_name(name: str) -> str:
    """Make a name that is one folder on every system, and none of a run's own files."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|[. ]$', "_", name[:120]) or "_"
    reserved = safe.lower() in (*OWN_FILES, FRONT, LOCK) or re.match(
        r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", safe.lower()
    )
    return f"_{safe}" if reserved else safe
