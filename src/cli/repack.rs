//! `repack`: writes existing sheets again, in another layout, format or alpha mode.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use glam::UVec2;

use super::options::{FileOptions, Place, assignment, choice, pair};
use super::session::cancel_on_interrupt;
use super::{WrongUsage, print_export, tell};
use crate::export::{self, Destination};
use crate::flipbook::{Flipbook, Motion};
use crate::gpu::Gpu;
use crate::import::{self, Sheets};
use crate::preset::export::{Alpha, Layout, Transfer};
use crate::preset::schema::Ron;
use crate::preset::{FilePath, Preset, walk};

#[derive(Args)]
pub struct Repack {
    /// A bake's manifest; or a set of six-way images, of which one is enough if their names tell the others
    #[arg(required = true, num_args = 1..=3, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    place: Place,
    /// Also make motion vectors, from the pictures
    #[arg(long)]
    motion: bool,
    /// A field of a preset's export or material section, such as material.colour=(0.5,0.4,0.3). May be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    options: FileOptions,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Reading images (what is not stated is guessed)")]
struct Reading {
    /// Columns x rows
    #[arg(long, value_name = "8x8", value_parser = pair)]
    grid: Option<UVec2>,
    /// unity, rlt-bbf, tlrb-fb or rtb-lbf-tea
    #[arg(long, value_name = "LAYOUT", value_parser = choice::<Layout>)]
    from_layout: Option<Layout>,
    /// srgb or linear
    #[arg(long, value_name = "TRANSFER", value_parser = choice::<Transfer>)]
    from_transfer: Option<Transfer>,
    /// straight or premultiplied
    #[arg(long, value_name = "ALPHA", value_parser = choice::<Alpha>)]
    from_alpha: Option<Alpha>,
    /// fps, looping, frames, width, brightness, estimate_opacity, or a Custom layout. May be repeated
    #[arg(long, value_name = "FIELD=VALUE", value_parser = assignment)]
    from: Vec<(String, String)>,
}

impl Repack {
    pub fn run(&self) -> Result<()> {
        let cancel = cancel_on_interrupt()?;
        let (mut flipbook, stem) = self.open()?;
        let mut preset = Preset::default();
        if let Some(saved) = export::preset_beside(&self.files[0]) {
            preset.material = Preset::load(&saved)?.material;
        }
        preset.export.alpha = flipbook.alpha;
        self.options.apply(&mut preset.export);
        for (path, value) in &self.set {
            if !matches!(path.split('.').next(), Some("export" | "material")) {
                return Err(WrongUsage(anyhow!("cannot set {path}: a repack takes only export and material")).into());
            }
            preset.set(path, value).map_err(WrongUsage)?;
        }
        let stem = self.place.name.as_ref().unwrap_or(&stem);
        let destination = Destination::new(&self.place.output, stem)?;
        export::preflight(&preset, &destination)?;
        let extras = &mut preset.export.extras;
        ensure!(
            (!extras.normal || flipbook.normal.is_some()) && (!extras.depth || flipbook.depth.is_some()),
            "normals and depth come only from a bake. Bake again with --extra"
        );
        extras.normal = flipbook.normal.is_some();
        extras.depth = flipbook.depth.is_some();
        extras.emission |= flipbook.emission.is_some();
        if self.motion {
            let motion = Motion::measure(&Gpu::open()?, &flipbook.unpack(), &cancel)?;
            flipbook.motion = Some(motion.sheet(flipbook.grid, flipbook.cell_size()));
        }
        let exported = export::write(&flipbook, &preset, &destination, &cancel, &|_| {})?;
        print_export(stem, &self.place.output, &flipbook, &exported)
    }

    /// The flipbook, and its name.
    fn open(&self) -> Result<(Flipbook, String)> {
        let stem_of = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if let [manifest] = &self.files[..]
            && !import::is_image(manifest)
        {
            if self.reading != Reading::default() {
                return Err(
                    WrongUsage(anyhow!("a manifest says how to read its sheets. Leave out --grid and --from")).into()
                );
            }
            return Ok((import::from_manifest(manifest)?, stem_of(manifest)));
        }
        let mut sheets = Sheets::from_names(&self.files[0])?;
        if let [a, b, c @ ..] = &self.files[..] {
            (sheets.a, sheets.b) = (FilePath(a.clone()), FilePath(b.clone()));
            sheets.c = c.first().cloned().map_or(sheets.c, FilePath);
        }
        // What is stated guides the guesses, and then overrides them.
        self.reading.apply(&mut sheets).map_err(WrongUsage)?;
        sheets.look()?;
        self.reading.apply(&mut sheets).map_err(WrongUsage)?;
        let Sheets { grid, layout, transfer, alpha, looping, .. } = &sheets;
        let kind = if *looping { "a loop" } else { "a one-shot" };
        tell(format_args!(
            "read as {kind} of {}x{} cells: {}, {transfer:?}, {alpha:?}",
            grid.x,
            grid.y,
            layout.to_ron()
        ));
        Ok((import::sheets(&sheets)?, sheets.name()))
    }
}

impl Reading {
    fn apply(&self, sheets: &mut Sheets) -> Result<()> {
        sheets.grid = self.grid.unwrap_or(sheets.grid);
        sheets.layout = self.from_layout.as_ref().unwrap_or(&sheets.layout).clone();
        sheets.transfer = self.from_transfer.unwrap_or(sheets.transfer);
        sheets.alpha = self.from_alpha.unwrap_or(sheets.alpha);
        for (field, value) in &self.from {
            walk::find(sheets, field)?.set_ron(value)?;
        }
        walk::validate(sheets)
    }
}
