"""Runs the Godot export in Godot 4's Forward+ renderer, and compares it with `sixway preview --stage`.

    xvfb-run /usr/bin/python3 scripts/check_godot.py [PROGRAM]

Needs a display, a Vulkan driver, Debian's python3-openimageio and python3-numpy, and `godot` on the PATH. Where there
is none, `scripts/unpack-godot FOLDER` puts Debian's Godot 4 into a folder, which then goes on the PATH.
"""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from engine_shots import SECONDS_LIMIT, SHOTS, compare


def godot(project: Path, *arguments: str) -> None:
    command = ["godot", "--path", str(project), "--audio-driver", "Dummy", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS_LIMIT, check=False)
    if run.returncode != 0 or "ERROR" in run.stderr:
        sys.exit(run.stdout + run.stderr)


def render(project: Path, shots: str) -> bytes:
    (project / "shots.json").write_text(shots)
    godot(project, "--headless", "--import")
    # After an error in its script, Godot would run for ever.
    frames = ["--fixed-fps", "1", "--quit-after", str(5 * len(SHOTS))]
    godot(project, "--resolution", "64x64", *frames, "--script", "check_godot.gd")
    return (project / "pictures.bin").read_bytes()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        (project / "project.godot").write_text("config_version=5\n")
        shutil.copy(Path(__file__).with_suffix(".gd"), project)
        compare("godot", project / "smoke", partial(render, project))


if __name__ == "__main__":
    main()
