//! One shader with a SubShader for each render pipeline, around the shading library.

use anyhow::Result;

use crate::export::effect::{Effect, Language};
use crate::export::template;
use crate::picture::to_srgb;

/// Ranges of URP's versions, each with its keyword for Forward+ and whether it has Adaptive Probe Volumes.
const URP_VERSIONS: [(&str, &str, bool); 3] = [
    ("17.1", "_CLUSTER_LIGHT_LOOP", true),
    ("[17.0,17.1)", "_FORWARD_PLUS", true),
    ("[14.0,17.0)", "_FORWARD_PLUS", false),
];
const PROBE_VOLUME_KEYWORDS: &str =
    "#include_with_pragmas \"Packages/com.unity.render-pipelines.universal/ShaderLibrary/ProbeVolumeVariants.hlsl\"";

pub(super) fn write(effect: &Effect, stem: &str, guid: &str) -> Result<String> {
    let urp = |(versions, forward_plus, has_probe_volumes): (&str, &str, bool)| {
        let probe_volumes = if has_probe_volumes { PROBE_VOLUME_KEYWORDS } else { "" };
        let values = [("versions", versions), ("forward_plus", forward_plus), ("probe_volumes", probe_volumes)];
        template::fill("unity/urp.shader", &values.map(|(name, value)| (name, value.to_owned())))
    };
    let mut subshaders = URP_VERSIONS.into_iter().map(urp).collect::<Result<Vec<_>>>()?;
    let forward = template::fill("unity/built_in_forward.hlsl", &[])?;
    subshaders.push(template::fill("unity/built_in.shader", &[("forward", forward.trim_end().to_owned())])?);

    let sprite = [
        ("loops", switch(effect.looping)),
        ("has_motion", switch(effect.motion_sheet.is_some())),
        ("has_emission_sheet", switch(effect.emission_sheet.is_some())),
        ("is_srgb", switch(effect.is_srgb)),
        ("has_mipmaps", switch(effect.mipmaps)),
        ("true_size", format!("{:?}", effect.true_size())),
    ];
    let hidden_without = |sheet: Option<&str>| if sheet.is_some() { "" } else { "[HideInInspector] " }.to_owned();
    let mut values = vec![
        // Shaders share one menu, so the guid tells apart two exports of one name.
        ("name", format!("sixway/{} {}", template::identifier(stem), &guid[..8])),
        ("motion_attribute", hidden_without(effect.motion_sheet)),
        ("emission_attribute", hidden_without(effect.emission_sheet)),
        ("colour", effect.colour.to_array().map(|part| to_srgb(part).to_string()).join(", ")),
        ("library", effect.library(Language::Hlsl)?),
        ("sprite", template::fill("unity/sprite.hlsl", &sprite)?),
        ("subshaders", subshaders.join("\n").trim_end().to_owned()),
    ];
    values.extend(numbers(effect));
    template::fill("unity/shader.shader", &values)
}

/// The properties that hold one number, as they are exported.
pub(super) fn numbers(effect: &Effect) -> [(&'static str, String); 9] {
    [
        ("_UseAbsorption", switch(effect.absorption.is_some())),
        ("_Absorption", effect.absorption.unwrap_or(0.5).to_string()),
        ("_FireStrength", effect.emission.to_string()),
        ("_MotionScale", effect.motion_scale.to_string()),
        ("_Softness", effect.softness.to_string()),
        ("_RandomStart", switch(effect.looping)),
        ("_FaceCamera", switch(effect.clips.views() > 1)),
        ("_CastShadows", switch(effect.casts_shadows)),
        ("_ReceiveShadows", switch(effect.receives_shadows)),
    ]
}

fn switch(is_on: bool) -> String {
    u8::from(is_on).to_string()
}
