"""For each scene, weights that never saw its video, or its domain. A folder keeps them from study to study."""

from functools import partial
from pathlib import Path

from studies.linking.fitting import HINDSIGHT, ONLINE, fit
from studies.linking.scenes import domain_of, may_be_fitted_on
from studies.pool import quiet_pool
from studies.variants import video_of
from vmtune.linking.network import Networks
from vmtune.scene import Scene

FOLDS = 2


def parts_of(scenes: list[Scene], by: str) -> list[str]:
    videos = sorted({video_of(scene.name) for scene in scenes})
    return [
        domain_of(scene) if by == "domain" else f"videos-{videos.index(video_of(scene.name)) % FOLDS}"
        for scene in scenes
    ]


def held_out_networks(scenes: list[Scene], by: str, folder: Path, seed: int = 0) -> list[Networks]:
    """`by` is `video` or `domain`. Without a domain, only the online networks are fitted."""
    parts, folder = parts_of(scenes, by), folder / f"seed-{seed}"
    paths = {part: folder / f"without-{part}.npz" for part in parts}
    missing = [part for part, path in paths.items() if not path.exists()]
    seen = [[s for s, own in zip(scenes, parts) if own != part and may_be_fitted_on(s)] for part in missing]
    folder.mkdir(parents=True, exist_ok=True)
    with quiet_pool(2) as pool:  # each fit takes up to 13 GB
        stages = (ONLINE,) if by == "domain" else (ONLINE, HINDSIGHT)
        for part, networks in zip(missing, pool.map(partial(fit, stages=stages, seed=seed), seen)):
            networks.save(paths[part])
    loaded = {part: Networks.load(path) for part, path in paths.items()}
    return [loaded[part] for part in parts]
