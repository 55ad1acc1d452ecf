"""YAML and JSON files that users write, and their check against a model."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from vmtune.errors import InputError, unknown
from vmtune.formats.limits import MAX_DOCUMENT_BYTES, read_bytes
from vmtune.formats.strict_json import parse_json
from vmtune.records import validated

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> Any:
        """Refuse a repeated key, of which PyYAML would keep the last. Merged keys are not yet among them."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                value = key.value if key.tag == f"{_TAG}merge" else self.construct_object(key)
                if value in seen:
                    raise InputError(
                        f"line {key.start_mark.line + 1}: {key.value!r} is given twice; keep one"
                    )
                seen.add(value)
        return node

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        """Leave dates and zero-padded numbers as text. YAML 1.1 reads 010 as 8, and both may name a scene."""
        tag = super().resolve(kind, value, implicit)
        is_padded = tag == f"{_TAG}int" and re.match(r"[-+]?0\d", value)
        return f"{_TAG}str" if is_padded or tag == f"{_TAG}timestamp" else tag


def read_yaml(path: str | Path) -> Any:
    """Read a YAML file, or JSON if its name ends in `.json`.

    Args:
        path: The file. It is refused if it is too large, or gives a key twice at any depth.

    Returns:
        Its content, as plain values.

    Example:
        >>> read_yaml("best.yaml")["tracker"]
    """
    data = read_bytes(Path(path), MAX_DOCUMENT_BYTES)
    if Path(path).suffix.lower() == ".json":
        return parse_json(data, path)
    try:
        return yaml.load(data, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise InputError(f"{path}: {problem}") from None


def read_document[Model: BaseModel](kind: type[Model], path: Path) -> Model:
    """Read a file into a model, and name the first key that does not fit it."""
    content = read_yaml(path)
    try:
        if not isinstance(content, dict):
            raise InputError(f"such a file maps keys, such as `{list(kind.model_fields)[1]}`, to values")
        for key in content.keys() - kind.model_fields:
            raise unknown("key", key, kind.model_fields)
        return validated(kind, content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
