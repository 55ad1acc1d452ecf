"""`vmtune demo`"""

from dataclasses import replace
from pathlib import Path

import vmtune
from vmtune.cli.display import progress_bar, say
from vmtune.cli.runs import new_run_folder, show_report, show_tuning


def command(*, out: Path | None = None) -> None:
    """Simulate a clip, tune it without labels, and show the true gain.

    Args:
        out: The folder for the run. Default: a new one under runs/.
    """
    from vmtune.formats.writing import write_scene
    from vmtune.simulation.rendering import render
    from vmtune.tuning.measures import find_measure

    out = out or new_run_folder("demo")
    scene, clip = vmtune.simulate(), out / "simulated"
    if not (clip / "seqinfo.ini").exists():
        clip.mkdir(parents=True, exist_ok=True)
        render(scene, clip / "video.mp4")
        write_scene(replace(scene, labels=None, detections=replace(scene.detections, embeddings=None)), clip)
    say(f"These data are simulated: {scene.length / scene.fps:.0f} s of people crossing a square.")
    say(f"The video and the boxes are in {clip}; appearance comes from the video's colours.")
    with progress_bar("tuning without labels") as progress:
        result = vmtune.tune(
            clip, tracker="deepsort", objective="est-idf1", split="none", out=out, progress=progress
        )
    show_tuning(result)
    truth = find_measure("idf1")
    judge = truth.judge(scene)
    before, after = (
        truth.value(judge(vmtune.track(clip, own))) for own in (result.baseline.tracker, result.best)
    )
    say(f"True IDF1, from labels that the tuning never saw: {before:.1f} before, {after:.1f} after.")
    vmtune.write_report(out, scenes=replace(vmtune.load_scene(clip), labels=scene.labels))
    say(f"The run is in {out}")
    show_report(out)
