"""TrackEval, reading the same files as vmtune."""

import shutil

import numpy as np
import trackeval

QUIET = {"PRINT_CONFIG": False}
METRICS = [
    trackeval.metrics.HOTA(),
    trackeval.metrics.CLEAR(dict(QUIET)),
    trackeval.metrics.Identity(dict(QUIET)),
]
PLAIN_NUMBERS = {"FP_per_frame"}
VACE = trackeval.metrics.VACE()


def vace_figures(result):
    return {"SFDA": 100 * result["SFDA"], "ATA": 100 * result["ATA"], "STDA": result["STDA"]}


def trackeval_data(scratch, labels, tracks, length, benchmark):
    (scratch / "gt/clip/gt").mkdir(parents=True, exist_ok=True)
    (scratch / "trackers/own/data").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(labels, scratch / "gt/clip/gt/gt.txt")
    shutil.copyfile(tracks, scratch / "trackers/own/data/clip.txt")
    folders = {"GT_FOLDER": str(scratch / "gt"), "TRACKERS_FOLDER": str(scratch / "trackers")}
    dataset = trackeval.datasets.MotChallenge2DBox(
        QUIET | folders | {"BENCHMARK": benchmark, "SKIP_SPLIT_FOL": True, "SEQ_INFO": {"clip": length}}
    )
    return dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("own", "clip"), "pedestrian")


def trackeval_results(*sequence):
    """For each metric, its result on one sequence."""
    data = trackeval_data(*sequence)
    return [metric.eval_sequence(data) for metric in METRICS]


def combined(sequences):
    return [
        metric.combine_sequences(dict(enumerate(results)))
        for metric, results in zip(METRICS, zip(*sequences))
    ]


def as_figures(results):
    """Under vmtune's conventions: means over alpha, and shares in percent."""
    figures = {}
    for metric, result in zip(METRICS, results):
        for name in metric.fields:
            is_share = name in metric.float_fields + metric.float_array_fields and name not in PLAIN_NUMBERS
            figures[name] = float(np.mean(result[name])) * (100 if is_share else 1)
    return figures
