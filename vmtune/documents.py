"""YAML files that users write, checked against a model."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from vmtune.errors import InputError, unknown
from vmtune.formats.limits import read_bytes

Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """PyYAML would silently keep the last of two entries with one key."""
        keys = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in keys[:place]:
                raise InputError(f"line {key.start_mark.line + 1}: {key.value!r} is given twice")
        return super().construct_mapping(node, deep)


def read_document(kind: type[Model], path: Path) -> Model:
    data = read_bytes(path)
    try:
        content = yaml.load(data, _Loader)
        if not isinstance(content, dict):
            raise InputError(f"such a file maps keys, such as `{list(kind.model_fields)[1]}`, to values")
        for key in content.keys() - kind.model_fields:
            raise unknown("key", key, kind.model_fields)
        return kind.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ": ".join(part for part in fault["loc"] if isinstance(part, str))
        problem = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["msg"].lower()
        raise InputError(f"{path}: {place}: {problem}") from None
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
