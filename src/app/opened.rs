//! Sheets that were made elsewhere, or exported earlier.

use std::path::Path;

use anyhow::Result;

use super::fields::Automatic;
use super::icon;
use super::scene::Page;
use crate::cancel::Cancel;
use crate::export::{Destination, Exported};
use crate::flipbook::Flipbook;
use crate::gpu::Gpu;
use crate::import::{self, ImportSettings, Opened};
use crate::preset::Preset;
use crate::preset::schema::Ron;

/// It stands in for the pages that decide a bake.
pub const PAGE: Page = Page { path: "sheets", name: "Opened sheets", glyph: icon::IMAGES };

#[derive(Clone, PartialEq)]
pub struct OpenedSheets {
    pub settings: Box<ImportSettings>,
    pub name: String,
}

pub fn extensions() -> Vec<&'static str> {
    import::EXTENSIONS.into_iter().chain(["json"]).collect()
}

impl OpenedSheets {
    /// The set that an image or a manifest belongs to, and the settings under which an export changes nothing.
    pub fn of(path: &Path) -> Result<(Self, Preset)> {
        let settings = ImportSettings::find(&[path.to_owned()])?.sheets;
        let (name, preset) = match settings.saved_preset()? {
            Some(saved) => (settings.name(), saved),
            // Images that cannot be read as they were found still open, so that their page can correct them.
            None => match settings.open() {
                Ok(opened) => (opened.resolved.name(), opened.preset),
                Err(_) => (settings.name(), Preset::default()),
            },
        };
        Ok((Self { settings: Box::new(settings), name }, preset))
    }

    /// The flipbook as `preset` would export it, and what the automatic settings came to.
    pub fn load(&self, preset: &Preset, gpu: &Gpu, cancel: &Cancel) -> Result<(Flipbook, Box<Automatic>)> {
        let opened = self.settings.open()?;
        let automatic = automatic(&opened);
        Ok((opened.adapt(preset, || Ok(gpu.clone()), cancel)?, automatic))
    }

    pub fn repack(
        &self,
        preset: &Preset,
        destination: &Destination,
        gpu: &Gpu,
        cancel: &Cancel,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Exported> {
        self.settings.open()?.repack(preset, destination, || Ok(gpu.clone()), cancel, progress)
    }
}

/// Under the page's own path stand the notes on what was read.
fn automatic(Opened { resolved, notes, .. }: &Opened) -> Box<Automatic> {
    let values = [
        ("sheets.layout", resolved.layout.to_ron()),
        ("sheets.grid", resolved.grid.to_ron()),
        ("sheets.frames", resolved.frames.to_ron()),
        ("sheets.transfer", resolved.transfer.to_ron()),
        ("sheets.alpha", resolved.alpha.to_ron()),
        ("sheets.looping", resolved.looping.to_ron()),
        ("sheets.numbered", resolved.numbered.to_ron()),
        ("sheets.fps", resolved.fps.to_ron()),
        ("sheets.width", resolved.width.to_ron()),
    ];
    values.into_iter().filter(|(_, ron)| ron != "None").chain([(PAGE.path, notes.join("\n"))]).collect()
}
