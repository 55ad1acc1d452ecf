"""XML that declares no entities."""

from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from vmtune.errors import InputError
from vmtune.formats.rows import BoxFile


def is_xml(file: BoxFile) -> bool:
    """A table's header may also open with a bracket, as in <frame>,<id>."""
    return file.opening.startswith("<") and not file.opening.lower().startswith("<frame")


def parse_xml(file: BoxFile, root_tag: str) -> Any:
    """Return the root element, which must have this tag."""
    try:
        root = ElementTree.fromstring(file.data.lstrip())
    except DefusedXmlException:
        raise InputError(f"{file.origin}: XML that declares entities is not read") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{file.origin}: not valid XML: {error}") from None
    if root.tag != root_tag:
        raise InputError(
            f"{file.origin}: its root is <{root.tag}>, not <{root_tag}>; "
            "the XML that is read is UA-DETRAC's <sequence> and CVAT's <annotations>"
        )
    return root
