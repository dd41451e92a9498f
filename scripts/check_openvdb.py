"""Checks sixway against the real OpenVDB library, both ways.

    /usr/bin/python3 scripts/check_openvdb.py [PROGRAM]

Needs Debian's python3-openvdb and python3-numpy. PROGRAM is target/release/sixway unless given.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyopenvdb as openvdb

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "target/release/sixway"
RANDOM_FILES = 40
# Both sides sum the same single floats in doubles, in different orders.
TOLERANCE = 1e-9


def sixway(*arguments: str | Path) -> str:
    return subprocess.run([PROGRAM, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def figures(grid: Any) -> dict[str, Any]:
    """What `sixway info` must say of a grid."""
    active = [(item.value, item.count) for item in grid.citerOnValues()]
    if not active:
        return {"active_voxels": 0}
    values, counts = (np.array(column) for column in zip(*active, strict=True))
    box = grid.evalActiveVoxelBoundingBox()
    xs, ys, zs = zip(*box, strict=True)
    corners = np.array([grid.transform.indexToWorld((x, y, z)) for x in xs for y in ys for z in zs])
    return {
        "active_voxels": counts.sum(),
        "active_bbox": box,
        "world_bounds": [corners.min(axis=0), corners.max(axis=0)],
        "sum": counts @ values,
        "min": values.min(axis=0),
        "max": values.max(axis=0),
    }


def differences(path: Path) -> list[str]:
    ours = {grid["name"]: grid for grid in json.loads(sixway("info", path, "--json"))["grids"]}
    return [
        f"{path.name}, {grid.name}: {field} is {ours[grid.name][field]}, where OpenVDB has {value}"
        for grid in openvdb.readAll(str(path))[0]
        for field, value in figures(grid).items()
        if not np.allclose(ours[grid.name][field], value, rtol=TOLERANCE, atol=TOLERANCE)
    ]


def random_grid(name: str, random: np.random.Generator) -> Any:
    """Overlapping boxes, active or not, give tiles and every way of storing inactive values."""
    vector = random.random() < 0.3

    def value() -> Any:
        parts = random.choice([0.0, 2.0, -2.0, random.normal()], 3).tolist()
        return tuple(parts) if vector else parts[0]

    grid = (openvdb.Vec3SGrid if vector else openvdb.FloatGrid)(value())
    centre = random.integers(-2, 3, 3) * random.choice([8, 4096, 1 << 28])
    for _ in range(random.integers(0, 8)):
        low = centre + random.integers(-12, 12, 3)
        grid.fill(
            low.tolist(),
            (low + random.integers(0, 24, 3)).tolist(),
            value(),
            active=bool(random.random() < 0.6),
        )
    if random.random() < 0.5:
        grid.transform.scale(random.uniform(0.1, 3, 3).tolist())
    if random.random() < 0.5:
        grid.transform.translate(random.normal(size=3).tolist())
    if random.random() < 0.3:
        grid.transform.rotate(random.uniform(0, 6))
    grid.name, grid.saveFloatAsHalf = name, bool(random.random() < 0.5)
    return grid


def main() -> int:
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sixway(
            "simulate",
            "explosion",
            "--resolution",
            "32",
            "--set",
            "sequence.duration=0.3",
            "--frames",
            "4",
            "-o",
            folder,
        )
        written = sorted(folder.glob("*.vdb"))
        names = {grid.name for grid in openvdb.readAll(str(written[-1]))[0] if grid.activeVoxelCount()}
        faults = [f"the export lacks {name}" for name in {"density", "temperature", "flame", "velocity"} - names]
        for number in range(RANDOM_FILES):
            openvdb.write(
                str(folder / f"random{number}.vdb"),
                [random_grid(name, random) for name in "ab"],
            )
        faults += [fault for path in sorted(folder.glob("*.vdb")) for fault in differences(path)]
    print("\n".join(faults) or f"{len(written)} files by sixway and {RANDOM_FILES} by OpenVDB read the same in both")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
