"""Finding and running ONNX models."""

import json
import os
import re
from contextlib import suppress
from functools import cache
from glob import escape
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from vmtune.errors import InputError, doubt, notice, unknown
from vmtune.footage.store import content_hash, key_of

HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?<!\.onnx)(?:/(.+\.onnx))?")
CPU = "CPU"
PROVIDERS: dict[str, dict[str, str]] = {
    "CUDA": {},
    "MIGraphX": {},
    "Dml": {},
    "CoreML": {"ModelFormat": "MLProgram"},  # the older format computes in half precision
    CPU: {},
}
"""onnxruntime's execution providers, in order of preference, with their options."""
SUFFIX = "ExecutionProvider"
TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
MASK, MASK_TYPES = "pixel_mask", TYPES | {"tensor(int64)": np.int64, "tensor(bool)": np.bool_}
"""DETR's second input marks the pixels that are not padding."""
CONFIG = "config.json"


def optional(package: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read at import
    try:
        return import_module(package)
    except ModuleNotFoundError:
        raise InputError(f"ONNX models need {package}: pip install 'vmtune[onnx]'") from None


def model_path(model: str) -> Path:
    """Find a model that is named as a file, as `owner/repository` or as `owner/repository/FILE.onnx`."""
    if Path(model).is_file():
        return Path(model)
    named = HUB_ID.fullmatch(model)
    if not named or Path(model.split("/")[0]).exists():
        raise InputError(f"{model}: no such file, nor a Hugging Face id such as owner/repository/model.onnx")
    return _download(named[1], named[2])


def model_digest(model: str) -> str:
    """Hash the model, the file beside it in which a large one keeps its weights, and a detector's config."""
    path, config = model_path(model), detector_config(model)
    parts = (path, *sorted(path.parent.glob(f"{escape(path.name)}?data")))
    return "".join(content_hash(part)[:16] for part in parts) + (key_of(config)[:8] if config else "")


def detector_config(model: str) -> dict[str, Any]:
    """Return the `model_type` and `id2label` in a Hugging Face detector's config.json, or nothing."""
    folder = model_path(model).parent
    path = (folder.parent if folder.name == "onnx" and not (folder / CONFIG).is_file() else folder) / CONFIG
    with suppress(OSError, ValueError, RecursionError):
        config = json.loads(path.read_bytes())
        if isinstance(config, dict) and "ForObjectDetection" in str(config.get("architectures")):
            return {key: config.get(key) for key in ("model_type", "id2label")}
    return {}


@cache
def _download(repository: str, file: str | None) -> Path:
    hub = optional("huggingface_hub")
    if file and isinstance(kept := hub.try_to_load_from_cache(repository, file), str):
        return Path(kept)
    try:
        files = (
            [file] if file else [name for name in hub.list_repo_files(repository) if name.endswith(".onnx")]
        )
        if len(files) == 1:
            path = Path(hub.hf_hub_download(repository, files[0]))
            with suppress(Exception):  # most repositories have none
                hub.hf_hub_download(repository, CONFIG)
            return path
    except Exception as error:  # the hub's errors and its HTTP client's have no common base
        raise InputError(
            f"{repository}: no such file, and Hugging Face does not give it: {_first_line(error)}"
        ) from None
    raise InputError(
        f"{repository} holds {len(files)} ONNX files: name one, as {repository}/{[*files, 'FILE.onnx'][0]}"
    )


class Network:
    """A model that takes a batch of colour images."""

    def __init__(self, model: str, free_size: tuple[int, int]) -> None:
        runtime, path, self.name = optional("onnxruntime"), model_path(model), model
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry(
            "session.intra_op.allow_spinning", "0"
        )  # the decoder needs the cores
        self._wanted = _preferred_provider(runtime)
        providers = [(name + SUFFIX, PROVIDERS.get(name, {})) for name in dict.fromkeys([self._wanted, CPU])]
        try:
            self._session = runtime.InferenceSession(path, options, providers)
        except Exception as error:  # onnxruntime's errors have no common base
            raise InputError(f"{model}: not an ONNX model that can be loaded: {_first_line(error)}") from None
        self._mask = next((one for one in self._session.get_inputs() if one.name == MASK), None)
        inputs = [one for one in self._session.get_inputs() if one.name != MASK]
        shape = [side for one in inputs for side in _fixed_sides(one)]
        if len(shape) == 4 and shape[1] is None and shape[3] != 3 and inputs[0].name == "pixel_values":
            shape[1] = 3  # Hugging Face leaves even the number of channels free
        if (
            len(inputs) != 1
            or len(shape) != 4
            or 3 not in (shape[1], shape[3])
            or inputs[0].type not in TYPES
        ):
            takes = " and ".join(f"{one.type} {one.shape}" for one in inputs)
            raise InputError(f"{model}: it takes {takes}, not one batch of colour images")
        self._input, self.type, self.batch = inputs[0].name, TYPES[inputs[0].type], shape[0]
        self.output_names: list[str] = [one.name for one in self._session.get_outputs()]
        self.channels_first = shape[1] == 3
        height, width = shape[2:] if self.channels_first else shape[1:3]
        self.size = (width or free_size[0], height or free_size[1])
        self.is_size_free = not (width or height)
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    @property
    def provider(self) -> str:
        """The execution provider in use. onnxruntime falls back to the CPU where another cannot start."""
        return self._session.get_providers()[0].removesuffix(SUFFIX)

    def announce(self) -> None:
        """Say which execution provider runs the model."""
        running = f"{Path(self.name).name} runs on onnxruntime's {self.provider} provider"
        if self.provider == self._wanted:
            notice(running)
        else:
            doubt(f"{running}, since {self._wanted} did not start: check its drivers and libraries")

    def stated(self, key: str) -> Any:
        """Parse a value of the model's metadata, or return None."""
        with suppress(yaml.YAMLError, KeyError):
            return yaml.safe_load(self.metadata[key])
        return None

    def run(self, images: Any, scale: Any, offset: Any) -> list[Any]:
        """Each channel of the 8-bit images is scaled and offset, unless the model takes 8 bits."""
        batch = np.zeros((self.batch or len(images), *images.shape[1:]), np.uint8)
        batch[: len(images)] = images
        values = batch.transpose(0, 3, 1, 2) if self.channels_first else batch
        if self.type is not np.uint8:
            each = (-1, 1, 1) if self.channels_first else (-1,)
            values = values.astype(np.float32, order="C")
            values *= np.reshape(scale, each).astype(np.float32)
            values += np.reshape(offset, each).astype(np.float32)
        feed: dict[str, Any] = {self._input: np.ascontiguousarray(values, self.type)}
        if self._mask:
            sides = [fixed or own for fixed, own in zip(_fixed_sides(self._mask), batch.shape)]
            feed[MASK] = np.ones(sides, MASK_TYPES.get(self._mask.type))
        try:
            outputs = self._session.run(None, feed)
        except Exception as error:
            raise InputError(f"{self.name}: the model fails: {_first_line(error)}") from None
        outputs = [np.asarray(output, np.float32) for output in outputs]
        if not all(np.isfinite(output).all() for output in outputs):
            raise InputError(f"{self.name}: the model gives NaN or infinite values")
        return outputs


def _fixed_sides(tensor: Any) -> list[int | None]:
    return [side if isinstance(side, int) and side > 0 else None for side in tensor.shape]


def _preferred_provider(runtime: Any) -> str:
    available = [name.removesuffix(SUFFIX) for name in runtime.get_available_providers()]
    if not (named := os.environ.get("VMTUNE_PROVIDER")):
        return next(name for name in PROVIDERS if name in available)
    for name in available:
        if named.lower() in (name.lower(), (name + SUFFIX).lower()):
            return name
    raise unknown("VMTUNE_PROVIDER", named, available)


def _first_line(error: Exception) -> str:
    return [*str(error).strip().splitlines(), type(error).__name__][0]
