//! What Unity needs beside the sheets.

mod keys;
mod meta;
mod settings;

use anyhow::Result;

use self::meta::meta;
pub use self::settings::UnitySetting;
pub(super) use self::settings::settings;
use super::{ExportJob, Guidance, TextFile};
use crate::preset::export::Format;

pub(super) const META_SUFFIX: &str = ".meta";
pub(super) const VALUES_SUFFIX: &str = ".unity.txt";

pub(super) fn files(job: &ExportJob) -> Result<Vec<TextFile>> {
    let mut texts = Vec::new();
    // Unity reads DDS with another importer, which has none of these settings.
    for output in job.outputs.iter().filter(|output| output.format != Format::Dds) {
        for name in output.names() {
            texts.push(meta(job, output, name + META_SUFFIX)?);
        }
    }
    let heading = "Values for a Visual Effect Graph. Colours are linear, and curves run straight between their keys.";
    let values = format!("{heading}\n\n{}", UnitySetting::table(&settings(job)));
    texts.push(TextFile::new(job.destination.name(VALUES_SUFFIX), values));
    Ok(texts)
}

pub(super) fn guidance(job: &ExportJob) -> Guidance {
    let values = job.destination.name(VALUES_SUFFIX);
    Guidance::new(format!("Add a lit quad output to a VFX Graph, and enter the values of {values}."), [])
}
