"""The Custom nodes of a material in the model of Unreal, as HLSL."""

from unreal_model import Instance, input_names

# How many numbers each kind of node gives, less `MaterialExpression`. Any other gives one.
WIDTHS = {"TextureCoordinate": 2, "ParticleSize": 2, "ParticleSpriteRotation": 2}
WIDTHS |= dict.fromkeys(["Subtract", "Transform", "VectorParameter", "ParticleColor"], 3)
# What the Custom nodes use of Unreal's shaders, which compile only with files that the engine generates.
ENGINE = """
#define FEATURE_LEVEL_ES3_1 2
struct ViewState {
    float3 ViewRight, ViewUp, ViewForward, DirectionalLightDirection;
    float4 DirectionalLightColor, SkyLightColor;
};
ViewState ResolvedView;
struct ViewArrays {
    float4 SkyIrradianceEnvironmentMap[8], MobileSkyIrradianceEnvironmentMap[8];
};
ViewArrays View;
float4 Texture2DSample(Texture2D sheet, SamplerState filtering, float2 uv) { return sheet.Sample(filtering, uv); }
#if HAS_SKY_MACRO
#define SkyIrradianceEnvironmentMap View.SkyIrradianceEnvironmentMap
#endif
"""
VERTEX_ENTRY = """
float4x4 from_eye_to_clip;
float4 main(float3 CornerToEye : POSITION, inout float2 Place : TEXCOORD0) : SV_Position {
    return mul(from_eye_to_clip, float4(Custom(ARGUMENTS) - CornerToEye, 1));
}
"""
PIXEL_ENTRY = "float4 main(float2 Place : TEXCOORD0) : SV_Target { return Custom(ARGUMENTS); }"


def custom_nodes(material: Instance) -> tuple[Instance, Instance]:
    """That of the vertex stage, and that of the pixel stage."""
    [(pixel_node, _)] = material.sources["MP_EMISSIVE_COLOR"][0].sources.values()
    return material.sources["MP_WORLD_POSITION_OFFSET"][0], pixel_node


def as_shader(node: Instance) -> str:
    """The node in a function, as Unreal's material translator declares it, and an entry point that calls that.

    Each input is a uniform `given_NAME`, but for the two that differ between a card's corners.
    """
    parameters = []
    for name in input_names(node):
        source, output = node.sources[name]
        kind = type(source).__name__.removeprefix("MaterialExpression")
        if kind == "TextureObjectParameter":
            parameters += [("Texture2D", name), ("SamplerState", f"{name}Sampler")]
        else:
            width = 1 if output == "A" else WIDTHS.get(kind, 1)
            parameters.append((f"float{width if width > 1 else ''}", name))
    result = node.properties["output_type"].arguments[0].removeprefix("CMOT_").lower()
    declared = ", ".join(f"{kind} {name}" for kind, name in parameters)
    uniforms = "".join(f"{kind} given_{name};\n" for kind, name in parameters)
    arguments = ", ".join(name if name in ["Place", "CornerToEye"] else f"given_{name}" for _, name in parameters)
    entry = (PIXEL_ENTRY if result == "float4" else VERTEX_ENTRY).replace("ARGUMENTS", arguments)
    return f"{ENGINE}{result} Custom({declared}) {{\n{node.properties['code']}\n}}\n{uniforms}{entry}"
