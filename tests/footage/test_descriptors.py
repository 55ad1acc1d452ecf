import numpy as np
import pytest
from scipy.ndimage import affine_transform, gaussian_filter

from vmtune.footage import colour
from vmtune.footage.camera import CameraEstimator
from vmtune.footage.pixels import yuv_at

NO_BOXES = np.empty((0, 4))


def grey(values):
    return np.repeat(values.clip(0, 255).astype(np.uint8)[..., None], 3, axis=2)


def motion_between(before, after):
    camera = CameraEstimator(before.shape[::-1])
    return camera.between(camera.view(grey(before)), camera.view(grey(after)), NO_BOXES)


def texture(seed, shape):
    return 128 + 250 * gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2)


@pytest.mark.parametrize(
    ("seed", "size"), [(0, (640, 360)), (1, (320, 240)), (2, (1280, 720)), (3, (360, 640))]
)
def test_camera_motion_matches_a_known_warp_despite_a_moving_object(seed, size):
    random, image = np.random.default_rng(seed), texture(seed, size[::-1])
    turn = random.uniform(0.99, 1.01) * np.exp(1j * random.uniform(-0.01, 0.01))
    true = np.column_stack([[[turn.real, -turn.imag], [turn.imag, turn.real]], random.uniform(-6, 6, 2)])
    back = np.linalg.inv(np.vstack([true, [0, 0, 1]]))[[1, 0, 2]][:, [1, 0, 2]]
    warped = affine_transform(image, back, order=1, mode="reflect")
    warped[20:120, 20:120] = image[10:110, 30:130]
    found = motion_between(image, warped)
    corners = np.array([[0, 0, 1], [*size, 1], [0, size[1], 1]]).T
    assert np.abs((found - true) @ corners).max() < 1


@pytest.mark.parametrize("case", ["noise", "cut", "blank"])
def test_noise_a_cut_or_a_blank_image_is_no_motion(case):
    image = texture(0, (360, 640))
    after = {
        "noise": image + np.random.default_rng(1).normal(0, 5, image.shape),
        "cut": texture(1, image.shape),
        "blank": 0 * image,
    }
    assert np.array_equal(motion_between(image, after[case]), np.eye(2, 3))


def test_colour_counts_match_plain_numpy():
    image = np.random.default_rng(0).integers(0, 256, (61, 83, 3), np.uint8)
    luma = image @ [0.114, 0.587, 0.299]  # BT.601, from blue, green and red
    exact = (
        16 + luma * 219 / 255,
        *(128 + (image[..., k] - luma) * 224 / 255 / span for k, span in ((0, 1.772), (2, 1.402))),
    )
    planes = np.moveaxis([[yuv_at(image, y, x) for x in range(83)] for y in range(61)], 2, 0)
    assert np.abs(planes - exact).max() < 0.51
    boxes = np.array([[10, 5, 20.5, 40], [-8, 40, 20, 50], [200, 0, 9, 9], [5, 5, 0.1, 0.1]])
    counts = np.zeros((len(boxes), 2, colour.STRIPES, colour.BINS), np.float32)
    colour.count_colours(image, boxes, counts)

    def soft(places, bins):
        return np.maximum(0, 1 - np.abs(places[..., None] - np.arange(bins)))

    for (left, top, width, height), found in zip(boxes, counts):
        x, y = np.meshgrid(left + width * colour.COLUMNS, top + height * colour.ROWS)
        weights = ((x >= 0) & (x < 83) & (y >= 0) & (y < 61)) * colour.COLUMN_WEIGHTS
        x, y = x.clip(0, 82).astype(int), y.clip(0, 60).astype(int)
        u, v = (soft(colour.HUE_OF[plane[y, x]], colour.HUES) for plane in planes[1:])
        hues = (u[..., None] * v[..., None, :]).reshape(*x.shape, -1)
        levels = colour.LEVEL_OF[planes[0][y, x]]
        coarse = [levels / (colour.LEVELS - 1), *(one @ np.linspace(0, 1, colour.HUES) for one in (u, v))]
        joint = np.einsum(
            "rci,rcj,rck->rcijk", *(soft(one * (colour.COARSE - 1), colour.COARSE) for one in coarse)
        )
        bins = np.dstack([soft(levels, colour.LEVELS), hues, joint.reshape(*x.shape, -1)])
        inside = (colour.COLUMNS > 0) & (colour.COLUMNS < 1)
        expected = np.einsum(
            "pc,rs,rc,rcb->psb", [inside, ~inside], soft(colour.STRIPE_OF, colour.STRIPES), weights, bins
        )
        assert found == pytest.approx(expected, abs=1e-3)
