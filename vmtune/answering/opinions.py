"""The offline tracks, with second opinions on their links. Each pass of the engine makes other mistakes."""

import numpy as np

from vmtune.arrays import NONE, Ints
from vmtune.linking.frames import Frames
from vmtune.linking.network import Networks
from vmtune.quality.offline import ids_in, merged, passes_over
from vmtune.quality.reference import POLICY, Reference, linker_for
from vmtune.scene import Scene
from vmtune.scene.stepping import stepped


def reference_and_opinions(scene: Scene, networks: Networks | None = None) -> tuple[Reference, Ints]:
    """The opinions are each detection's id online, backwards and forwards, or NONE."""
    passes, seen, online = passes_over(scene, networks), stepped(scene), np.full(len(scene.detections), NONE)
    linked = linker_for(seen, POLICY._replace(delay=0), networks).link_clip(Frames.of(seen).forwards())
    online[linked.source[linked.is_seen]] = linked.ids[linked.is_seen]
    return merged(scene, passes), np.column_stack([online, ids_in(scene, passes)])
