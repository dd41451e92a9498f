"""Reads every export format back with OpenImageIO (DDS: Pillow), and compares it with the EXR.

    /usr/bin/python3 scripts/check_formats.py [PROGRAM [BAKE OPTIONS]]

Needs Debian's python3-openimageio, python3-pil and python3-numpy.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from checking import BAKE, Pixels, read, sixway, to_srgb

# The largest error, in steps of 8 bits: one dithered step, or half a step of 16 bits and single precision.
LARGEST = {"png": 1.0, "tga": 1.0, "png16": 0.6 / 257}
# Blocks have no bound for one texel, so they are held to an RMS error: 30 dB, for maps with detail in every pixel.
BLOCK_RMS = 8.0
LINEAR_ROLES = {"motion", "normal", "depth"}


def read_any(path: Path) -> Pixels:
    # Debian 12's OpenImageIO reads no BC7.
    return np.asarray(Image.open(path), np.float32) / np.float32(255) if path.suffix == ".dds" else read(path)


def sheets(manifest: Path) -> dict[str, Pixels]:
    files = json.loads(manifest.read_text(encoding="utf-8"))["files"]
    return {role: read_any(manifest.with_name(name)) for role, name in files.items() if name}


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
