"""Measures what motion vectors gain over a cross-fade, against half frames that were truly baked.

    /usr/bin/python3 scripts/check_motion.py [PROGRAM [BAKE OPTIONS]]

Every second frame of the bake is held back, so the grid needs an even number of columns. The others are exported as
8-bit PNG with vectors, and played by Unity's formulas. Needs Debian's python3-openimageio and python3-numpy.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from checking import BAKE, SUNS, Pixels, on_screen, read, sixway, to_srgb

# In decibels.
LEAST_GAIN = 3.0
# Screen pixels to a texel. At exactly 1, only the warped frames would pay for the bilinear filter, as in no game.
ENLARGEMENT = 2
# The six maps among the channels of A and B.
LIGHT = [0, 1, 2, 4, 5, 6]
LEVELS = np.linspace(0, 1, 4096, dtype=np.float32)


def bilinear(image: Pixels, at: Pixels) -> Pixels:
    """`at` runs from 0 to 1, right and down."""
    size = np.array(image.shape[1::-1])
    whole, share = np.divmod(np.clip(at * size - 0.5, 0, size - 1.001), 1)
    i, j, u, v = whole[..., 0].astype(int), whole[..., 1].astype(int), share[..., :1], share[..., 1:]
    above, below = (image[row, i] * (1 - u) + image[row, i + 1] * u for row in (j, j + 1))
    return np.asarray(above * (1 - v) + below * v, np.float32)


class Frames:
    """An export of numbered frames  with straight alpha."""

    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, json.loads(path.read_text(encoding="utf-8"))

    def file(self, role: str, frame: int) -> Path:
        name: str = self.manifest["files"][role]
        return self.path.with_name(name.replace("####", f"{frame % self.manifest['frames']:04}"))

    def maps(self, frame: int, time: float = 0) -> Pixels:
        """A and B over the enlarged card, moved along their vectors for `time` frames."""
        maps = np.concatenate([read(self.file(role, frame)) for role in "ab"], axis=-1)
        if self.manifest["transfer"] == "srgb":
            maps[..., LIGHT] = np.interp(maps[..., LIGHT], to_srgb(LEVELS), LEVELS)
        y, x = ((np.arange(ENLARGEMENT * side) + 0.5) / (ENLARGEMENT * side) for side in maps.shape[:2])
        at = np.stack(np.meshgrid(x, y), axis=-1).astype(np.float32)
        if time:
            code = bilinear(read(self.file("motion", frame)), at)[..., :2]
            # Green is upward.
            at -= time * self.manifest["motion_scale"] * (2 * code - 1) * [1, -1]
        return bilinear(maps, at)

    def shown(self, maps: Pixels) -> Pixels:
        """On screen, under each sun."""
        away = np.array(SUNS) * [1, 1, -1] / np.linalg.norm(SUNS, axis=1, keepdims=True)
        light = np.einsum("hwc,sc->shw", maps[..., :3], np.maximum(away, 0) ** 2)
        light += np.einsum("hwc,sc->shw", maps[..., 4:7], np.minimum(away, 0) ** 2)
        ramp = self.manifest["ramp"] or {"colours": np.zeros((8, 3)), "multiplier": 0}
        fire = np.stack([np.interp(7 * maps[..., 7], range(8), part) for part in np.transpose(ramp["colours"])], -1)
        opacity = maps[..., 3:4]
        colour = (light[..., None] + ramp["multiplier"] * fire * opacity) * opacity
        return on_screen(np.concatenate([colour, np.broadcast_to(opacity, (*light.shape, 1))], axis=-1))


def every_second_frame(truth: Frames, folder: Path) -> Frames:
    whole = truth.manifest
    files = {role: f"half_{role}_####.exr" for role in "ab"}
    halved = {
        "columns": whole["columns"] // 2,
        "frames": whole["frames"] // 2,
        "times": [],
        "cards": whole["cards"][::2],
    }
    (folder / "half.json").write_text(json.dumps(whole | halved | {"files": files}))
    half = Frames(folder / "half.json")
    for role in files:
        for frame in range(half.manifest["frames"]):
            half.file(role, frame).write_bytes(truth.file(role, 2 * frame).read_bytes())
    sixway("repack", half.path, "-o", folder, "--name", "played", "--motion", "--numbered")
    return Frames(folder / "played.json")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sixway("bake", *BAKE, "-o", folder, "--name", "truth", "--format", "exr", "--alpha", "straight", "--numbered")
        truth = Frames(folder / "truth.json")
        played = every_second_frame(truth, folder)

        def error(pair: int, time: float) -> float:
            blend = (played.maps(pair, time) + played.maps(pair + 1, -time)) / 2
            return float(np.mean((played.shown(blend) - truth.shown(truth.maps(2 * pair + 1))) ** 2))

        pairs = range(played.manifest["frames"] - (not played.manifest["looping"]))
        faded, warped = np.array([[error(pair, time) for pair in pairs] for time in (0, 0.5)])
    gain, gains = 10 * np.log10(faded.sum() / warped.sum()), 10 * np.log10(faded / warped)
    print("each pair, in dB:", *(f"{each:.1f}" for each in gains))
    print(f"motion vectors gain {gain:.1f} dB over a cross-fade, and {gains.min():.1f} dB on the worst pair")
    if not (gain >= LEAST_GAIN and gains.min() >= 0):
        sys.exit(f"they should gain {LEAST_GAIN} dB, and lose on no pair")


if __name__ == "__main__":
    main()
