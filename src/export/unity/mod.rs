//! What Unity needs beside the sheets.

mod meta;
mod settings;

use anyhow::Result;

use self::meta::meta;
pub use self::settings::Setting;
pub(super) use self::settings::settings;
use super::{Job, Text};
use crate::preset::export::Format;

pub(super) fn files(job: &Job) -> Result<Vec<Text>> {
    let mut texts = Vec::new();
    // Unity reads DDS with another importer, which has none of these settings.
    for output in job.outputs.iter().filter(|output| output.format != Format::Dds) {
        for name in output.names().map(|name| name + ".meta") {
            let text = meta(output, job.destination.existing(&name)?.as_deref())?;
            texts.push((name, text));
        }
    }
    let heading = "Values for a lit particle output of the Visual Effect Graph. Colours are linear, and curves run straight between their keys.";
    texts.push((job.destination.name(".unity.txt"), format!("{heading}\n\n{}", Setting::table(&settings(job)))));
    Ok(texts)
}
