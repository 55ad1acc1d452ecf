"""JSON in which no object gives a key twice."""

import json
from collections import Counter
from typing import Any

from vmtune.errors import InputError
from vmtune.formats.rows import BoxFile


def is_json(file: BoxFile) -> bool:
    """A .json file that opens with a comment or a Markdown fence counts, so that its fault is named."""
    is_named = file.origin.lower().endswith(".json")
    return file.opening.startswith(("[", "{", "/", "`") if is_named else ("[", "{"))


def parse_json(data: bytes, origin: object) -> Any:
    """Parse JSON, and refuse a repeated key, of which `json.loads` would keep the last."""
    try:
        return json.loads(data, object_pairs_hook=_unique)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin}: not valid JSON: {error}") from None


def objects_in(value: Any) -> list[dict[str, Any]]:
    """Return the objects in a list, or a lone object as a list."""
    return [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, dict)]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(content := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{key!r} is given twice in one object; keep one")
    return content
