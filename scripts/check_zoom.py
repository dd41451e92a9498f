"""Measures whether per-frame zoom swims or changes sharpness in playback, beside the same sheet without zoom.

    /usr/bin/python3 scripts/check_zoom.py [PROGRAM [BAKE OPTIONS]]

The options must state a grid and a cell. The truth is a bake of twice the frames in fixed cells of twice the size. Each
frame's opacity, and that halfway to the next, is compared with it. Needs Debian's python3-openimageio and python3-numpy.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from check_motion import Frames, bilinear
from checking import BAKE, Pixels, read, sixway

# Zoom may swim this many texels of the fixed sheet more than that sheet does.
SWIM_LIMIT = 0.25
# The most that sharpness may change from one frame to the next, as a share of the truth's.
SHARPNESS_STEP_LIMIT = 0.1
# The last cells fade over a fixed number of frames, so there the truth differs.
FADING_FRAMES = 7


def card_of(frames: Frames, frame: int) -> Pixels:
    """Size and offset, in metres right and down."""
    cards = frames.manifest["cards"]
    card = cards[frame % len(cards)]
    return np.array([card["size"], np.multiply(card["offset"], [1, -1])], np.float32)


def played(frames: Frames, frame: int, share: float, moves: bool, points: Pixels) -> Pixels:
    """Opacity at points that are in metres from the pivot."""
    between = (1 - share) * card_of(frames, frame) + share * card_of(frames, frame + 1)
    opacity = np.zeros(points.shape[:2], np.float32)
    for cell, time in [(frame, share), (frame + 1, share - 1)]:
        size, offset = between if moves else card_of(frames, cell)
        at = 0.5 + (points - offset) / size
        if moves:
            code = bilinear(read(frames.file("motion", cell)), at)[..., :2]
            at -= time * frames.manifest["motion_scale"] * (2 * code - 1) * [1, -1]
        opacity += (1 - abs(time)) * bilinear(read(frames.file("a", cell)), at)[..., 3]
    return opacity


def swim(picture: Pixels, truth: Pixels) -> float:
    """In pixels, RMS over the edges: the shift and stretch that best explain the difference."""
    squares, weights = 0.0, 0.0
    for slope, place in zip(np.gradient((picture + truth) / 2), np.indices(truth.shape), strict=True):
        terms = np.stack([slope.ravel(), (slope * place).ravel()], axis=-1)
        fit = np.linalg.lstsq(terms, (picture - truth).ravel(), rcond=None)[0]
        squares += float(np.sum((terms @ fit) ** 2))
        weights += float(np.sum(slope**2))
    return float(np.sqrt(squares / weights))


def sharpness(picture: Pixels) -> float:
    return float(np.linalg.norm(np.gradient(picture)))


def bake(folder: Path, name: str, *options: str) -> Frames:
    sixway("bake", *BAKE, "-o", folder, "--name", name, "--format", "png16", "--numbered", *options)
    return Frames(folder / f"{name}.json")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        # A base pivot does not move with the framing. Motion blur would differ with the number of frames.
        common = ["--set", "flipbook.framing.pivot=Base", "--set", "sequence.ending=0.5", "--set", "source.shutter=0"]
        sheets = {zoom: bake(Path(name), zoom, *common, "--motion", "--zoom", zoom) for zoom in ["off", "on"]}
        fixed = sheets["off"].manifest
        height, width = 2 * np.array(read(sheets["off"].file("a", 0)).shape[:2])
        doubled = [f"flipbook.grid=({2 * fixed['columns']},{fixed['rows']})", f"flipbook.cell=({width},{height})"]
        truth = bake(Path(name), "truth", *common, "--zoom", "off", "--set", doubled[0], "--set", doubled[1])

        size, offset = card_of(truth, 0)
        points = ((np.indices((width, height)).T + 0.5) / [width, height] - 0.5) * size + offset
        frames = range(fixed["frames"] - FADING_FRAMES - 1)
        whole, halves = ([read(truth.file("a", 2 * frame + step))[..., 3] for frame in frames] for step in (1, 2))
        swims: dict[tuple[str, bool], float] = {}
        steps: dict[str, float] = {}
        for zoom, sheet in sheets.items():
            ratios = [sharpness(played(sheet, frame, 0, False, points)) / sharpness(whole[frame]) for frame in frames]
            steps[zoom] = float(np.abs(np.diff(ratios)).max())
            print(f"zoom {zoom:3}: {sheet.manifest['used']:.0%} used, sharpness {min(ratios):.2f} to {max(ratios):.2f}")
            print(f"  its largest step {steps[zoom]:.3f}")
            for moves in [False, True]:
                pictures = [played(sheet, frame, 0.5, moves, points) for frame in frames]
                shifts = [swim(picture, half) / 2 for picture, half in zip(pictures, halves, strict=True)]
                error = 255 * np.sqrt(np.mean((np.array(pictures) - halves)[np.array(halves) > 0] ** 2))
                swims[zoom, moves] = max(shifts)
                blend = "motion vectors" if moves else "cross-fade"
                print(
                    f"  {blend:14} swims {np.mean(shifts):.3f} texels, {max(shifts):.3f} at most; RMS {error:.1f}/255"
                )
    if not all(swims["on", moves] <= swims["off", moves] + SWIM_LIMIT for moves in [False, True]):
        sys.exit(f"zoom should swim at most {SWIM_LIMIT} texels more than a fixed card")
    if not steps["on"] <= SHARPNESS_STEP_LIMIT:
        sys.exit(f"sharpness should change by at most {SHARPNESS_STEP_LIMIT} from frame to frame")


if __name__ == "__main__":
    main()
