"""The data that a run or a study stores, and reading it back."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from vmtune.errors import InputError


def _one_folder(name: str) -> str:
    if name in (".", "..") or any(separator in name for separator in "/\\:"):
        raise InputError(f"{name!r} is not the name of a folder inside this one")
    return name


FolderName = Annotated[str, AfterValidator(_one_folder)]
"""A record from someone else must not lead a command to write outside its folder."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True, defer_build=True)


def validated[Model: BaseModel](kind: type[Model], content: Any) -> Model:
    """Check what a user gave against a model, and name the first key that does not fit it."""
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = [part for part in fault["loc"] if isinstance(part, str)]
        problem = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["msg"].lower()
        raise InputError(": ".join([*place, str(problem)])) from None


def read_record[Model: BaseModel](kind: type[Model], path: Path, context: Any = None) -> Model:
    """The default of the model's `format` is the newest that can be read."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > kind.model_fields["format"].default:
            raise InputError(f"format {content['format']} is newer than this vmtune reads: upgrade it")
        return kind.model_validate(content, context=context)
    except (ValueError, KeyError, TypeError) as error:
        cause = error.errors()[0].get("ctx", {}).get("error") if isinstance(error, ValidationError) else error
        if isinstance(cause, InputError):
            raise InputError(f"{path}: {cause}") from None
        detail = " ".join(line.strip() for line in str(error).splitlines()[:3])
        raise InputError(f"{path} is damaged, or not vmtune's: {detail}") from None
