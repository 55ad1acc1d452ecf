"""The file beside embeddings that says which model made them."""

import hashlib
import json
from pathlib import Path
from typing import Any

from vmtune.errors import InputError, notice
from vmtune.formats.limits import MAX_DOCUMENT_BYTES, read_bytes
from vmtune.formats.strict_json import parse_json

HASHED_BYTES = 2**20
"""The start of the embeddings is enough to tell that another model has written them since."""


def embedder_file_of(embeddings: Path) -> Path:
    return embeddings.with_name(embeddings.name + ".embedder.json")


def embedder_file_text(record: dict[str, Any], embeddings: Path) -> str:
    return json.dumps({"embedder": record, "sha256": _digest(embeddings)}, indent=1) + "\n"


def read_embedder_file(embeddings: Path) -> dict[str, Any] | None:
    if not (path := embedder_file_of(embeddings)).is_file() or not embeddings.is_file():
        return None
    match parse_json(read_bytes(path, MAX_DOCUMENT_BYTES), path):
        case {"embedder": {"model": str()} as record, "sha256": digest}:
            if digest == _digest(embeddings):
                return record
            notice(f"{path} is left out, since {embeddings.name} has changed")
            return None
    raise InputError(f"{path}: it is damaged, or not vmtune's; delete it")


def _digest(embeddings: Path) -> str:
    with embeddings.open("rb") as file:
        return hashlib.sha256(file.read(HASHED_BYTES)).hexdigest()
