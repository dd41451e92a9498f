"""The shots in which an engine is compared with `sixway preview --stage`. Each switches other features on.

An engine draws them in the stage's unit, the card, so each particle is scaled down from metres.
"""

import json
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO as oiio

from checking import BACKGROUND, Pixels, read, sixway, to_srgb

Vector = tuple[float, float, float]

# Pixels along the side of a picture, and of a cell.
SIDE = 192
CELL = 64
FIELD_OF_VIEW = 30
# In steps of 8 bits on screen.
RMS_LIMIT = 2.0
SECONDS_LIMIT = 600
# A shot of less smoke than this share of the picture would prove little.
LEAST_SMOKE = 0.03
# It must stay text in pages, modules, resources and addresses.
STEM = "it's <!--`${smoke}` 100% #1? 煙"
# Seconds that a particle on the stage lives.
LIFE = 3.0
BLACK: Vector = (0, 0, 0)
WHITE: Vector = (1, 1, 1)

SIZES = ["--resolution", "32", "--cell", f"{CELL}x{CELL}", "--set", "flipbook.quality=Draft", "--motion"]
FITTED = ["--set", "flipbook.framing=Auto(pivot: Centre, zoom: true)"]
UNEVEN = ["--set", "sequence=(duration: 2, time_curve: [(0, 0), (0.5, 0.3), (1, 1)], ending: 0)"]
# With so few frames, a wrong blend of two is far beyond the limit.
BAKES = {
    STEM: ["explosion", "--grid", "3x2", "--extra", "emission", *FITTED, *UNEVEN],
    "clips": ["cloud", "--grid", "8x4", "--seed", "1..2", "--atlas", "--views", "4"],
}
# Of the first bake. Colours, which shots multiply, stand apart.
REPACKS = {
    "gradient": (
        ["--alpha", "premultiplied"],
        (
            "absorption: 0.8, frame_blending: Fade, emission: 0.6,"
            "lightmap_remap: (range_in: (0.02, 0.7), shape: Contrast(intensity: 1, pivot: 0.3), range_out: (0.05, 0.9)),"
            "emission_mode: Gradient(channel_scale: 1.5, gradient: [(0, (0, 0, 0)), (0.4, (0, 0.3, 0.8)), (1, (1, 3, 2))])"
        ),
    ),
    "curves": (
        ["--transfer", "linear"],
        (
            "absorption: None, emission_mode: Map(colour: (0.3, 1, 0.6)), alpha_remap: [(0, 0), (0.4, 0.15), (1, 0.9)],"
            "lightmap_remap: (shape: Curve(curve: [(0, 0.05), (0.15, 0.5), (1, 0.8)]))"
        ),
    ),
    "steps": ([], "frame_blending: Off, emission: 0"),
}
COLOURS: dict[str, Vector] = {"gradient": (0.9, 0.5, 0.3), "curves": (0.5, 0.7, 0.9)}


@dataclass
class Light:
    """It faces the origin. At `colour` 1, it makes a white wall white from one card away."""

    kind: str
    position: Vector
    colour: Vector = WHITE
    intensity: float = 2
    shadows: bool = False
    range: float = 4


@dataclass
class Box:
    """It is black, and turned by `yaw` degrees."""

    position: Vector
    size: Vector
    yaw: float = 0


SUN = Light("Directional", (-0.6, 0.7, 0.4))


@dataclass
class Shot:
    name: str
    stem: str = STEM
    frame: float = 3.5
    lights: list[Light] = field(default_factory=lambda: [SUN])
    ambient: Vector = BLACK
    # The light of the upper and the lower half of a panorama, in place of that ambient light.
    sky: tuple[Vector, Vector] | None = None
    boxes: list[Box] = field(default_factory=list)
    # The camera's, in degrees.
    yaw: float = 0
    pitch: float = 0
    rotation: float = 0
    tint: Vector = WHITE
    # With a count, the stage shows a stream of particles in place of one card.
    count: int = 0
    opacity: float = 1


LAMPS = [
    Light("Point", (0.6, -0.2, 0.3), (1, 0.4, 0.1), 0.8, range=1.5),
    Light("Spot", (-1, 1, -0.9), (0.2, 0.5, 1), 8),
]
ROOF = Box((-1.2, 2, 0), (2.4, 0.05, 3))
SHOTS = [
    Shot("motion vectors, fitted frames, time curve"),
    Shot("back light, fire through the ramp", frame=1.5, lights=[Light("Directional", (0.5, -0.3, -0.8))]),
    Shot("last frame", frame=5),
    Shot("rotation, turned camera", rotation=70, yaw=40, pitch=25),
    Shot("point and spot lights, ambient", lights=LAMPS, ambient=(0.1, 0.15, 0.2)),
    Shot("sun's shadow", lights=[Light("Directional", (0, 1, 0.01), shadows=True)], boxes=[ROOF], ambient=(0.2,) * 3),
    Shot(
        "lamp's shadow",
        lights=[Light("Point", (0, 3, 0), intensity=40, shadows=True)],
        boxes=[ROOF],
        ambient=(0.2,) * 3,
    ),
    Shot("uneven sky", lights=[], sky=((0.6, 0.8, 1), (0.15, 0.1, 0.05)), rotation=30),
    Shot("soft particle", lights=[], ambient=WHITE, boxes=[Box((0, 0, -0.05), (4, 4, 0.01), 20)]),
    Shot("premultiplied, contrast, gradient, cross-fade", "gradient", frame=1.5, ambient=(0.2, 0.2, 0.2)),
    Shot("curves, emission sheet, linear sheets", "curves", frame=1.5, ambient=(0.2, 0.2, 0.2)),
    Shot("no frame blending", "steps", frame=2.8),
    Shot("particles' colour and order", count=3, tint=(0.9, 0.6, 0.3), opacity=0.7),
    Shot("premultiplied fade", "gradient", count=2, tint=(0.6, 1, 0.8), opacity=0.5),
    Shot("a loop's last blend", "clips", frame=3.5),
    Shot("atlas and views", "clips", frame=1, count=2, yaw=100),
    Shot("another view", "clips", frame=2, count=2, yaw=-160),
]
TRAVEL: Vector = (0.3, 0.1, -0.4)


def material(stem: str, tint: Vector = WHITE) -> list[str]:
    colour = tuple(own * part for own, part in zip(COLOURS.get(stem, WHITE), tint, strict=True))
    others = REPACKS[stem][1] if stem in REPACKS else ""
    return ["--set", f"material=(colour: {colour}, {others})"]


def export(engine: str, folder: Path) -> None:
    """All into one folder, where they must not clash."""
    for stem, options in BAKES.items():
        sixway("bake", *options, *SIZES, *material(stem), "--engine", engine, "-o", folder, "--name", stem)
    for stem, (options, _) in REPACKS.items():
        sixway("repack", folder / f"{STEM}.json", *options, *material(stem), "-o", folder, "--name", stem)


def described(shot: Shot, folder: Path) -> dict[str, Any]:
    """The shot, with its camera and with each particle as the stage places it."""
    manifest = json.loads((folder / f"{shot.stem}.json").read_text())
    sizes, offsets = (np.array([card[part] for card in manifest["cards"]]) for part in ("size", "offset"))
    low, high = (offsets - sizes / 2).min(axis=0), (offsets + sizes / 2).max(axis=0)
    metres = float((high - low).max())
    rim = manifest["margin"] / CELL
    half_height = (0.5 - rim) * float(high[1] - low[1]) / metres

    clips = manifest.get("clips", [manifest])
    duration, times = manifest["duration"], manifest["times"][: clips[0]["frames"]]
    seconds = float(np.interp(shot.frame, range(len(times) + 1), [*times, duration]))
    yaw, pitch, turn = map(math.radians, (shot.yaw, shot.pitch, shot.rotation))
    back = np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])
    right = np.array([math.cos(yaw), 0, -math.sin(yaw)])
    up = np.cross(back, right)
    x, y = (low + high) / (2 * metres)
    to_pivot = -(x * math.cos(turn) - y * math.sin(turn)) * right - (x * math.sin(turn) + y * math.cos(turn)) * up

    if shot.count:
        ages = [(seconds / LIFE + (number + 0.5) / shot.count) % 1 for number in range(shot.count)]
        played = LIFE if manifest["looping"] else duration
        moments = [(age * played, age * np.array(TRAVEL) + (0, -half_height / 2, 0)) for age in ages]
    else:
        moments = [(seconds, half_height * up * (1, 0, 1))]
    seeds = len(clips) // len({clip.get("yaw") for clip in clips})
    particles = [
        {"position": list(centre + to_pivot), "seconds": moment, "variation": (number % seeds + 0.5) / seeds}
        for number, (moment, centre) in enumerate(moments)
    ]
    camera = {"eye": list(2 * back), "field_of_view": FIELD_OF_VIEW, "side": SIDE, "background": BACKGROUND}
    playback = {"duration": duration, "looping": manifest["looping"], "size": 1 / metres, "particles": particles}
    return asdict(shot) | camera | playback | {"foot": -half_height}


def preview(shot: Shot, foot: float, folder: Path) -> Pixels:
    shapes = {"Directional": "", "Point": "(range: {})", "Spot": "(range: {}, outer_angle: 160, inner_angle: 150)"}
    lights = [
        f"(kind: {light.kind}{shapes[light.kind].format(light.range)}, position: {light.position}, target: (0, 0, 0),"
        f"colour: {light.colour}, intensity: {light.intensity}, shadows: (filter: {'Hard' if light.shadows else 'Off'}))"
        for light in shot.lights
    ]
    boxes = [
        f"(position: {box.position}, size: {box.size}, rotation: (0, {box.yaw}, 0), colour: {BLACK}, is_static: false)"
        for box in shot.boxes
    ]
    ambient = f"Colour(colour: {shot.ambient})"
    if shot.sky:
        panorama = folder / ".sky.exr"
        oiio.ImageBuf(np.array(shot.sky, np.float32).repeat(32, axis=0)[:, None].repeat(128, axis=1)).write(
            str(panorama)
        )
        ambient = f"Panorama(path: {json.dumps(str(panorama))})"
    stream = f"count: {shot.count}, life: {LIFE}, size: 1, fade: {shot.opacity}, travel: {TRAVEL}, random_start: 0"
    still = "radius: 0, scatter: 0, rotation: 0, spin: 0"
    kind = f"Particles({stream}, {still})" if shot.count else f"Card(rotation: {shot.rotation})"
    stage = (
        f"stage=(effect: (kind: {kind}, position: (0, {foot}, 0), cast_shadows: false), ground: (enabled: false),"
        f"background: Colour(colour: {(BACKGROUND,) * 3}), ambient: {ambient}, probes: Ambient,"
        f"lights: [{', '.join(lights)}], props: [{', '.join(boxes)}], baking: (resolution: 64, rays: 16),"
        f"camera: (yaw: {shot.yaw}, pitch: {shot.pitch}, distance: 2, target: (0, 0, 0), field_of_view: {FIELD_OF_VIEW}))"
    )
    picture = folder / ".preview.exr"
    options = ["--stage", "--frame", str(shot.frame), "--size", f"{SIDE}x{SIDE}", "--set", stage]
    sixway("preview", folder / f"{shot.stem}.json", "-o", picture, *options, *material(shot.stem, shot.tint))
    return read(picture)


def compare(engine: str, folder: Path, render: Callable[[str], bytes], chosen: Sequence[Shot] = SHOTS) -> None:
    """`render` takes the shots as JSON, and gives each one's linear RGBA floats, from the top row down."""
    export(engine, folder)
    shots = [described(shot, folder) for shot in chosen]
    pictures = np.frombuffer(render(json.dumps(shots)), np.float32).reshape(len(shots), SIDE, SIDE, 4)
    failed = []
    for shot, values, picture in zip(chosen, shots, pictures, strict=True):
        found, expected = (255 * to_srgb(light[..., :3]) for light in (picture, preview(shot, values["foot"], folder)))
        # No shot has smoke in its corner.
        shown, wanted = (np.abs(codes - expected[0, 0]).max(axis=2) > 1 for codes in (found, expected))
        if wanted.mean() < LEAST_SMOKE:
            sys.exit(f"the preview shows too little smoke in: {shot.name}")
        error = np.abs(found - expected)[shown | wanted]
        rms = float(np.sqrt(np.mean(error**2)))
        print(f"{shot.name:48} RMS {rms:.2f}, and 99% within {np.quantile(error, 0.99):.2f}, of 255")
        if not rms <= RMS_LIMIT:
            failed.append(shot.name)
    if failed:
        sys.exit(f"{engine} differs from the preview in: {'; '.join(failed)}")
    print(f"{engine} matches the preview")
