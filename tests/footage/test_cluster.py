import shutil
from dataclasses import replace

import vmtune
from vmtune.loading import find_scenes
from vmtune.search import remote_footage

OPTIONS = {"tracker": "deepsort", "trials": 6, "split": "none"}


def test_a_cluster_reads_the_footage_that_it_can(
    cluster, filmed, footage_cache, decoded, caplog, monkeypatch
):
    [whole] = find_scenes([filmed])
    scenes = [whole, replace(whole, name="late", start=7)]
    here = vmtune.tune(scenes, **OPTIONS)

    shutil.rmtree(footage_cache)
    decoded.clear()
    assert vmtune.tune(scenes, scheduler=cluster[0], **OPTIONS) == here
    assert len(decoded) == 1  # for the image's size
    assert "cannot read" not in caplog.text

    shutil.rmtree(footage_cache)
    monkeypatch.setattr(remote_footage, "content_hash", lambda path: "that of another video")
    assert vmtune.tune(scenes, scheduler=cluster[0], **OPTIONS) == here
    assert len(decoded) > 120
    assert "cannot read" in caplog.text
