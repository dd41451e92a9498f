"""What the check scripts share. Each takes [PROGRAM [BAKE OPTIONS]], for which the defaults are below."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "target/release/sixway"
BAKE = sys.argv[2:] or ["explosion", "--resolution", "48", "--grid", "4x4", "--cell", "128"]
# Towards the light, with +z on the camera's side.
SUNS = [(1, 0, 0), (0, -1, 0), (0, 0, -1), (-0.6, 0.7, 0.4), (0.5, -0.3, -0.8)]
# The last lies between two cells, where the motion vectors count.
FRAMES = [2, 9, 3.5]
# Linear light behind the smoke.
BACKGROUND = 0.05
# In steps of 8 bits on screen.
ENGINE_RMS_LIMIT = 2.0
ENGINE_SECONDS_LIMIT = 300
# It must stay text in pages, modules, resources and addresses.
STEM = "it's <!--`${smoke}` 100% #1? 煙"


def sixway(*arguments: str | Path) -> None:
    subprocess.run([PROGRAM, *arguments], check=True, stdout=subprocess.DEVNULL)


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


def preview(manifest: Path, *options: str) -> Pixels:
    picture = manifest.with_name(".preview.exr")
    sixway("preview", manifest, "-o", picture, *options)
    return read(picture)


def compare_engine(engine: str, folder: Path, render: Callable[[], bytes]) -> None:
    """Exports into `folder`. `render` gives the floats of a picture for each of FRAMES under each of SUNS."""
    worst = 0.0
    cases = [(frame, ",".join(map(str, sun))) for frame in FRAMES for sun in SUNS]
    for alpha in ["straight", "premultiplied"]:
        # `preview --sun` shows white smoke, whatever the material.
        options = ["--engine", engine, "--alpha", alpha, "--motion", "--set", "material=(absorption: None)"]
        sixway("bake", *BAKE, "-o", folder, "--name", STEM, *options)
        pictures = np.frombuffer(render(), np.float32).reshape(len(cases), -1)
        for (frame, sun), found in zip(cases, pictures, strict=True):
            expected = preview(folder / f"{STEM}.json", "--frame", str(frame), f"--sun={sun}")
            error = on_screen(found.reshape(expected.shape)) - on_screen(expected)
            rms = float(np.sqrt(np.mean(error[expected[..., 3] > 0] ** 2)))
            print(f"{alpha:14} frame {frame:<4} sun {sun:14} RMS {rms:.3f}/255 over the smoke")
            worst = float(np.maximum(worst, rms))
    if not worst <= ENGINE_RMS_LIMIT:
        sys.exit(f"{engine} differs from the preview by {worst:.3f}/255")
    print(f"{engine} matches the preview within {worst:.3f}/255")
