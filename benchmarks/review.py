"""How soon the next question is ready, on a ten-minute clip."""

from dataclasses import replace
from time import perf_counter

import numpy as np

import vmtune
from benchmarks.scenes import Scenes
from studies.answers.person import Person
from vmtune.answering.prior import Prior
from vmtune.cli.display import show_table
from vmtune.review.server import make_app
from vmtune.review.sitting import Camera, Sitting

ANSWERS = 100


def run(scenes: Scenes) -> None:
    """Each time runs from an answer's request to its reply, with the file saved and nothing worked out ahead."""
    rows = []
    for people in (9, 40):
        scene = vmtune.simulate(seconds=600, people=people)
        Prior.of(scene.clip(0, 50))  # loads the kernels
        started = perf_counter()
        # Counts are asked only where there is footage. This one is never opened.
        prior, person = (
            Prior.of(replace(scene, footage=scenes.scratch)),
            Person(scene.labels, np.random.default_rng(0)),
        )
        sitting = Sitting([Camera(prior, scenes.scratch / f"answers-{people}.csv", vmtune.track(scene))])
        client, asked, seconds = make_app(sitting, "token").test_client(), sitting.current()[1], []
        opening = perf_counter() - started
        for turn in range(ANSWERS):
            reply, started = {"turn": turn, "value": person.answer(asked.question).value}, perf_counter()
            client.post("/token/answer", json=reply)
            seconds.append(perf_counter() - started)
            asked = sitting.current()[1]
        rows.append((people, len(scene.detections), opening, np.median(seconds), max(seconds)))
    show_table(("people", "boxes", "seconds to open", "to the next question", "at most"), rows)
