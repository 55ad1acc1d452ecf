"""The options by which every command names a scene's files."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from vmtune.errors import InputError

if TYPE_CHECKING:
    from vmtune.formats import SceneFiles


@Parameter(name="*", group="Scene files")
@dataclass(frozen=True)
class SceneOptions:
    detections: Path | None = None
    """A detection file, in place of det/det.txt."""
    labels: Path | None = None
    """A label file, in place of gt/gt.txt."""
    embeddings: Path | None = None
    """A .npy file with a row for each detection, in place of det/embeddings.npy."""
    fps: Annotated[float | None, Parameter(validator=validators.Number(gt=0, lt=1e4))] = None
    """Frames a second."""

    def find(self, paths: list[Path]) -> "list[SceneFiles]":
        from vmtune.formats import SceneFiles, find_scenes

        given = {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) is not None}
        if not paths:
            if self.detections is None:
                raise InputError("name a scene folder, or give --detections")
            return [SceneFiles(name=self.detections.stem, **given)]
        scenes = find_scenes(paths)
        if len(scenes) > 1 and given.keys() - {"fps"}:
            raise InputError("--detections, --labels and --embeddings belong to one scene, not to several")
        return [replace(scene, **given) for scene in scenes]

    def find_one(self, path: Path | None) -> "SceneFiles":
        scenes = self.find([path] if path else [])
        if len(scenes) > 1:
            raise InputError(f"{path} holds {len(scenes)} scenes: name one of them")
        return scenes[0]


FOLDER_ONLY = SceneOptions()
