"""The pass over footage, against decoding alone: python -m benchmarks.footage SCENE [--reid MODEL.onnx]"""

import argparse
import os
import tempfile
from collections import deque
from dataclasses import replace
from time import perf_counter
from unittest.mock import patch

import av
import numpy as np

import vmtune
from vmtune.footage.models import Network, optional
from vmtune.footage.reid import FREE_BATCH
from vmtune.formats import find_scenes


def best_of(repeats, *works):
    """Interleaved, so that a busy spell slows all alike."""
    times = np.zeros((repeats, len(works)))
    for at in np.ndindex(times.shape):
        started = perf_counter()
        works[at[1]]()
        times[at] = perf_counter() - started
    return times.min(axis=0)


def decode(path):
    with av.open(path) as video:
        video.streams.video[0].thread_type = "AUTO"
        deque(video.decode(video=0), maxlen=0)


def uncached(files):
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, VMTUNE_CACHE=cache):
        files.load(labels=False)


def bare_inference(model, crops):
    network, session = Network(model, vmtune.Reid().size), optional("onnxruntime").InferenceSession(model)
    width, height = network.size
    shape = (3, height, width) if network.channels_first else (height, width, 3)
    batch = np.ones((network.batch or FREE_BATCH, *shape), network.type)
    return lambda: [
        session.run(None, {session.get_inputs()[0].name: batch}) for _ in range(0, crops, len(batch))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--reid", default="colour")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    for files in (one for one in find_scenes(given.scenes) if one.footage):
        files = replace(files, reid=vmtune.Reid(given.reid))
        crops = len(files.load(labels=False).detections)
        infer = (lambda: None) if given.reid == "colour" else bare_inference(given.reid, crops)
        decoding, inference, whole = best_of(
            given.repeats, lambda f=files: decode(f.footage), infer, lambda f=files: uncached(f)
        )
        with patch("av.open", wraps=av.open) as opened:
            (again,) = best_of(1, lambda f=files: f.load(labels=False))
        print(
            f"{files.name}: decoding {decoding:.2f} s, inference {inference:.2f} s, the pass {whole:.2f} s, "
            f"ratio {whole / (decoding + inference):.2f}; again {again:.2f} s, opening {opened.call_count} videos"
        )


if __name__ == "__main__":
    main()
