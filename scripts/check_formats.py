"""Reads every export format back with OpenImageIO, and compares it with the EXR.

    /usr/bin/python3 scripts/check_formats.py [PROGRAM [BAKE OPTIONS]]

Needs Debian's python3-openimageio and python3-numpy. PROGRAM is target/release/sixway unless given.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "target/release/sixway"
BAKE = sys.argv[2:] or ["explosion", "--resolution", "48", "--grid", "4x4", "--cell", "128"]
# The largest error, in steps of 8 bits: one dithered step, or half a step of 16 bits and single precision.
LARGEST = {"png": 1.0, "tga": 1.0, "png16": 0.6 / 257}
# Blocks have no bound for one texel, so they are held to an RMS error: 30 dB, for maps with detail in every pixel.
BLOCK_RMS = 8.0
LINEAR_ROLES = {"motion", "normal", "depth"}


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


def sheets(manifest: Path) -> dict[str, Pixels]:
    files = json.loads(manifest.read_text(encoding="utf-8"))["files"]
    return {role: read(manifest.with_name(name)) for role, name in files.items() if name}


def to_srgb(linear: Pixels) -> Pixels:
    light = np.clip(linear, 0, 1)
    return np.asarray(np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055), np.float32)


def main() -> None:
    failures = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        extras = ["--motion", "--extra", "normal,depth,emission,lit", "--set", "material=()"]
        sixway("bake", *BAKE, "-o", folder / "exr", "--name", "x", "--format", "exr", *extras)
        exact = sheets(folder / "exr/x.json")
        for kind in ["png", "png16", "tga", "dds"]:
            sixway("repack", folder / "exr/x.json", "-o", folder / kind, "--format", kind, "--extra", "lit")
            for role, found in sheets(folder / kind / "x.json").items():
                expected = np.clip(exact[role], 0, 1)
                if role not in LINEAR_ROLES:
                    expected[..., :3] = to_srgb(expected[..., :3])
                channels = 2 if role == "motion" else 4
                error = 255 * np.abs(found[..., :channels] - expected[..., :channels])
                largest, rms = float(error.max()), float(np.sqrt(np.mean(error**2)))
                print(f"{kind:6}{role:9} largest error {largest:8.4f}, RMS {rms:.4f} (steps of 8 bits)")
                if rms > BLOCK_RMS if kind == "dds" else largest > LARGEST[kind]:
                    failures.append(f"{kind} {role}")
    if failures:
        sys.exit(f"differs from the EXR: {', '.join(failures)}")
    print("every format agrees with the EXR")


if __name__ == "__main__":
    main()
