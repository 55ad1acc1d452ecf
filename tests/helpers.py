from pathlib import Path

import numpy as np

SHARED = Path(__file__).parents[2] / "shared"


def write_scene(scene, folder):
    detections, labels = scene.detections, scene.labels
    (folder / "det").mkdir(parents=True)
    width, height = scene.size
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nframeRate={scene.fps}\nseqLength={scene.length}\nimWidth={width}\nimHeight={height}\n"
    )
    rows = np.column_stack(
        [detections.frames + 1, -np.ones(len(detections)), detections.boxes, detections.scores]
    )
    np.savetxt(folder / "det/det.txt", rows, fmt="%.10g", delimiter=",")
    if detections.embeddings is not None:
        np.save(folder / "det/embeddings.npy", detections.embeddings)
    if labels is not None:
        (folder / "gt").mkdir()
        rows = np.column_stack(
            [labels.frames + 1, labels.ids[labels.identity], labels.boxes, np.ones((len(labels), 3))]
        )
        np.savetxt(folder / "gt/gt.txt", rows, fmt="%.10g", delimiter=",")
    return folder


def frames_of(scene):
    """Each frame's boxes, scores and embeddings."""
    detections = scene.detections
    for rows in map(detections.rows_of, range(scene.length)):
        embeddings = None if detections.embeddings is None else detections.embeddings[rows]
        yield detections.boxes[rows], detections.scores[rows], embeddings
