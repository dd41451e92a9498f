"""What the check scripts share. Each takes [PROGRAM [BAKE OPTIONS]], for which the defaults are below."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "target/release/sixway"
BAKE = sys.argv[2:] or ["explosion", "--resolution", "48", "--grid", "4x4", "--cell", "128"]
# Towards the light, with +z on the camera's side.
SUNS = [(1, 0, 0), (0, -1, 0), (0, 0, -1), (-0.6, 0.7, 0.4), (0.5, -0.3, -0.8)]
# Linear light behind the smoke.
BACKGROUND = 0.05


def sixway(*arguments: str | Path) -> None:
    run = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(run.stderr)


def read(path: Path) -> Pixels:
    """The stored values, with row 0 at the top and alpha left as it is."""
    settings = oiio.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)
    file = oiio.ImageInput.open(str(path), settings)
    if not file:
        sys.exit(f"{path}: {oiio.geterror()}")
    return np.asarray(file.read_image("float"), np.float32)


def to_srgb(linear: Pixels) -> Pixels:
    light = np.clip(linear, 0, 1)
    return np.asarray(np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055), np.float32)


def on_screen(picture: Pixels) -> Pixels:
    """Codes from 0 to 255 of a premultiplied picture over the background."""
    return 255 * to_srgb(picture[..., :3] + BACKGROUND * (1 - picture[..., 3:]))
