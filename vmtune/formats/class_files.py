"""The file beside MOTChallenge text that names its class numbers, for which the text has no room."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from vmtune.errors import InputError, notice
from vmtune.formats.classes import Scheme
from vmtune.formats.limits import MAX_DOCUMENT_BYTES, read_bytes
from vmtune.formats.strict_json import parse_json

SUFFIX = ".classes.json"


class _ClassFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    names: dict[int, str]
    scored: tuple[int, ...] = ()
    distractors: dict[int, tuple[int, ...]] = {}
    apart: bool = True
    sha256: str | None = None
    """The digest of the boxes, so that the names are not applied to another program's file of that name."""


def class_file_of(path: Path) -> Path:
    target = path.resolve() if path.is_symlink() else path
    return target.with_name(target.name + SUFFIX)


def class_file_text(scheme: Scheme, boxes: Iterable[bytes]) -> str:
    """`boxes` is the content of the box file, in any parts."""
    content = _ClassFile(
        names=dict(scheme.names),
        scored=scheme.scored,
        distractors=dict(scheme.distractors),
        apart=scheme.apart,
        sha256=_digest(boxes),
    )
    return json.dumps(content.model_dump(exclude_defaults=True), ensure_ascii=False, indent=1) + "\n"


def read_class_file(path: Path, boxes: bytes) -> Scheme | None:
    """Return the classes of the box file at `path`, whose content is `boxes`, if a class file states them."""
    if not (own := class_file_of(path)).is_file():
        return None
    content = _parse(own)
    if content.sha256 not in (None, _digest([boxes])):
        notice(
            f"{own} is left out, since {path.name} has changed; if its names still hold, delete its sha256"
        )
        return None
    return Scheme(content.names, content.scored, content.distractors, apart=content.apart)


def is_generated(class_file: Path) -> bool:
    """Tell whether vmtune wrote this class file. One that a user wrote has no digest."""
    with suppress(InputError):
        return _parse(class_file).sha256 is not None
    return False


def _parse(path: Path) -> _ClassFile:
    try:
        return _ClassFile.model_validate(parse_json(read_bytes(path, MAX_DOCUMENT_BYTES), path))
    except ValidationError:
        raise InputError(f'{path}: a class file has the form {{"names": {{"0": "person"}}}}') from None


def _digest(boxes: Iterable[bytes]) -> str:
    """Line ends do not count, since git changes them on Windows."""
    digest = hashlib.sha256()
    for part in boxes:
        digest.update(part.replace(b"\r", b""))
    return digest.hexdigest()
