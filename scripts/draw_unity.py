"""Draws the exported Unity shader without Unity, and compares it with `sixway preview --stage`.

    /usr/bin/python3 scripts/draw_unity.py PROGRAM dxcompiler.dll LIBRARY

LIBRARY is as for check_unity_shader.py. This script stands in for the engine: it reads the prefab, the material and the
mesh, and fills the vertex streams and the pipeline's uniforms. See hlsl_drawing.py for what it needs.
"""

import functools
import json
import math
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

import engine_shots
import hlsl_compiler as hlsl
import hlsl_drawing as drawing
from hlsl_drawing import FAR, GL, NEAR, Floats, Shot
from shaderlab import Library, library_in, passes, variant_source

# From the stage's space to Unity's, which is left-handed.
MIRROR = np.array([1, 1, -1])
SHADOW_TEXELS = 1024
# Half the side of the cube that the sun's shadow map covers.
SHADOW_REACH = 4.0


class Export:
    def __init__(self, folder: Path, stem: str) -> None:
        material, self.prefab = ((folder / f"{stem}{suffix}").read_text() for suffix in (".mat", ".prefab"))
        self.uniforms: dict[str, Any] = {
            name: float(value) for name, value in re.findall(r"- (_\w+): ([\d.]+)", material)
        }
        codes = np.array(re.findall(r"\w: ([\d.]+)", material.split("_Color:")[1]), float)
        self.uniforms["_Color"] = drawing.from_srgb(codes)
        metas = {re.findall(r"guid: (\w+)", file.read_text())[0]: file for file in folder.glob("*.meta")}
        self.textures = {}
        for name, guid in re.findall(r"- (_\w+):\s+m_Texture: .* guid: (\w+)", material):
            texels = drawing.sheet(metas[guid].with_suffix(""), "sRGBTexture: 1" in metas[guid].read_text())
            self.textures[name] = drawing.texture(texels[::-1])
        mesh = metas[re.findall(r"m_Mesh: .* guid: (\w+)", self.prefab)[0]].with_suffix("").read_text()
        self.mesh = np.frombuffer(bytes.fromhex(re.findall(r"_typelessdata: (\w+)", mesh)[0]), np.float32).reshape(
            -1, 12
        )

    def start_value(self, name: str) -> float:
        return float(re.findall(rf"{name}:.*? scalar: ([\d.]+)", self.prefab, re.DOTALL)[0])

    def streams(self, shot: Shot, particle: dict[str, Any]) -> dict[str, Floats]:
        """As Unity expands a mesh particle on the CPU."""
        faces_view = "m_RenderAlignment: 0" in self.prefab
        right, up, front = drawing.axes_facing(shot["eye"] if faces_view else (0, 0, 1)) * MIRROR
        cosine, sine = math.cos(math.radians(shot["rotation"])), math.sin(math.radians(shot["rotation"]))
        axes = np.array([cosine * right + sine * up, cosine * up - sine * right, -front])
        size, life = shot["size"] * self.start_value("startSize"), self.start_value("startLifetime")
        centre, age = particle["position"] * MIRROR, particle["seconds"] / life
        alike = functools.partial(np.tile, reps=(len(self.mesh), 1))
        return {
            "POSITION": np.hstack([centre + size * self.mesh[:, :3] @ axes, alike([1])]),
            "NORMAL": self.mesh[:, 3:6] @ axes,
            "TANGENT": np.hstack([self.mesh[:, 6:9] @ axes, self.mesh[:, 9:10]]),
            "COLOR": alike([*shot["tint"], shot["opacity"]]),
            "TEXCOORD0": np.hstack([self.mesh[:, 10:], alike([size, size])]),
            "TEXCOORD1": alike([*centre, age % 1 if shot["looping"] else age]),
            "TEXCOORD2": alike([particle["variation"], 0, 1 / life]),
        }


def view_uniforms(eye: Floats, to_clip: Floats) -> dict[str, Any]:
    """Of a camera that looks at the origin. A matrix is given by its columns."""
    view = np.eye(4)
    view[:3] = np.column_stack([drawing.axes_facing(eye) * MIRROR, np.array([0, 0, -np.linalg.norm(eye)])])
    matrices = {"unity_MatrixV": view, "unity_MatrixVP": to_clip @ view, "unity_ObjectToWorld": np.eye(4)}
    return {name: matrix.T for name, matrix in matrices.items()} | {"_WorldSpaceCameraPos": eye * MIRROR}


def scene_uniforms(shot: Shot) -> dict[str, Any]:
    uniforms = view_uniforms(np.array(shot["eye"]), drawing.projection(shot))
    ratio, screen = FAR / NEAR - 1, (shot["side"], shot["side"], 1 + 1 / shot["side"], 1 + 1 / shot["side"])
    uniforms |= {"_ZBufferParams": (ratio, 1, ratio / FAR, 1 / FAR), "_ProjectionParams": (1, NEAR, FAR, 1 / FAR)}
    uniforms |= {"_ScaledScreenParams": screen, "_ScaleBiasRt": (-1, 1, 0, 0), "_RTHandleScale": (1, 1, 1, 1)}
    uniforms["_CameraDepthTexture_TexelSize"] = (1 / shot["side"], 1 / shot["side"], shot["side"], shot["side"])
    uniforms |= {
        f"unity_SH{name}": (0, up, 0, mean) for name, mean, up in zip(["Ar", "Ag", "Ab"], *drawing.sky_terms(shot))
    }

    lamps = [light for light in shot["lights"] if light["kind"] != "Directional"]
    for sun in (light for light in shot["lights"] if light not in lamps):
        uniforms |= dict.fromkeys(
            ["_MainLightPosition", "_WorldSpaceLightPos0"], drawing.unit(sun["position"]) * MIRROR
        )
        uniforms |= dict.fromkeys(["_MainLightColor", "_LightColor0"], np.multiply(sun["colour"], sun["intensity"]))
    outer, inner = math.cos(math.radians(80)), math.cos(math.radians(75))
    cones = {"Point": (0, 1), "Spot": (1 / (inner - outer), -outer / (inner - outer))}
    return uniforms | {
        "unity_LightData": (0, len(lamps), 1, 0),
        "unity_LightIndices": (0, 1, 2, 3),
        "_AdditionalLightsCount": len(lamps),
        "_AdditionalLightsPosition": [(*lamp["position"] * MIRROR, 1) for lamp in lamps],
        "_AdditionalLightsColor": [np.multiply(lamp["colour"], lamp["intensity"]) for lamp in lamps],
        "_AdditionalLightsAttenuation": [(lamp["range"] ** -2, 0, *cones[lamp["kind"]]) for lamp in lamps],
        "_AdditionalLightsSpotDir": [drawing.unit(lamp["position"]) * MIRROR for lamp in lamps],
    }


def sun_shadow(shot: Shot, export: Export, caster: drawing.Program) -> tuple[Any, dict[str, Any]]:
    """The boxes' and the smoke's own, which must not fall on the smoke."""
    axes = drawing.axes_facing(shot["lights"][0]["position"])
    starts = SHADOW_REACH * (drawing.lattice(SHADOW_TEXELS) @ axes[:2] + axes[2])
    depth = np.clip(1 - drawing.distance_to_boxes(shot, starts, -axes[2]) / (4 * SHADOW_REACH), 0, 1)
    shadow_map = GL.depth_texture((SHADOW_TEXELS,) * 2, depth.astype(np.float32).tobytes())
    shadow_map.compare_func = ">="
    GL.framebuffer(depth_attachment=shadow_map).use()
    GL.enable_only(moderngl.DEPTH_TEST)
    GL.depth_func = ">="
    to_clip = np.diag([1 / SHADOW_REACH, 1 / SHADOW_REACH, 0.5 / SHADOW_REACH, 1])
    to_clip[2, 3] = 1
    uniforms = view_uniforms(SHADOW_REACH * axes[2], to_clip) | {"_LightDirection": axes[2] * MIRROR}
    caster.draw(uniforms | export.uniforms, export.textures, export.streams(shot, shot["particles"][0]))
    to_texture = np.array([(0.5, 0, 0, 0.5), (0, 0.5, 0, 0.5), (0, 0, 0.5, 0.5), (0, 0, 0, 1)])
    return shadow_map, {
        "_MainLightWorldToShadow": uniforms["unity_MatrixVP"] @ to_texture.T,
        "_MainLightShadowParams": 1,
    }


def render(dxc: hlsl.Compile, library: Library, folder: Path, shots: str) -> bytes:
    @functools.cache
    def program(stem: str, name: str, *keywords: str) -> drawing.Program:
        text = passes(folder / f"{stem}.shader", library)[name]
        return drawing.Program(
            dxc, *(variant_source(library, text, stage, keywords) for stage in ("vertex", "fragment"))
        )

    pictures = b""
    for shot in json.loads(shots):
        export, uniforms, keywords = (
            Export(folder, shot["stem"]),
            scene_uniforms(shot),
            ["SOFTPARTICLES_ON", "UNITY_COMPILER_DXC"],
        )
        if library.urp_version and not shot["count"] and [light["kind"] for light in shot["lights"]] == ["Directional"]:
            shadow_map, shadow_uniforms = sun_shadow(shot, export, program(shot["stem"], "ShadowCaster"))
            export.textures["_MainLightShadowmapTexture"] = shadow_map
            uniforms, keywords = uniforms | shadow_uniforms, ["_MAIN_LIGHT_SHADOWS"]
        target, depth = drawing.begin(shot)
        textures = export.textures | {"_CameraDepthTexture": drawing.texture(depth[..., None])}
        forward = program(shot["stem"], "ForwardLit" if library.urp_version else "ForwardBase", *keywords)
        for particle in drawing.far_to_near(shot):
            forward.draw(uniforms | export.uniforms, textures, export.streams(shot, particle))
        pictures += drawing.finish(target)
    return pictures


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    library = library_in(Path(sys.argv[3]))
    # Built-in's lamps fall off by a texture that only the engine has. It draws no shadows on smoke.
    left_out = ["lamp's shadow"] + ([] if library.urp_version else ["sun's shadow", "point and spot lights, ambient"])
    shots = [shot for shot in engine_shots.SHOTS if shot.name not in left_out]
    with tempfile.TemporaryDirectory() as folder, hlsl.compiler(Path(sys.argv[2])) as dxc:
        engine_shots.compare("unity", Path(folder), functools.partial(render, dxc, library, Path(folder)), shots)


if __name__ == "__main__":
    main()
