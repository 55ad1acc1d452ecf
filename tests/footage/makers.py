"""Small real videos and ONNX graphs."""

from fractions import Fraction

import av
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

IMAGENET = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def write_video(path, images, *, rotation=0, **options):
    with av.open(str(path), "w", options=options) as video:
        stream = video.add_stream("h264", 10, options={"preset": "ultrafast", "crf": "12"})
        stream.cctx.height, stream.cctx.width = images[0].shape[:2]
        if rotation:
            stream.set_display_rotation(rotation)
        for image in images:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")))
        video.mux(stream.encode())
    return path


def numbered_frame(number, size=(96, 64)):
    """Eight stripes that spell the number in binary."""
    bits = 255 * (number >> np.arange(8) & 1).astype(np.uint8)
    return np.tile(bits.repeat(size[0] // 8)[:, None], (size[1], 1, 3))


def number_of(image):
    width = image.shape[1]
    return int((image[8, width // 16 :: width // 8, 1] > 128) @ (1 << np.arange(8)))


def camera_file(
    path,
    numbers=range(30),
    *,
    codec="h264",
    fps=10,
    times=None,
    skip=0,
    size=(96, 64),
    aspect=1,
    x265="",
    **muxing,
):
    """Numbered frames with B-frames and a key frame in every ten. The first `skip` packets are lost."""
    options = {
        "hevc": {"x265-params": f"log-level=none:keyint=10:scenecut=0:repeat-headers=1:pools=none{x265}"},
        "h264": {"g": "10", "sc_threshold": "0", "b_strategy": "0"},
    }.get(codec, {"g": "10"})
    with av.open(str(path), "w", muxing.pop("format", None), options=muxing) as video:
        stream, packets = video.add_stream(codec, fps, options=options), []
        stream.cctx.width, stream.cctx.height = size
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.cctx.sample_aspect_ratio = Fraction(aspect)
        tick = 1 / Fraction(fps) if times is None or path.suffix == ".avi" else Fraction(1, 90000)
        stream.cctx.time_base = tick
        for place, number in enumerate(numbers):
            frame = av.VideoFrame.from_ndarray(numbered_frame(number, size), "rgb24")
            frame.time_base, frame.pts = tick, place if times is None else round(times[place] / tick)
            packets += stream.encode(frame)
        video.mux([*packets, *stream.encode()][skip:])
    return path


def joined(path, *segments):
    path.write_bytes(b"".join(segment.read_bytes() for segment in segments))
    return path


def save_graph(path, nodes, shape, outputs, weights=None, kind=TensorProto.FLOAT, **metadata):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", kind, shape)],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in (weights or {}).items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


def pooling_reid(path, shape=("n", 3, 32, 16), kind=TensorProto.FLOAT):
    """Mean colours of 8x8 patches."""
    nodes = [
        helper.make_node("Cast", ["x"], ["float"], to=TensorProto.FLOAT),
        helper.make_node(
            "Transpose", ["float"], ["planes"], perm=[0, 1, 2, 3] if shape[1] == 3 else [0, 3, 1, 2]
        ),
        helper.make_node("AveragePool", ["planes"], ["pooled"], kernel_shape=[8, 8], strides=[8, 8]),
        helper.make_node("Flatten", ["pooled"], ["y"]),
    ]
    return save_graph(path, nodes, shape, ["y"], kind=kind)


def resnet18(path, weights_file):
    """The trained ImageNet network without its classifier."""
    from safetensors.numpy import load_file

    weights, nodes = load_file(weights_file), []

    def node(kind, *inputs, **attributes):
        nodes.append(helper.make_node(kind, inputs, [f"t{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolved(x, conv, norm, stride=1):
        x = node(
            "Conv",
            x,
            f"{conv}.weight",
            strides=[stride] * 2,
            pads=[weights[f"{conv}.weight"].shape[2] // 2] * 4,
        )
        return node(
            "BatchNormalization",
            x,
            *(f"{norm}.{p}" for p in ("weight", "bias", "running_mean", "running_var")),
        )

    x = node("Relu", convolved("x", "conv1", "bn1", 2))
    x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in (f"layer{layer}.{place}" for layer in range(1, 5) for place in range(2)):
        shrinks = f"{block}.downsample.0.weight" in weights
        y = node("Relu", convolved(x, f"{block}.conv1", f"{block}.bn1", 1 + shrinks))
        skip = convolved(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else x
        x = node("Relu", node("Add", convolved(y, f"{block}.conv2", f"{block}.bn2"), skip))
    output = node("Flatten", node("GlobalAveragePool", x))
    used = {name: weights[name] for one in nodes for name in one.input if name in weights}
    return save_graph(path, nodes, ("n", 3, 128, 64), [output], used)


def red_detector(path, tables, score_column, *, channel=0, full=1.0, shape=(1, 3, 64, 64), **metadata):
    """Gives fixed tables, with the first one's scores times the input's strongest red."""
    scored = np.zeros_like(tables[0])
    scored[score_column] = tables[0][score_column]
    weights = {
        "channel": np.array([channel]),
        "scored": scored / np.float32(full),
        "rest": tables[0] - scored,
    }
    nodes = [
        helper.make_node("Gather", ["x", "channel"], ["red"], axis=1),
        helper.make_node("ReduceMax", ["red"], ["most"], keepdims=0),
        helper.make_node("Mul", ["most", "scored"], ["scores"]),
        helper.make_node("Add", ["scores", "rest"], ["y0"]),
    ]
    for place, table in enumerate(tables[1:], 1):
        weights[f"table{place}"] = table
        nodes.append(helper.make_node("Identity", [f"table{place}"], [f"y{place}"]))
    return save_graph(path, nodes, shape, [f"y{at}" for at in range(len(tables))], weights, **metadata)


def detr(path, outputs, *, mask=False):
    """Gives these named outputs, and takes what Hugging Face's exports take, with every side free."""
    nodes = [helper.make_node("Identity", [f"fixed {name}"], [name]) for name in outputs]
    weights = {f"fixed {name}": np.array([value], "f") for name, value in outputs.items()}
    model = onnx.load(save_graph(path, nodes, ("batch", "channels", "height", "width"), outputs, weights))
    model.graph.input[0].name = "pixel_values"
    if mask:
        model.graph.input.append(
            helper.make_tensor_value_info("pixel_mask", TensorProto.INT64, ("batch", 64, 64))
        )
    onnx.save(model, path)
    return path
