"""Draws HLSL with OpenGL, by way of DXC and SPIRV-Cross, so that a shader can be run without its engine.

Needs Debian's spirv-cross, python3-moderngl and python3-pil, and an EGL driver. See hlsl_compiler.py for the rest.
"""

import json
import math
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import hlsl_compiler as hlsl

Floats = NDArray[np.floating[Any]]
Shot = dict[str, Any]

NEAR, FAR = 0.1, 100.0
GL = moderngl.create_standalone_context(require=410, backend="egl")


class Program:
    def __init__(self, dxc: hlsl.Compile, vertex: tuple[str, str], fragment: tuple[str, str]) -> None:
        """Each stage is its source and its entry point."""
        # The members of each uniform block: a name, an offset, and the stride of an array or a matrix.
        self.blocks: dict[str, list[tuple[str, int, int]]] = {}
        stages = []
        for (source, entry), stage in [(vertex, "vs"), (fragment, "ps")]:
            report = dxc(source, f"{stage}_6_0", entry, hlsl.SPIRV)
            if report.failed:
                raise RuntimeError(report.text)
            about = json.loads(spirv_cross(report.code, "--reflect"))
            glsl = spirv_cross(
                report.code, "--version", "410", "--no-420pack-extension", "--combined-samplers-inherit-bindings"
            )
            for block in about.get("ubos", []):
                # Both stages have a block of loose uniforms, with other members.
                name = block["name"].replace(".$", "_").replace(".", "_")
                glsl = glsl.replace(f"uniform {name}\n", f"uniform {name}_{stage}\n")
                self.blocks[f"{name}_{stage}"] = list(members(about["types"], block["type"], 0))
            stages.append(
                glsl.replace("_Globals.", f"_Globals_{stage}.").replace("} _Globals;", f"}} _Globals_{stage};")
            )
        self.program = GL.program(vertex_shader=stages[0], fragment_shader=stages[1])

    def draw(self, uniforms: Mapping[str, Any], textures: Mapping[str, Any], vertices: Mapping[str, Floats]) -> None:
        """`vertices` has the rows of a triangle fan for each semantic. A uniform that is not given is 0."""
        for binding, name in enumerate(name for name in self.blocks if name in list(self.program)):
            block = np.zeros(self.program[name].size // 4, np.float32)
            for member, offset, stride in (found for found in self.blocks[name] if found[0] in uniforms):
                for index, row in enumerate(np.atleast_2d(uniforms[member])):
                    start = (offset + index * stride) // 4
                    block[start : start + len(row)] = row
            GL.buffer(block.tobytes()).bind_to_uniform_block(binding)
            self.program[name].binding = binding
        for unit, (name, texture) in enumerate(textures.items(), 1):
            texture.use(unit)
            for sampler in (found for found in self.program if found.startswith(f"SPIRV_Cross_Combined{name}")):
                self.program[sampler].value = unit
        inputs = [
            (GL.buffer(rows.astype(np.float32).tobytes()), f"{rows.shape[1]}f", f"in_var_{semantic}")
            for semantic, rows in vertices.items()
            if f"in_var_{semantic}" in list(self.program)
        ]
        GL.vertex_array(self.program, inputs).render(moderngl.TRIANGLE_FAN)


def spirv_cross(code: bytes, *options: str) -> str:
    return subprocess.run(["spirv-cross", "-", *options], input=code, capture_output=True, check=True).stdout.decode()


def members(types: Mapping[str, Any], kind: str, start: int) -> Iterator[tuple[str, int, int]]:
    for member in types[kind]["members"]:
        if member["type"] in types:
            yield from members(types, member["type"], start + member["offset"])
        else:
            yield member["name"], start + member["offset"], member.get("matrix_stride", member.get("array_stride", 0))


def texture(texels: Floats) -> Any:
    """The first row is at v = 0."""
    made = GL.texture(texels.shape[1::-1], texels.shape[2], texels.astype(np.float32).tobytes(), dtype="f4")
    made.build_mipmaps()
    return made


def from_srgb(codes: Floats) -> Floats:
    """Alpha is left as it is."""
    decoded = np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)
    return np.where(np.arange(codes.shape[-1]) < 3, decoded, codes)


def sheet(file: Path, is_srgb: bool) -> Floats:
    """As a sampler gives it, with the top row first."""
    codes = np.asarray(Image.open(file).convert("RGBA")) / 255
    return from_srgb(codes) if is_srgb else codes


def unit(vector: Sequence[float] | Floats) -> Floats:
    return np.asarray(np.asarray(vector) / np.linalg.norm(vector))


def axes_facing(towards: Sequence[float] | Floats) -> Floats:
    """Rows of right, up and that direction, in the stage's space."""
    right = unit(np.cross((0, 1, 0), towards))
    return np.array([right, np.cross(unit(towards), right), unit(towards)])


def projection(shot: Shot) -> Floats:
    """From a view along -z, with depth reversed as Direct3D engines have it."""
    zoom = 1 / math.tan(math.radians(shot["field_of_view"]) / 2)
    depth = np.array([0, 0, 1, FAR]) * NEAR / (FAR - NEAR)
    return np.array([(zoom, 0, 0, 0), (0, zoom, 0, 0), depth, (0, 0, -1, 0)])


def distance_to_boxes(shot: Shot, starts: Floats, directions: Floats) -> Floats:
    """In lengths of each direction, and FAR where none is hit."""
    nearest = np.full(np.broadcast(starts, directions).shape[:-1], FAR)
    for box in shot["boxes"]:
        yaw = math.radians(box["yaw"])
        axes = axes_facing((math.sin(yaw), 0, math.cos(yaw))).T
        half, start, along = np.array(box["size"]) / 2, (starts - box["position"]) @ axes, directions @ axes + 1e-12
        walls = np.array([(-half - start) / along, (half - start) / along])
        entry, leaving = walls.min(axis=0).max(axis=-1), walls.max(axis=0).min(axis=-1)
        nearest = np.where((entry > 0) & (entry < leaving), np.minimum(nearest, entry), nearest)
    return nearest


def lattice(side: int) -> Floats:
    """Each pixel's x and y, from -1 to 1, with the bottom row first."""
    steps = (np.arange(side) + 0.5) / side * 2 - 1
    return np.stack(np.meshgrid(steps, steps), axis=-1)


def begin(shot: Shot) -> tuple[Any, Floats]:
    """Makes the background and the black boxes the target of drawing. Gives it, and each pixel's depth in clip space."""
    size, axes, to_clip = (shot["side"],) * 2, axes_facing(shot["eye"]), projection(shot)
    distance = distance_to_boxes(shot, np.array(shot["eye"]), lattice(size[0]) / to_clip[0, 0] @ axes[:2] - axes[2])
    depth = to_clip[2, 3] / distance - to_clip[2, 2]
    colour = texture(np.repeat(shot["background"] * (distance == FAR)[..., None], 4, axis=2))
    target = GL.framebuffer(colour, GL.depth_texture(size, (depth / 2 + 0.5).astype(np.float32).tobytes()))
    target.depth_mask = False
    target.use()
    GL.enable_only(moderngl.BLEND | moderngl.DEPTH_TEST)
    GL.depth_func, GL.blend_func = ">=", (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
    return target, depth


def finish(target: Any) -> bytes:
    """From the top row down."""
    pixels = np.frombuffer(target.read(components=4, dtype="f4"), np.float32)
    return pixels.reshape(*target.size, 4)[::-1].tobytes()


def far_to_near(shot: Shot) -> list[dict[str, Any]]:
    return sorted(shot["particles"], key=lambda particle: float(np.dot(particle["position"], shot["eye"])))


def sky_terms(shot: Shot) -> tuple[Floats, Floats]:
    """The light on a white wall: its mean, and what a wall that faces up gets beyond that."""
    above, below = map(np.array, shot["sky"] or [shot["ambient"]] * 2)
    return (above + below) / 2, (above - below) / 2
