"""Runs the Godot export in Godot 4's Forward+ renderer, and compares it with `sixway preview --sun`.

    xvfb-run /usr/bin/python3 scripts/check_godot.py [PROGRAM [BAKE OPTIONS]]

Needs a display, `godot` on the PATH, and Debian's python3-openimageio and python3-numpy.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from checking import BACKGROUND, ENGINE_SECONDS_LIMIT, FRAMES, STEM, SUNS, compare_engine


def godot(project: Path, *arguments: str) -> None:
    command = ["godot", "--path", str(project), "--audio-driver", "Dummy", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, timeout=ENGINE_SECONDS_LIMIT, check=False)
    if run.returncode != 0 or "ERROR" in run.stderr:
        sys.exit(run.stdout + run.stderr)


def render(project: Path) -> bytes:
    godot(project, "--headless", "--import")
    # After an error in its script, Godot would run for ever.
    godot(
        project, "--resolution", "64x64", "--quit-after", str(4 * len(FRAMES) * len(SUNS)), "--script", "check_godot.gd"
    )
    return (project / "pictures.bin").read_bytes()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        (project / "project.godot").write_text("config_version=5\n")
        shutil.copy(Path(__file__).with_suffix(".gd"), project)
        settings = {"stem": f"smoke/{STEM}", "suns": SUNS, "frames": FRAMES, "background": BACKGROUND}
        (project / "check.json").write_text(json.dumps(settings))
        compare_engine("godot", project / "smoke", partial(render, project))


if __name__ == "__main__":
    main()
