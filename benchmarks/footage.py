"""The pass over footage, against decoding alone: python -m benchmarks.footage SCENE [--reid MODEL.onnx]"""

import argparse
import tempfile
from collections import deque
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np

import vmtune
from benchmarks.timing import interleaved, no_cached_footage
from tests.footage.makers import resnet18
from vmtune.cli.display import show_table
from vmtune.footage.models import Network, optional
from vmtune.footage.reid import FREE_BATCH
from vmtune.loading import find_scenes, load_scene


def decode(path):
    with av.open(path) as video:
        video.streams.video[0].thread_type = "AUTO"
        deque(video.decode(video=0), maxlen=0)


def uncached(files):
    with no_cached_footage():
        load_scene(files, labels=False)


def bare_inference(model, crops):
    """Loading the model, and running it on ready-made batches."""
    network = Network(model, vmtune.Reid().size)
    width, height = network.size
    shape = (3, height, width) if network.channels_first else (height, width, 3)
    batch = np.ones((network.batch or FREE_BATCH, *shape), network.type)

    def infer():
        session = optional("onnxruntime").InferenceSession(model)
        for _ in range(0, crops, len(batch)):
            session.run(None, {session.get_inputs()[0].name: batch})

    return infer


def measured(files, model, repeats):
    files = replace(files, reid=vmtune.Reid(model))
    crops = len(load_scene(files, labels=False).detections)
    infer = (lambda: None) if model == "colour" else bare_inference(model, crops)
    decoding, inference, whole = interleaved(
        repeats, lambda: decode(files.footage), infer, lambda: uncached(files)
    )
    with patch("av.open", wraps=av.open) as opened:
        (again,) = interleaved(1, lambda: load_scene(files, labels=False))
    return files.name, decoding, inference, whole, whole / (decoding + inference), again, opened.call_count


def show(paths, model, repeats=3):
    rows = [measured(files, model, repeats) for files in find_scenes(paths) if files.footage]
    show_table(
        (Path(model).name, "decoding s", "inference s", "pass s", "ratio", "again s", "videos opened"), rows
    )


def run(scenes):
    """Colours on every video, and a ResNet-18, which is downloaded, on a short one."""
    show([scenes.real], "colour")
    weights = optional("huggingface_hub").hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    with tempfile.TemporaryDirectory() as folder:
        model = resnet18(Path(folder, "resnet18.onnx"), weights)
        show([scenes.real / "TUD-Stadtmitte-FRCNN"], str(model), repeats=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--reid", default="colour")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    show(given.scenes, given.reid, given.repeats)
