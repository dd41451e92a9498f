//! What Unity needs beside the sheets.

mod keys;
mod meta;
mod prefab;
mod settings;
mod shader;
mod yaml;

use std::collections::BTreeMap;

use anyhow::Result;

pub(super) use self::prefab::ASSETS;
pub use self::settings::UnitySetting;
pub(super) use self::settings::settings;
use super::{ExportJob, Guidance, TextFile};
use crate::preset::export::{ChannelLayout, Export, Format, UnityTarget};

pub(super) const META_SUFFIX: &str = ".meta";
pub(super) const VALUES_SUFFIX: &str = ".unity.txt";

/// The files that are no import settings.
pub(super) fn suffixes(export: &Export) -> Vec<&'static str> {
    let assets = ASSETS.iter().filter(|_| has_prefab(export)).map(|(suffix, _)| *suffix);
    assets.chain([VALUES_SUFFIX]).collect()
}

/// Its shader reads whole sheets in the Unity layout, and its material finds them by the guids of their `.meta`.
fn has_prefab(export: &Export) -> bool {
    export.unity_target == UnityTarget::Prefab
        && export.layout == ChannelLayout::Unity
        && !export.frames
        && export.format != Format::Dds
}

pub(super) fn files(job: &ExportJob) -> Result<Vec<TextFile>> {
    let (mut texts, mut guids) = (Vec::new(), BTreeMap::new());
    // Unity reads DDS with another importer, which has none of these settings.
    for output in job.outputs.iter().filter(|output| output.format != Format::Dds) {
        for name in output.names() {
            let meta = meta::of_texture(job, output, format!("{name}{META_SUFFIX}"))?;
            guids.insert(name, meta::guid_of(&meta)?.to_owned());
            texts.push(meta);
        }
    }
    if has_prefab(&job.preset.export) {
        texts.extend(prefab::files(job, &guids)?);
    }
    let heading = "Values for a Visual Effect Graph. Colours are linear, and curves run straight between their keys.";
    let values = format!("{heading}\n\n{}", UnitySetting::table(&settings(job)));
    texts.push(TextFile::new(job.destination.name(VALUES_SUFFIX), values));
    Ok(texts)
}

pub(super) fn guidance(job: &ExportJob) -> Guidance {
    let (export, clips, effect) = (&job.preset.export, &job.flipbook.clips, &job.preset.stage.effect);
    let values = job.destination.name(VALUES_SUFFIX);
    if !has_prefab(export) {
        let limits = [
            (
                export.unity_target == UnityTarget::Prefab,
                "There is no prefab, since that needs whole sheets in the Unity layout, in any format but DDS.",
            ),
            (clips.len() > 1, "These values play only the first clip."),
        ];
        return Guidance::new(
            format!("Add a lit quad output to a VFX Graph, and enter the values of {values}."),
            limits,
        );
    }
    let for_hdrp = if clips.first().zooms() {
        "The prefab is for URP and Built-in. For HDRP, export again with the Unity target VFX Graph."
    } else {
        &format!("The prefab is for URP and Built-in. For HDRP, enter the values of {values} in a VFX Graph.")
    };
    let limits = [
        (true, for_hdrp),
        (effect.receive_shadows, "Built-in casts no shadows onto transparent things. URP does."),
        (effect.cast_shadows, "The smoke's own shadow is dithered, and so grainier than on the stage."),
    ];
    Guidance::new(format!("In Unity, drag {} into the scene.", job.destination.name(prefab::PREFAB_SUFFIX)), limits)
}
