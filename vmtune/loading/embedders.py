"""Settings belong to the embedder that they were tuned on."""

from dataclasses import replace
from typing import Any, cast

from vmtune.errors import InputError, doubt
from vmtune.footage.options import COLOUR, GIVEN, JOINT, NO_REID, Reid, identity
from vmtune.loading.files import SceneFiles
from vmtune.scene import Scene


def with_embedder(source: SceneFiles | Scene, record: Any, config: object) -> SceneFiles | Scene:
    """The scene, set to use the embedder that a config records. Another one is refused."""
    if record is None:
        return source
    wanted = _recorded(record, config)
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
    _refuse_another(used, record, config)
    return source


def _recorded(record: Any, config: object) -> Reid:
    try:
        return Reid(**{key: value for key, value in record.items() if key != "digest"})
    except TypeError, ValueError, AttributeError:
        raise InputError(f"{config}: its `embedder` is not one that vmtune wrote") from None


def _refuse_another(used: dict[str, Any], record: dict[str, Any], config: object) -> None:
    record = {"model": _recorded(record, config).model} | record
    if identity(used) != identity(record):
        other = (
            "another version or preprocessing of it" if used["model"] == record["model"] else used["model"]
        )
        raise InputError(
            f"the thresholds of {config} belong to the embedder {record['model']}, not to {other}: "
            "use the same one, or tune again"
        )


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


def embedder_for_frames(record: Any, chosen: Reid | None, *, is_needed: bool) -> Reid | None:
    """The same choice for a live tracker, which has only frames to make embeddings from."""
    comes_with_boxes = (GIVEN, JOINT)
    if not is_needed and (chosen or not record or record.get("model") in comes_with_boxes):
        reid = chosen or Reid(COLOUR)
        return None if reid.model in (*comes_with_boxes, NO_REID) else reid
    try:
        reid = chosen or _recorded(record or {}, "these settings")
        if reid.model in (*comes_with_boxes, NO_REID):
            raise InputError(
                f"this tracker needs embeddings, and a frame cannot give those of the embedder {reid.model!r}: "
                "give update() embeddings=, or tune again with --reid colour or a model"
            )
        if record:
            _refuse_another(reid.record(), record, "these settings")
    except InputError as error:
        if is_needed:
            raise
        doubt(f"{error}; going on with the frames' colours, which reid= overrides")
        return Reid(COLOUR)
    return reid
