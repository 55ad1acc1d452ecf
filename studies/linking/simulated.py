"""Made-up scenes with kinds of motion, and of detector, that the real ones lack."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from vmtune.arrays import NONE, Floats, Ints
from vmtune.kernels.neighbours import Contacts
from vmtune.scene import Detections, Labels, Scene, Tracks, number_ids

SIZE = (1920, 1080)
KINDS = ("swarm", "players", "parking", "missiles", "missiles", "traffic", "traffic", "walkers", "walkers")


def simulated_scene(kind: str, random: Generator) -> Scene:
    fps = float(random.choice([2, 5, 10] if kind == "parking" else [1, 5, 10, 15, 25, 30, 60]))
    fps = max(fps, 10.0) if kind in ("swarm", "players", "missiles") else fps
    length = 500 if kind == "parking" else 250
    unit, ratio = _between(random, 15 if kind == "missiles" else 30, 90), _between(random, 0.35, 2.2)
    count = random.integers(1, 9) if kind in ("parking", "missiles") else random.integers(5, 22)
    paths = [
        _path(kind, fps, length, unit, ratio, random, pace) for pace in [_between(random, 0.5, 2)] * count
    ]
    if kind in ("traffic", "walkers"):
        length = min(round(70 * fps), 600)
        paths = _passing(kind == "traffic", fps, length, random)
        count = len(paths)
    frames, boxes = (np.concatenate(column) for column in zip(*paths))
    ids = np.repeat(np.arange(count), [len(path[0]) for path in paths])
    labels = Labels.of(Tracks.from_rows(frames, length, boxes=boxes, **number_ids(ids)))
    found = detected(labels, fps, random, misses_small=kind in ("traffic", "walkers"))
    if random.random() < (1 if kind == "traffic" else 0.4):  # many data sets label only what can be seen
        labels = labels.where(_cover(labels) < random.uniform(0.7, 0.95))
    if kind == "parking":  # something large stands in front for a while
        for _ in range(6):
            first, left = random.integers(length), random.uniform(-500, SIZE[0])
            is_then = (found.frames > first) & (found.frames < first + _between(random, 4, 70) * fps)
            found = found.where(~(is_then & (found.boxes[:, 0] > left) & (found.boxes[:, 0] < left + 700)))
    return Scene(
        name=f"{kind}-simulated",
        fps=fps,
        size=SIZE,
        labels=labels,
        detections=found,
    )


def _between(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _wandering(random: Generator, shape: tuple[int, ...], frames: float) -> Floats:
    """Noise of variance 1 that stays alike for about so many frames."""
    kept = np.exp(-1 / frames)
    return lfilter(
        [np.sqrt(1 - kept**2)],
        [1, -kept],
        random.normal(size=shape),
        axis=0,
        zi=kept * random.normal(size=(1, *shape[1:])),
    )[0]


def _path(
    kind: str, fps: float, length: int, unit: float, ratio: float, random: Generator, pace: float
) -> tuple[Ints, Floats]:
    unit *= _between(random, 0.7, 1.4)
    seconds, speed = {
        "swarm": (0.5, 3),
        "players": (1.5, 2),
        "traffic": (1, 1),
        "walkers": (1, 1),
        "parking": (30, 0.6),
        "missiles": (20, 30),
    }[kind]
    velocity = (
        _wandering(random, (length, 2), seconds * fps)
        * min(speed * pace / fps, 2.0 if kind == "missiles" else 0.7)
        * unit
    )
    if kind == "parking":
        velocity *= (3 * np.sin(np.arange(length) / (20 * fps) + random.uniform(0, 7)) - 2).clip(0)[:, None]
    centres = np.cumsum(velocity, axis=0)
    spread = 0.5 if kind in ("swarm", "players") else 0.8
    centres += (0.5 + spread * (random.random(2) - 0.5)) * SIZE - centres[random.integers(length)]
    sway = {"swarm": 0.25, "players": 0.12}.get(kind, 0.02) * _wandering(random, (length, 2), 0.6 * fps)
    sizes = unit * np.exp(sway) * [np.sqrt(ratio), 1 / np.sqrt(ratio)]
    if kind == "swarm":  # the walls of a tank turn it back
        centres = np.abs((centres + SIZE) % np.multiply(2, SIZE) - SIZE)
    frames = np.flatnonzero(((centres > 0) & (centres < SIZE)).all(axis=1))
    return frames, np.hstack([centres - sizes / 2, sizes])[frames]


def _passing(is_traffic: bool, fps: float, length: int, random: Generator) -> list[tuple[Ints, Floats]]:
    """Vehicles in lanes, or people anywhere, on the ground in front of a raised camera. Lengths are metres."""
    raised, focal, horizon = _between(random, 4 if is_traffic else 1.6, 9), 1400, random.uniform(-300, 300)
    nearest, roads = focal * raised / (SIZE[1] - horizon), random.uniform(0, np.pi, 2)
    farthest, depth = nearest * random.uniform(3, 9), nearest * random.uniform(1.4, 2.2)
    paths, speed = [], _between(random, 5, 16)
    for _ in range(round(_between(random, 0.3, 1.5 if is_traffic else 2) * (length / fps + 10))):
        is_back, middle = random.integers(2), random.integers(length)
        heading = (
            random.choice(roads, p=(0.75, 0.25))
            + np.pi * is_back
            + random.normal(0, 0.01 if is_traffic else 0.3)
        )
        headings = heading + (0.02 if is_traffic else 0.25) * _wandering(random, (length,), 4 * fps)
        if is_traffic and random.random() < 0.3:  # it turns off
            headings += random.choice([-1.5, 1.5]) * ((np.arange(length) - middle) / (3 * fps) + 0.5).clip(
                0, 1
            )
        pace = (1 + random.choice([0.1, 0.7], p=(0.7, 0.3)) * _wandering(random, (length,), 5 * fps)).clip(0)
        pace *= (speed * _between(random, 0.8, 1.25) if is_traffic else _between(random, 0.9, 1.6)) / fps
        ground = np.cumsum(pace[:, None] * np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)
        side = random.choice([2, 5]) if is_traffic else random.normal(0, 0.25 * depth)
        ground += [side * np.sin(heading), depth - side * np.cos(heading)] - ground[middle]
        height = _between(random, 1.4, 2.2) if is_traffic else random.normal(1.7, 0.09)
        width = height * (1.2 + 1.5 * abs(np.cos(headings)) if is_traffic else _between(random, 0.33, 0.45))
        scale = focal / ground[:, 1:].clip(1)
        boxes = np.column_stack(np.broadcast_arrays(ground[:, 0] - width / 2, raised - height, width, height))
        boxes = boxes * scale + [SIZE[0] / 2, horizon, 0, 0]
        low, high = boxes[:, :2].clip(0, SIZE), (boxes[:, :2] + boxes[:, 2:]).clip(0, SIZE)
        frames = np.flatnonzero(
            ((high - low).prod(axis=1) > 0.4 * boxes[:, 2:].prod(axis=1)) & (ground[:, 1] < farthest)
        )
        paths.append((frames, np.hstack([low, high - low])[frames]))
    return paths


def _cover(labels: Tracks) -> Floats:
    """The share of each box that the largest nearer one hides."""
    contacts = Contacts.between(labels.start, labels.boxes, labels.start, labels.boxes)
    feet, cover = labels.boxes[:, 1] + labels.boxes[:, 3], np.zeros(len(labels))
    np.maximum.at(cover, contacts.a, contacts.a_covered * (feet[contacts.b] > feet[contacts.a]))
    return cover


def detected(labels: Tracks, fps: float, random: Generator, *, misses_small: bool = False) -> Detections:
    """A detector that jitters, and misses objects at random, for a while, and behind others."""
    cover = _cover(labels)
    by_object = np.argsort(labels.identity, kind="stable")
    jitter, fading = np.empty((len(labels), 4)), np.empty(len(labels))
    jitter[by_object] = _wandering(random, jitter.shape, _between(random, 0.3, 3))
    fading[by_object] = _wandering(random, fading.shape, _between(random, 0.1, 1) * fps)
    odds = random.uniform(1, 6) + random.uniform(1, 2.5) * fading - random.uniform(4, 9) * cover**2
    if misses_small and len(labels):
        size = np.log(labels.boxes[:, 2:]).mean(axis=1)
        odds -= random.uniform(0, 5) * np.exp((size.min() - size) / random.uniform(0.15, 0.5))
    scores = 1 / (1 + np.exp(-odds - random.normal(0, 0.6, len(odds))))
    jitter *= _between(random, 0.01, 0.06) * (1.8 - scores[:, None])
    sizes = labels.boxes[:, 2:] * np.exp(1.5 * jitter[:, 2:])
    corners = labels.boxes[:, :2] + labels.boxes[:, 2:] * (0.5 + jitter[:, :2]) - sizes / 2
    found = Detections(
        start=labels.start, boxes=np.hstack([corners, sizes]), scores=scores * random.uniform(0.7, 1)
    )
    return found.where(scores > random.uniform(0.1, 0.6))


def with_embeddings(scene: Scene, truth: Ints, random: Generator) -> Scene:
    """A Re-ID model of any strength, down to one that tells nothing apart."""
    found, dimensions = scene.detections, 24
    own = np.where(truth == NONE, truth.max() + 1 + np.arange(len(truth)) % 50, truth)
    vectors = _between(random, 0.2, 3) * random.normal(size=(own.max() + 1, dimensions))[own]
    vectors[np.argsort(own, kind="stable")] += _wandering(
        random, vectors.shape, _between(random, 0.5, 4) * scene.fps
    )
    vectors += _between(random, 0.3, 1) * random.normal(size=vectors.shape)
    contacts = Contacts.between(found.start, found.boxes, found.start, found.boxes)
    mixed = np.zeros_like(vectors) + random.normal(size=dimensions)
    np.add.at(mixed, contacts.a, vectors[contacts.b] * contacts.a_covered[:, None] ** 2)
    mixed /= np.linalg.norm(mixed, axis=1, keepdims=True)
    return replace(scene, detections=replace(found, embeddings=mixed.astype(np.float32)))


def with_turns(labels: Labels, fps: float, random: Generator) -> Labels:
    """Some objects that meet turn back, each onto the other's path. Only their appearance tells."""
    contacts, identity = (
        Contacts.between(labels.start, labels.boxes, labels.start, labels.boxes),
        labels.identity.copy(),
    )
    meetings, busy_until = (
        np.flatnonzero((contacts.iou > 0.55) & (contacts.a < contacts.b)),
        np.zeros(len(labels.ids)),
    )
    for a, b in zip(contacts.a[meetings], contacts.b[meetings]):
        pair, frame = identity[[a, b]], labels.frames[a]
        if frame >= busy_until[pair].max():
            busy_until[pair] = frame + 2 * fps
            if random.random() < 0.3:
                later = identity[labels.start[frame + 1] :]
                is_first, is_second = later == pair[0], later == pair[1]
                later[is_first], later[is_second] = pair[1], pair[0]
    return replace(labels, identity=identity)
