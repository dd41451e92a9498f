//! A material and a demo page for three.js.

use anyhow::Result;
use glam::Vec2;
use serde::Serialize;

use super::effect::{Effect, Language};
use super::manifest::Manifest;
use super::{ExportJob, Guidance, TextFile, template};

pub(super) const MODULE_SUFFIX: &str = ".three.js";
pub(super) const PAGE_SUFFIX: &str = ".html";

/// The module's `effect`.
#[derive(Serialize)]
struct Described<'a> {
    #[serde(flatten)]
    effect: &'a Effect<'a>,
    corners: &'a [Vec2],
    triangles: Vec<[usize; 3]>,
}

pub(super) fn files(job: &ExportJob) -> Result<Vec<TextFile>> {
    let (effect, cutout) = (Effect::of(job)?, &job.flipbook.cutout);
    let described = Described { effect: &effect, corners: cutout.corners(), triangles: cutout.triangles().collect() };
    let module_name = job.destination.name(MODULE_SUFFIX);
    // The shaders stand in template literals. They hold numbers of the user's, but no text.
    let module = [
        ("manifest", literal(&Manifest::of(job))?),
        ("effect", literal(&described)?),
        ("library", effect.library(Language::Glsl)?),
        ("vertex", template::fill("three.vert", &[])?),
        ("fragment", template::fill("three.frag", &[])?),
    ];
    let page = [("title", literal(&job.destination.name(""))?), ("module", literal(&module_name)?)];
    Ok(vec![
        TextFile::new(module_name, template::fill("three.js", &module)?),
        TextFile::new(job.destination.name(PAGE_SUFFIX), template::fill("three.html", &page)?),
    ])
}

pub(super) fn guidance(job: &ExportJob) -> Guidance {
    let on_stage = &job.preset.stage.effect;
    Guidance::new(
        format!("Import loadSmoke from {}, and add what it loads to your scene.", job.destination.name(MODULE_SUFFIX)),
        [
            (
                on_stage.cast_shadows,
                "The smoke casts no shadow, since three.js's shadow maps hold only what is opaque.",
            ),
            (
                on_stage.softness > 0.0,
                "It fades into surfaces only once you give it the scene's depth, with setSceneDepth.",
            ),
        ],
    )
}

/// A JavaScript literal that is also safe inside a page's script element.
fn literal(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
