"""Second opinions on the reference's links. It runs backwards, so the same engine makes other mistakes forwards."""

import numpy as np

from vmtune.arrays import NONE, Ints
from vmtune.linking.frames import Frames
from vmtune.linking.network import Networks
from vmtune.quality.reference import POLICY, linker_for
from vmtune.scene import Scene
from vmtune.scene.stepping import stepped


def forward_ids(scene: Scene, networks: Networks | None = None) -> Ints:
    """For each detection, its id online and its id with the whole clip in view, or NONE."""
    seen, ids = stepped(scene), np.full((len(scene.detections), 2), NONE)
    for column, policy in enumerate((POLICY._replace(delay=0), POLICY)):
        linked = linker_for(seen, policy, networks).link_clip(Frames.of(seen).forwards())
        ids[linked.source[linked.is_seen], column] = linked.ids[linked.is_seen]
    return ids
