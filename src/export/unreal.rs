//! An editor script for Unreal 5, which imports the sheets and builds a material, an instance and a mesh.

use anyhow::{Context, Result};

use super::effect::{Effect, Language};
use super::template::{self, quoted};
use super::{ExportJob, Guidance, TextFile};
use crate::files::Values;
use crate::preset::export::Format;

pub(super) const SCRIPT_SUFFIX: &str = ".unreal.py";

const CENTIMETRES_PER_METRE: f32 = 100.0;
/// Its key in the record.
const EXPORT_ID: &str = "id";
/// The material's texture parameters.
const LIGHTMAP_A: &str = "LightmapA";
const LIGHTMAP_B: &str = "LightmapB";
const MOTION: &str = "Motion";
const EMISSION: &str = "Emission";

pub(super) fn files(job: &ExportJob) -> Result<Vec<TextFile>> {
    let (effect, name) = (Effect::of(job)?, job.destination.name(SCRIPT_SUFFIX));
    let earlier_id =
        job.set.earlier_values(&name).and_then(|values| u32::from_str_radix(values.get(EXPORT_ID)?, 16).ok());
    let id = format!("{:08x}", earlier_id.unwrap_or_else(|| fastrand::u32(..)));
    let (cutout, format) = (&job.flipbook.cutout, job.preset.export.format);
    let list = |items: Vec<String>| items.join(", ");
    let mut values = vec![
        ("name", template::identifier(&job.destination.name(""))),
        ("id", id.clone()),
        ("sheets", sheets(&effect, format)),
        ("has_mipmaps", python_bool(effect.mipmaps).to_owned()),
        ("colour", list(effect.colour.to_array().map(|part| format!("{part:?}")).into())),
        ("scalars", scalars(&effect)),
        ("true_size", format!("{:?}", true_size(&effect))),
        ("corners", list(cutout.corners().iter().map(|corner| format!("{:?}", (corner.x, corner.y))).collect())),
        ("triangles", list(cutout.triangles().map(|corners| format!("{:?}", <(_, _, _)>::from(corners))).collect())),
    ];
    values.extend(custom_nodes(&effect, format)?);
    let script = TextFile::new(name, template::fill("unreal/script.py", &values)?);
    Ok(vec![TextFile { values: Values::from([(EXPORT_ID.to_owned(), id)]), ..script }])
}

pub(super) fn guidance(job: &ExportJob) -> Guidance {
    let (stem, script) = (job.destination.name(""), job.destination.name(SCRIPT_SUFFIX));
    let next_step = format!(
        "In Unreal, run {script} with Tools > Execute Python Script, and drag SM_{} into the level.",
        template::identifier(&stem)
    );
    let (format, effect) = (job.preset.export.format, &job.preset.stage.effect);
    let limits = [
        (true, "The sun and the sky light reach the smoke. Point, spot and rect lights do not."),
        (effect.cast_shadows || effect.receive_shadows, "The smoke neither casts nor receives shadows."),
        (job.flipbook.cutout.area() < 1.0, "Only the mesh has the cut-out. A Niagara sprite is drawn as a quad."),
        (
            matches!(format, Format::Png | Format::Png16),
            "Unreal may repaint a PNG's texels that are both pure white and transparent. It leaves a TGA's alone.",
        ),
    ];
    Guidance::new(next_step, limits)
}

/// In whole centimetres.
fn true_size(effect: &Effect) -> f32 {
    (CENTIMETRES_PER_METRE * effect.true_size()).round().max(1.0)
}

fn python_bool(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

/// Unreal takes an image of 16 bits as linear, whatever it is told.
fn sampler_decodes(effect: &Effect, format: Format) -> bool {
    effect.is_srgb && format != Format::Png16
}

fn sheets(effect: &Effect, format: Format) -> String {
    let light = (sampler_decodes(effect, format), if format == Format::Exr { "TC_HDR" } else { "TC_BC7" });
    let sheets = [
        (LIGHTMAP_A, Some(effect.lightmap_a), light),
        (LIGHTMAP_B, Some(effect.lightmap_b), light),
        // This is Unreal's name for 8 bits a channel without compression.
        (MOTION, effect.motion_sheet, (false, "TC_VECTOR_DISPLACEMENTMAP")),
        (EMISSION, effect.emission_sheet, light),
    ];
    let lines = sheets.into_iter().filter_map(|(parameter, file, (srgb, compression))| {
        let (file, srgb) = (quoted(file?), python_bool(srgb));
        Some(format!("    Sheet(\"{parameter}\", {file}, {srgb}, unreal.TextureCompressionSettings.{compression}),"))
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn scalars(effect: &Effect) -> String {
    let scalars = [
        ("UseAbsorption", f32::from(effect.absorption.is_some())),
        ("Absorption", effect.absorption.unwrap_or(0.5)),
        ("FireStrength", effect.emission),
        ("FireIgnoresExposure", 1.0),
        ("SunStrength", 1.0),
        ("SkyStrength", 1.0),
        ("Fade", 1.0),
        ("SoftDepth", CENTIMETRES_PER_METRE * effect.softness),
        ("Autoplay", 1.0),
        ("Progress", 0.0),
        ("RandomStart", f32::from(effect.looping)),
        ("Variation", 0.0),
    ];
    let scalars = scalars.into_iter().chain(effect.motion_sheet.map(|_| ("MotionScale", effect.motion_scale)));
    scalars.map(|(name, value)| format!("    \"{name}\": {value:?},")).collect::<Vec<_>>().join("\n")
}

/// The HLSL that both Custom nodes start with, and the rest of each.
fn custom_nodes(effect: &Effect, format: Format) -> Result<[(&'static str, String); 3]> {
    // A sheet that is not read needs a stand-in as an argument.
    let parameter = |sheet: Option<&str>, name: &str| sheet.map_or(LIGHTMAP_A, |_| name).to_owned();
    // The functions go into a struct, where FXC allows no other struct.
    let library = effect.library(Language::Hlsl)?;
    let (structs, functions) = library.rsplit_once("\n};\n").context("the shading library has no struct")?;
    let values = [
        ("structs", structs.to_owned()),
        ("functions", functions.to_owned()),
        ("true_size", format!("{:?}", true_size(effect))),
        ("duration", format!("{:?}", effect.duration)),
        ("loops", effect.looping.to_string()),
        ("motion_scale", effect.motion_sheet.map_or("0.0", |_| "MotionScale").to_owned()),
        ("has_motion", effect.motion_sheet.is_some().to_string()),
        ("decodes", (effect.is_srgb && !sampler_decodes(effect, format)).to_string()),
        ("motion_sheet", parameter(effect.motion_sheet, MOTION)),
        ("emission_sheet", parameter(effect.emission_sheet, EMISSION)),
    ];
    let fill = |part: &'static str| anyhow::Ok((part, template::fill(&format!("unreal/{part}.hlsl"), &values)?));
    Ok([fill("shared")?, fill("vertex")?, fill("pixel")?])
}
