"""A live tracker's state as a file: a ZIP archive of a JSON header and NumPy arrays. Reading one runs no code."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from vmtune.errors import InputError
from vmtune.outputs import claim
from vmtune.trackers.core.live import Arrays

FORMAT = 1
"""Raise it when the meaning of a saved array changes."""
HEADER = "vmtune-state.json"


def write_checkpoint(path: Path, header: dict[str, Any], arrays: Arrays, *, force: bool) -> None:
    # An earlier state is known by its header, since a restart may have lost the cache's receipt for it.
    output = claim(path, "tracker's state", force=force or _is_checkpoint(path))
    with output.writing() as partial, ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, json.dumps({"format": FORMAT} | header, indent=1))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


@contextmanager
def reading_checkpoint(path: Path) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """Give the header and the arrays. If the caller finds a part missing or unfit, the file counts as damaged."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    content = path.read_bytes()
    try:
        with ZipFile(BytesIO(content)) as archive:
            header = json.loads(archive.read(HEADER))
            if header["format"] != FORMAT:
                raise InputError(
                    f"{path} has format {header['format']!r}, and this vmtune reads {FORMAT}: start without it"
                )
            # Reading a whole member tests its checksum before NumPy believes its shape.
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name != HEADER
            }
        yield header, arrays
    except InputError:
        raise
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{path} is damaged, or is no state that this version of vmtune saved: start without it"
        ) from error


def refuse_other_settings(path: Path, saved: dict[str, Any], own: dict[str, Any]) -> None:
    own = json.loads(json.dumps(own))
    for name in own | saved:
        if (then := saved.get(name)) != (now := own.get(name)):
            cause = (
                f"another {name}"
                if isinstance(then, dict) or isinstance(now, dict)
                else f"{name} {then}, not {now}"
            )
            raise InputError(
                f"{path} belongs to other settings, with {cause}: restore it with those, or start without it"
            )


def _is_checkpoint(path: Path) -> bool:
    if path.is_file():
        with suppress(BadZipFile, OSError), ZipFile(path) as archive:
            return HEADER in archive.namelist()
    return False
