"""Builds a six-way lit effect in Unreal 5, from the sheets beside this file. Written by sixway.

Run it in the editor: Tools > Execute Python Script. Then drag the static mesh into a level, or give the material
instance to a Niagara sprite renderer. Run it again after each export: the instance keeps your changes.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

import unreal


class Sheet(NamedTuple):
    parameter: str
    file: str
    srgb: bool
    compression: unreal.TextureCompressionSettings


# The assets go into a folder of their own under this one.
ROOT = "/Game/Sixway"
NAME = "@name@"
# Tells this export's assets from those of another with the same name.
EXPORT_ID = "@id@"
SHEETS = [
@sheets@
]
HAS_MIPMAPS = @has_mipmaps@
COLOUR = (@colour@)
# Lengths are in centimetres.
SCALARS: dict[str, float] = {
@scalars@
}
# The Sprite Size at which the effect has its true size.
TRUE_SIZE = @true_size@
# The cut-out, from the top left of its card.
CORNERS: list[tuple[float, float]] = [@corners@]
TRIANGLES: list[tuple[int, int, int]] = [@triangles@]

EXPORT_TAG = unreal.Name("SixwayExport")
MATERIAL_HASH_TAG = unreal.Name("SixwayMaterialHash")

Editing = unreal.MaterialEditingLibrary
Item = TypeVar("Item")
Asset = TypeVar("Asset", bound=unreal.Object)
Subsystem = TypeVar("Subsystem", bound=unreal.EditorSubsystem)
# A node, and the name of one of its outputs. No name means the first.
Pin = tuple[unreal.MaterialExpression, str]


def subsystem(kind: type[Subsystem]) -> Subsystem:
    return kind.cast(unreal.get_editor_subsystem(kind))


Assets = subsystem(unreal.EditorAssetSubsystem)


def array(kind: type[Item], items: Iterable[Item]) -> unreal.Array[Item]:
    return unreal.Array.cast(kind, list(items))


def own_folder() -> str:
    """One that holds nothing under our names but what this export has made."""
    names = [f"M_{NAME}", f"MI_{NAME}", f"SM_{NAME}", *(f"T_{NAME}_{sheet.parameter}" for sheet in SHEETS)]
    plain, unique = f"{ROOT}/{NAME}", f"{ROOT}/{NAME}_{EXPORT_ID}"
    for folder in [unique] if Assets.does_directory_exist(unique) else [plain, unique]:
        paths = [f"{folder}/{name}" for name in names if Assets.does_asset_exist(f"{folder}/{name}")]
        foreign = [path for path in paths if Assets.get_metadata_tag(Assets.load_asset(path), EXPORT_TAG) != EXPORT_ID]
        if not foreign:
            return folder
    raise RuntimeError(f"sixway did not make {', '.join(foreign)}, and will not replace it. Move or rename it")


def save(asset: unreal.Object) -> None:
    if not Assets.save_loaded_asset(asset, False):
        raise RuntimeError(f"cannot save {asset.get_path_name()}")


def load_or_create(folder: str, name: str, kind: type[Asset], factory: unreal.Factory | None) -> tuple[Asset, bool]:
    """The asset, and whether it is new."""
    if Assets.does_asset_exist(f"{folder}/{name}"):
        return kind.cast(Assets.load_asset(f"{folder}/{name}")), False
    tools = unreal.AssetToolsHelpers.get_asset_tools()
    # Without a factory Unreal makes an empty object, which its stub does not tell.
    asset = tools.create_asset(name, folder, kind.static_class(), factory)  # type: ignore[arg-type]
    if not asset:
        raise RuntimeError(f"cannot create {folder}/{name}")
    Assets.set_metadata_tag(asset, EXPORT_TAG, EXPORT_ID)
    return kind.cast(asset), True


def import_sheet(folder: str, sheet: Sheet) -> unreal.Texture2D:
    name, file = f"T_{NAME}_{sheet.parameter}", Path(__file__).resolve().with_name(sheet.file)
    is_new = not Assets.does_asset_exist(f"{folder}/{name}")
    task = unreal.AssetImportTask()
    task.set_editor_properties(
        {
            "filename": str(file),
            "destination_path": folder,
            "destination_name": name,
            # Naming the factory keeps the project's Interchange pipelines out of it.
            "factory": unreal.TextureFactory(),
            "automated": True,
            "replace_existing": True,
            "replace_existing_settings": False,
        }
    )
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks(array(unreal.AssetImportTask, [task]))
    if not task.get_editor_property("imported_object_paths"):
        raise RuntimeError(f"cannot import {file}. Keep this script beside the sheets")
    texture = unreal.Texture2D.cast(Assets.load_asset(f"{folder}/{name}"))
    Assets.set_metadata_tag(texture, EXPORT_TAG, EXPORT_ID)

    # The material's samplers depend on these two.
    settings: dict[str, object] = {"srgb": sheet.srgb, "virtual_texture_streaming": False}
    high_range = unreal.TextureCompressionSettings.TC_HDR
    was_high_range = texture.get_editor_property("compression_settings") == high_range
    if is_new or was_high_range != (sheet.compression == high_range):
        settings["compression_settings"] = sheet.compression
    if is_new:
        mipmaps = unreal.TextureMipGenSettings
        settings["mip_gen_settings"] = mipmaps.TMGS_SIMPLE_AVERAGE if HAS_MIPMAPS else mipmaps.TMGS_NO_MIPMAPS
        settings["lod_group"] = unreal.TextureGroup.TEXTUREGROUP_EFFECTS
        settings["flip_green_channel"] = False
        # The streamer cannot see which texels a Custom node reads.
        settings["never_stream"] = True
    texture.set_editor_properties(settings)
    save(texture)
    return texture


class Graph:
    """Adds nodes to a material."""

    def __init__(self, material: unreal.Material) -> None:
        self.material = material

    def node(
        self, kind: type[unreal.MaterialExpression], sources: dict[str, Pin] | None = None, **values: object
    ) -> Pin:
        node = Editing.create_material_expression(self.material, kind.static_class())
        if values:
            node.set_editor_properties(values)
        for name, (source, output) in (sources or {}).items():
            if not Editing.connect_material_expressions(source, output, node, name):
                raise RuntimeError(f"cannot connect the input {name!r} of {kind.__name__}")
        return node, ""

    def parameter(self, kind: type[unreal.MaterialExpression], name: str, **values: object) -> Pin:
        return self.node(kind, None, parameter_name=unreal.Name(name), group=unreal.Name("Sixway"), **values)

    def custom(self, name: str, code: str, output: unreal.CustomMaterialOutputType, inputs: dict[str, Pin]) -> Pin:
        pins = [unreal.CustomInput() for _ in inputs]
        for pin, input_name in zip(pins, inputs):
            pin.set_editor_property("input_name", unreal.Name(input_name))
        values = {"description": name, "code": SHARED_CODE + code, "output_type": output}
        return self.node(unreal.MaterialExpressionCustom, inputs, inputs=array(unreal.CustomInput, pins), **values)

    def constant(self, x: float, y: float, z: float) -> Pin:
        return self.node(unreal.MaterialExpressionConstant3Vector, None, constant=unreal.LinearColor(x, y, z, 0.0))

    def to_eye(self, position: Pin) -> Pin:
        """A difference keeps its precision far from the world's origin, where a position would not."""
        eye = self.node(unreal.MaterialExpressionCameraPositionWS)
        return self.node(unreal.MaterialExpressionSubtract, {"A": eye, "B": position})

    def local_axis(self, x: float, y: float, z: float) -> Pin:
        return self.node(
            unreal.MaterialExpressionTransform,
            {"": self.constant(x, y, z)},
            transform_source_type=unreal.MaterialVectorCoordTransformSource.TRANSFORMSOURCE_LOCAL,
            transform_type=unreal.MaterialVectorCoordTransform.TRANSFORM_WORLD,
        )

    def local_origin(self) -> Pin:
        return self.node(
            unreal.MaterialExpressionTransformPosition,
            {"": self.constant(0.0, 0.0, 0.0)},
            transform_source_type=unreal.MaterialPositionTransformSource.TRANSFORMPOSSOURCE_LOCAL,
            transform_type=unreal.MaterialPositionTransformSource.TRANSFORMPOSSOURCE_WORLD,
        )

    def output(self, pin: Pin, target: unreal.MaterialProperty) -> None:
        if not Editing.connect_material_property(pin[0], pin[1], target):
            raise RuntimeError(f"cannot connect {target}")


def build_graph(material: unreal.Material, textures: list[unreal.Texture2D]) -> None:
    # One call may leave some behind, since it deletes from the list that it walks.
    for _ in range(Editing.get_num_material_expressions(material)):
        Editing.delete_all_material_expressions(material)
    graph = Graph(material)
    scalar = unreal.MaterialExpressionScalarParameter
    scalars = {name: graph.parameter(scalar, name, default_value=value) for name, value in SCALARS.items()}
    shared = {
        "Place": graph.node(unreal.MaterialExpressionTextureCoordinate),
        "Seconds": graph.node(unreal.MaterialExpressionTime),
        "SpriteSize": graph.node(unreal.MaterialExpressionParticleSize),
        "SpriteRotation": graph.node(unreal.MaterialExpressionParticleSpriteRotation),
        "SpriteAge": graph.node(unreal.MaterialExpressionParticleRelativeTime),
        "SpriteRandom": graph.node(unreal.MaterialExpressionParticleRandom),
        "SpriteToEye": graph.to_eye(graph.node(unreal.MaterialExpressionParticlePositionWS)),
        "MeshToEye": graph.to_eye(graph.local_origin()),
        "LocalFront": graph.local_axis(1.0, 0.0, 0.0),
        "LocalUp": graph.local_axis(0.0, 0.0, 1.0),
        **scalars,
    }
    outputs, targets = unreal.CustomMaterialOutputType, unreal.MaterialProperty

    corner_to_eye = graph.to_eye(graph.node(unreal.MaterialExpressionWorldPosition))
    offset = graph.custom("Card", VERTEX_CODE, outputs.CMOT_FLOAT3, {**shared, "CornerToEye": corner_to_eye})
    graph.output(offset, targets.MP_WORLD_POSITION_OFFSET)

    particle_colour, _ = graph.node(unreal.MaterialExpressionParticleColor)
    tint = unreal.LinearColor(*COLOUR, 1.0)
    inputs = {
        **shared,
        "SmokeColor": graph.parameter(unreal.MaterialExpressionVectorParameter, "SmokeColor", default_value=tint),
        "SpriteColor": (particle_colour, ""),
        "SpriteAlpha": (particle_colour, "A"),
        "SurfaceDepth": graph.node(unreal.MaterialExpressionSceneDepth),
        "OwnDepth": graph.node(unreal.MaterialExpressionPixelDepth),
        "Exposure": graph.node(unreal.MaterialExpressionEyeAdaptation),
    }
    samplers = unreal.MaterialSamplerType
    for sheet, texture in zip(SHEETS, textures):
        inputs[sheet.parameter] = graph.parameter(
            unreal.MaterialExpressionTextureObjectParameter,
            sheet.parameter,
            texture=texture,
            sampler_type=samplers.SAMPLERTYPE_COLOR if sheet.srgb else samplers.SAMPLERTYPE_LINEAR_COLOR,
        )
    shaded = {"": graph.custom("Smoke", PIXEL_CODE, outputs.CMOT_FLOAT4, inputs)}
    mask = unreal.MaterialExpressionComponentMask
    graph.output(graph.node(mask, shaded, r=True, g=True, b=True, a=False), targets.MP_EMISSIVE_COLOR)
    graph.output(graph.node(mask, shaded, r=False, g=False, b=False, a=True), targets.MP_OPACITY)
    Editing.layout_material_expressions(material)


def saved_hash(asset: unreal.Object) -> str:
    file = Path(unreal.SystemLibrary.get_system_path(asset))
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""


def build_material(folder: str, textures: list[unreal.Texture2D]) -> unreal.MaterialInstanceConstant:
    material, is_new = load_or_create(folder, f"M_{NAME}", unreal.Material, unreal.MaterialFactoryNew())
    factory = unreal.MaterialInstanceConstantFactoryNew()
    instance, is_new_instance = load_or_create(folder, f"MI_{NAME}", unreal.MaterialInstanceConstant, factory)
    if is_new:
        material.set_editor_properties(
            {
                "blend_mode": unreal.BlendMode.BLEND_ALPHA_COMPOSITE,
                "shading_model": unreal.MaterialShadingModel.MSM_UNLIT,
                "two_sided": True,
                # Half floats cannot address a texel of a large sheet.
                "float_precision_mode": unreal.MaterialFloatPrecisionMode.MFPM_FULL_MATERIAL_EXPRESSION_ONLY,
                "used_with_niagara_sprites": True,
            }
        )
    else:
        # Saving first brings edits that are only in memory into the comparison.
        Assets.save_loaded_asset(material, True)
        if saved_hash(material) != Assets.get_metadata_tag(instance, MATERIAL_HASH_TAG):
            original = f"{folder}/M_{NAME}"
            kept, _ = unreal.AssetToolsHelpers.get_asset_tools().create_unique_asset_name(original, "_kept")
            save(Assets.duplicate_asset(original, kept))
            unreal.log_warning(f"sixway: {original} had been changed, so it is kept as {kept}")
    build_graph(material, textures)
    Editing.recompile_material(material)
    save(material)

    # The export's values are the material's defaults, so all that the instance overrides is its user's.
    if is_new or is_new_instance:
        Editing.set_material_instance_parent(instance, material)
    Editing.update_material_instance(instance)
    Assets.set_metadata_tag(instance, MATERIAL_HASH_TAG, saved_hash(material))
    save(instance)
    return instance


def build_mesh(folder: str, instance: unreal.MaterialInstanceConstant) -> None:
    """The material places each corner by its texture coordinates. The positions only serve the editor."""
    mesh, is_new = load_or_create(folder, f"SM_{NAME}", unreal.StaticMesh, None)
    description = unreal.StaticMesh.create_static_mesh_description(mesh)
    group = description.create_polygon_group()
    slot = mesh.add_material(instance) if is_new else unreal.Name(instance.get_name())
    description.set_polygon_group_material_slot_name(group, slot)
    corners = []
    for u, v in CORNERS:
        vertex = description.create_vertex()
        description.set_vertex_position(vertex, unreal.Vector(0.0, (0.5 - u) * TRUE_SIZE, (0.5 - v) * TRUE_SIZE))
        corners.append(description.create_vertex_instance(vertex))
        description.set_vertex_instance_uv(corners[-1], unreal.Vector2D(u, v), 0)
    for triangle in TRIANGLES:
        description.create_triangle(group, array(unreal.VertexInstanceID, (corners[index] for index in triangle)))
    mesh.build_from_static_mesh_descriptions(array(unreal.StaticMeshDescription, [description]), False, False)
    # Otherwise the card, unseen and unturned, would stop line traces.
    subsystem(unreal.StaticMeshEditorSubsystem).enable_section_collision(mesh, False, 0, 0)

    # Out to a cube that holds the card, whichever way it turns.
    us, vs = zip(*CORNERS)
    positive = unreal.Vector(0.5 * TRUE_SIZE, min(us) * TRUE_SIZE, min(vs) * TRUE_SIZE)
    negative = unreal.Vector(0.5 * TRUE_SIZE, (1.0 - max(us)) * TRUE_SIZE, (1.0 - max(vs)) * TRUE_SIZE)
    mesh.set_editor_properties({"positive_bounds_extension": positive, "negative_bounds_extension": negative})
    save(mesh)


def main() -> None:
    folder = own_folder()
    instance = build_material(folder, [import_sheet(folder, sheet) for sheet in SHEETS])
    build_mesh(folder, instance)
    unreal.EditorUtilityLibrary.sync_browser_to_folders(array(str, [folder]))
    unreal.log(f"sixway: drag {folder}/SM_{NAME} into a level, or give MI_{NAME} to sprites of size {TRUE_SIZE:g}")


# The HLSL of the two Custom nodes. Each is this text, and then its own.
SHARED_CODE = r"""
@shared@
"""

VERTEX_CODE = r"""
@vertex@
"""

PIXEL_CODE = r"""
@pixel@
"""

if __name__ == "__main__":
    main()
