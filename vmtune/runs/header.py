"""What a run was started with: the content of `run.json`, by which the same run is known again."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from pydantic import Field

from vmtune.records import Record
from vmtune.runs.layout import FORMAT
from vmtune.runs.options import Options
from vmtune.runs.provenance import Provenance
from vmtune.validation.inputs import Input


class Header(Record):
    format: int = FORMAT
    provenance: Provenance


class RunHeader(Header):
    settings: Options
    inputs: list[Input]
    functions: dict[str, str] = Field(default_factory=dict)
    """For each objective that is a function, a digest of its code and of what it gives the baseline."""

    def differences(self, new: RunHeader) -> Iterator[str]:
        before, after = self.settings, new.settings
        for name, old in before:
            if old != (now := getattr(after, name)):
                title = {"trackers": "tracker, its code or the baseline"}.get(name, name.replace("_", " "))
                is_simple = all(isinstance(value, int | float | str | None) for value in (old, now))
                yield f"{title} was {old} and is now {now}" if is_simple else f"the {title} changed"
        if before.objectives == after.objectives and self.functions != new.functions:
            yield "the objective's function changed"
        names = [[scene.name for scene in header.inputs] for header in (self, new)]
        if names[0] != names[1]:
            yield f"the scenes changed ({', '.join(sorted({*names[0]} ^ {*names[1]})) or 'their order'})"
        elif before.objectives == after.objectives:
            for was, scene in zip(self.inputs, new.inputs):
                if parts := _changed_parts(was, scene):
                    yield f"the {' and '.join(parts)} of {scene.name} changed"

    def has_other_versions(self, new: RunHeader) -> bool:
        old, now = (header.provenance.versions | {"python": ""} for header in (self, new))
        return old != now


def _changed_parts(was: Input, now: Input) -> list[str]:
    if was.fps != now.fps:
        return ["fps"]
    # Format 1 also hashed the options for reading the files, which are compared by value here.
    parts = {part for part, _ in was.hashes.items() ^ now.hashes.items()} - {"options"}
    if was.files and now.files:
        pairs = ((f.name, getattr(was.files, f.name), getattr(now.files, f.name)) for f in fields(now.files))
        parts |= {
            name.replace("_", " ")
            for name, old, new in pairs
            if old != new and not isinstance(old or new, Path)
        }
    return sorted(parts)
