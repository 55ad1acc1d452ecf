"""Settings belong to the embedder that they were tuned on."""

from dataclasses import replace
from typing import Any, cast

from vmtune.errors import InputError, doubt
from vmtune.footage.options import GIVEN, JOINT, Reid, identity
from vmtune.loading.files import SceneFiles
from vmtune.scene import Scene


def with_embedder(source: SceneFiles | Scene, record: Any, config: object) -> SceneFiles | Scene:
    """The scene, set to use the embedder that a config records. Another one is refused."""
    if record is None:
        return source
    try:
        wanted = Reid(**{key: value for key, value in record.items() if key != "digest"})
        record = {"model": wanted.model} | record
    except TypeError, ValueError, AttributeError:
        raise InputError(f"{config}: its `embedder` is not one that vmtune wrote") from None
    if isinstance(source, Scene):
        if source.embedder is None:  # made from arrays, which the caller vouches for
            return source
        used = source.embedder
    else:
        is_given = source.embeddings and not source.footage and not source.reid
        source = replace(source, reid=source.reid or (Reid(GIVEN) if is_given else wanted))
        assert source.reid
        used = source.given_embedder() if source.reid.model == GIVEN != wanted.model else source.reid.record()
        if source.reid.model == JOINT and source.detector:
            used["digest"] = source.detector.record()["digest"]
    if identity(used) != identity(record):
        other = (
            "another version or preprocessing of it" if used["model"] == record["model"] else used["model"]
        )
        raise InputError(
            f"the thresholds of {config} belong to the embedder {record['model']}, not to {other}: "
            "use the same one, or tune again"
        )
    return source


def with_preferred_embedder(files: SceneFiles, record: Any) -> SceneFiles:
    """For settings that suit any embedder: use the recorded one where the scene leaves the choice open."""
    if (
        not record
        or record.get("model") in (GIVEN, JOINT)
        or not files.footage
        or files.reid
        or files.embeddings
    ):
        return files
    try:
        return cast(SceneFiles, with_embedder(files, record, "these settings"))
    except InputError as error:
        doubt(f"{error}; going on with the footage's colours, which --reid overrides")
        return files
