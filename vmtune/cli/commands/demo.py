"""`vmtune demo`"""

import sys
from dataclasses import replace
from pathlib import Path

import vmtune
from vmtune.cli.display import progress_bar, say
from vmtune.cli.options import Force
from vmtune.cli.runs import new_run_folder, show_report, show_tuning


def command(*, out: Path | None = None, force: Force = False) -> None:
    """Simulate a clip, tune it without labels, and show the true gain on a second clip.

    Args:
        out: The folder for the run. Default: a new one under runs/.
    """
    from vmtune.linking.warming import compiling_meanwhile
    from vmtune.report.wording import command_line

    out = out or new_run_folder("demo")
    scene, later, clip = _simulated(seed=0), _simulated(seed=1), out / "simulated"
    with compiling_meanwhile():
        if not (clip / "seqinfo.ini").exists():
            _film(scene, clip, force=force)
        say(f"These data are simulated: {scene.length / scene.fps:.0f} s of people crossing a square.")
        say(f"The video and the boxes are in {clip}; appearance comes from the video's colours.")
        filmed = vmtune.load_scene(clip)
        before = vmtune.evaluate(later, vmtune.track(later, "bytetrack"))["IDF1"]
    with progress_bar("tuning without labels") as progress:
        result = vmtune.tune(clip, out=out, force=force, progress=progress)
    show_tuning(result)
    after = vmtune.evaluate(later, result.best.track(later))["IDF1"]
    say(f"True IDF1 on a second clip, which the tuning never saw: {before:.1f} before, {after:.1f} after.")
    vmtune.write_report(out, scenes=replace(filmed, labels=scene.labels))
    say(f"The run is in {out}")
    show_report(out)
    say("A few answers by eye would mend the offline tracks, and narrow the estimate. To review this clip:")
    say(command_line([sys.argv[0] if Path(sys.argv[0]).name == "vmtune" else "vmtune", "review", clip]))


def _simulated(seed: int) -> vmtune.Scene:
    scene = vmtune.simulate(seed=seed)
    return replace(scene, detections=replace(scene.detections, embeddings=None))


def _film(scene: vmtune.Scene, folder: Path, *, force: bool) -> None:
    from vmtune.formats.writing import write_scene
    from vmtune.outputs import claim
    from vmtune.simulation.rendering import render

    with claim(folder / "video.mp4", "video", force=force).writing() as partial:
        render(scene, partial)
    write_scene(replace(scene, labels=None), folder, force=force)
