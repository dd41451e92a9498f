//! `repack`: writes existing sheets again, changing only what is asked.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use glam::UVec2;

use super::import_options::{self, ImportOptions};
use super::options::{FileOptions, OutputOptions, assignment, pair};
use super::session::cancel_on_interrupt;
use super::{WrongUsage, print_export, tell};
use crate::export::Destination;
use crate::gpu::Gpu;
use crate::import::Images;
use crate::preset::Preset;

#[derive(Args)]
pub struct Repack {
    /// A bake's manifest; or a set of images, of which one is enough if their names tell the others
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: OutputOptions,
    /// Also make motion vectors, from the pictures. One ordinary flipbook can be given them too
    #[arg(long)]
    motion: bool,
    /// A field of a preset's export or material section, such as material.colour=(0.5,0.4,0.3). May be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The sheets' columns x rows, where they are guessed wrongly. Numbered frames are put into this grid
    #[arg(long, value_name = "8x8", value_parser = pair)]
    grid: Option<UVec2>,
    #[command(flatten)]
    import_options: ImportOptions,
    #[command(flatten)]
    options: FileOptions,
}

impl Repack {
    pub fn run(&self) -> Result<()> {
        let cancel = cancel_on_interrupt()?;
        let found = self.import_options.find(&self.files)?;
        if let Images::Ordinary(image) = &found.sheets.images
            && !self.motion
            && !self.import_options.ordinary
        {
            bail!(
                "six-way sheets come as two images, and the name of {} tells neither its partner nor the layout. \
                 List both. If it is an ordinary flipbook, add --motion or --ordinary",
                image.file.0.display()
            );
        }
        let opened = import_options::open(found, self.grid, &self.files)?;
        let asked = self.asked(opened.preset.clone())?;
        let stem = self.target.name.clone().unwrap_or_else(|| opened.resolved.name());
        let destination = Destination::new(&self.target.output, &stem)?;
        let exported = opened.repack(&asked, &destination, || Ok(Gpu::open()?), &cancel, &|_| {})?;
        for warning in &exported.warnings {
            tell(format_args!("warning: {stem}: {warning}"));
        }
        print_export(&stem, &self.target.output, &exported)
    }

    /// The sheets' own settings, under these options.
    fn asked(&self, mut preset: Preset) -> Result<Preset> {
        preset.flipbook.motion |= self.motion;
        self.options.apply(&mut preset.export);
        for (path, value) in &self.set {
            if !matches!(path.split('.').next(), Some("export" | "material")) && path != "flipbook.motion" {
                let refusal = anyhow!("cannot set {path}: a repack takes only export, material and flipbook.motion");
                return Err(WrongUsage(refusal).into());
            }
            preset.set(path, value).map_err(WrongUsage)?;
        }
        Ok(preset)
    }
}
