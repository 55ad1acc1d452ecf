"""Reading a scene as the one that some settings were tuned on was read."""

from dataclasses import replace
from typing import cast

from vmtune.formats.classes import unless_all
from vmtune.loading import SceneFiles
from vmtune.loading.embedders import with_embedder, with_preferred_embedder
from vmtune.scene import Scene
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions


def source_for[Source: SceneFiles | Scene](tracker: Tracker | None, source: Source) -> Source:
    """Set a scene to use the class and the embedder that the settings belong to. Others are refused."""
    if tracker is None or (tuned_for := tracker.tuned_for) is None:
        return source
    tuned_for.check_class(Conditions(object_class=unless_all(source.object_class)))
    if tracker.needs_embeddings:
        source = cast(Source, with_embedder(source, tuned_for.embedder, "these settings"))
    elif isinstance(source, SceneFiles):
        source = cast(Source, with_preferred_embedder(source, tuned_for.embedder))
    if isinstance(source, Scene) or not tuned_for.chosen_class:
        return source
    return replace(
        source,
        object_class=source.object_class or tuned_for.object_class,
        detection_class=source.detection_class or tuned_for.detection_class,
    )
