"""Small real videos and ONNX graphs."""

import av
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

IMAGENET = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def write_video(path, images, *, rotation=0, **options):
    with av.open(str(path), "w", options=options) as video:
        stream = video.add_stream("h264", 10, options={"preset": "ultrafast", "crf": "12"})
        stream.height, stream.width = images[0].shape[:2]
        if rotation:
            stream.set_display_rotation(rotation)
        for image in images:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")))
        video.mux(stream.encode())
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


def red_detector(path, tables, score_column, *, channel=0, full=1.0, **metadata):
    """Gives fixed tables, with the first one's scores times the input's strongest red. Its input is 64x64."""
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
    return save_graph(
        path, nodes, (1, 3, 64, 64), [f"y{at}" for at in range(len(tables))], weights, **metadata
    )
