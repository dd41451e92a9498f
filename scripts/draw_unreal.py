"""Draws the exported Unreal material without Unreal, and compares it with `sixway preview --stage`.

    /usr/bin/python3 scripts/draw_unreal.py PROGRAM dxcompiler.dll unreal.py

The exported script builds its graph in unreal_model.py. This one gives the Custom nodes their inputs, as the mesh or, in
a shot with particles or a rotation, as Niagara sprites. See hlsl_drawing.py for what it needs.
"""

import functools
import json
import math
import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import engine_shots
import hlsl_compiler as hlsl
import hlsl_drawing as drawing
from hlsl_drawing import FAR, NEAR, Shot
from unreal_model import Editor, Stub, read_stub
from unreal_nodes import as_shader, custom_nodes

# Rows of the stage's right, up and front in Unreal's space, where the effect's front is +X.
TO_UNREAL = np.array([(0, -1, 0), (0, 0, 1), (1, 0, 0)])
CENTIMETRES = 100


def scene_uniforms(shot: Shot) -> dict[str, Any]:
    right, up, back = axes = drawing.axes_facing(shot["eye"]) @ TO_UNREAL
    view = np.eye(4)
    view[:3, :3] = axes / CENTIMETRES
    uniforms = {
        "ViewRight": right,
        "ViewUp": up,
        "ViewForward": -back,
        "from_eye_to_clip": (drawing.projection(shot) @ view).T,
    }
    for sun in shot["lights"]:
        uniforms["DirectionalLightDirection"] = drawing.unit(sun["position"]) @ TO_UNREAL
        uniforms["DirectionalLightColor"] = np.multiply(sun["colour"], sun["intensity"])
    sky = [(0, 0, up, mean) for mean, up in zip(*drawing.sky_terms(shot), strict=True)]
    return uniforms | {"SkyIrradianceEnvironmentMap": sky, "SkyLightColor": (1, 1, 1)}


def particle_inputs(shot: Shot, particle: dict[str, Any], true_size: float) -> dict[str, Any]:
    to_eye = CENTIMETRES * np.subtract(shot["eye"], particle["position"]) @ TO_UNREAL
    inputs = {"Seconds": particle["seconds"], "Exposure": 1, "SurfaceDepth": CENTIMETRES * FAR, "OwnDepth": NEAR}
    inputs |= {"SpriteColor": shot["tint"], "SpriteAlpha": shot["opacity"], "RandomStart": 0}
    inputs |= {"LocalFront": (shot["size"], 0, 0), "LocalUp": (0, 0, shot["size"])}
    if not shot["count"] and not shot["rotation"]:
        return inputs | {"MeshToEye": to_eye, "Variation": particle["variation"]}
    return inputs | {
        "SpriteToEye": to_eye,
        "SpriteSize": (shot["size"] * true_size,) * 2,
        "SpriteRotation": -math.radians(shot["rotation"]),
        "SpriteAge": particle["seconds"] / shot["duration"],
        "SpriteRandom": particle["variation"],
    }


def render(dxc: hlsl.Compile, stub: Stub, folder: Path, shots: str) -> bytes:
    @functools.cache
    def built(stem: str) -> tuple[dict[str, Any], drawing.Program, dict[str, Any]]:
        """The script's constants, the material, and its parameters."""
        editor = Editor(stub, folder)
        sys.modules["unreal"] = editor.module
        script = runpy.run_path(str(folder / f"{stem}.unreal.py"), run_name="__main__")
        [material] = (asset for asset in editor.assets.values() if asset.nodes)
        stages = [(hlsl.preprocess(as_shader(node), {"FEATURE_LEVEL": "4"}), "main") for node in custom_nodes(material)]
        return script, drawing.Program(dxc, *stages), script["SCALARS"] | {"SmokeColor": script["COLOUR"]}

    pictures = b""
    for shot in json.loads(shots):
        script, program, parameters = built(shot["stem"])
        textures = {
            f"given_{sheet.parameter}": drawing.texture(drawing.sheet(folder / sheet.file, sheet.srgb))
            for sheet in script["SHEETS"]
        }
        target, _ = drawing.begin(shot)
        places = np.array(script["CORNERS"])
        for particle in drawing.far_to_near(shot):
            inputs = parameters | particle_inputs(shot, particle, script["TRUE_SIZE"])
            uniforms = scene_uniforms(shot) | {f"given_{name}": value for name, value in inputs.items()}
            # Wherever the corners stand, the material must bring them to their places.
            corners = np.random.default_rng(1).uniform(-500, 500, (len(places), 3))
            program.draw(uniforms, textures, {"POSITION": corners, "TEXCOORD0": places})
        pictures += drawing.finish(target)
    return pictures


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    # The material has no lamps or shadows, and this script gives it no depths.
    shots = [
        shot
        for shot in engine_shots.SHOTS
        if not shot.boxes and all(light.kind == "Directional" for light in shot.lights)
    ]
    with tempfile.TemporaryDirectory() as folder, hlsl.compiler(Path(sys.argv[2])) as dxc:
        draw = functools.partial(render, dxc, read_stub(Path(sys.argv[3])), Path(folder))
        engine_shots.compare("unreal", Path(folder), draw, shots)


if __name__ == "__main__":
    main()
