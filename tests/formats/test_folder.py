import numpy as np

import vmtune


def test_embeddings_follow_their_rows_when_frames_are_out_of_order(folder, scene):
    lines = np.array((folder / "det/det.txt").read_text().splitlines())
    order = np.argsort(-scene.detections.frames, kind="stable")
    (folder / "det/det.txt").write_text("\n".join(lines[order]))
    np.save(folder / "det/embeddings.npy", 3 * scene.detections.embeddings[order])
    detections = vmtune.load_scene(folder).detections
    np.testing.assert_array_equal(detections.boxes, scene.detections.boxes)
    np.testing.assert_allclose(detections.embeddings, scene.detections.embeddings, atol=1e-6)


def test_written_tracks_read_back_exactly(scene, tmp_path):
    tracks = vmtune.track(scene, "sort")
    vmtune.write_tracks(tracks, tmp_path / "tracks.txt")
    again = vmtune.read_tracks(tmp_path / "tracks.txt", scene.length)
    for column in ("start", "boxes", "identity", "ids"):
        np.testing.assert_array_equal(getattr(again, column), getattr(tracks, column))
