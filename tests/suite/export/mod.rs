//! Exported files, judged as an engine would play them.

mod clips;
pub mod effects;
mod engines;
mod faults;
mod foreign;
mod formats;
mod import;
mod light;
mod merging;
mod motion;
mod player;
mod repack;
mod replacing;
// Only there does `scripts/test` install the compiler.
#[cfg(target_os = "linux")]
mod shaders;
mod unity;
mod unreal;

use std::path::{Path, PathBuf};

use anyhow::Result;
use sixway::cancel::Cancel;
use sixway::export::{self, Destination, Exported};
use sixway::flipbook::{Cells, Flipbook, Motion};
use sixway::gpu::Gpu;
use sixway::preset::Preset;

use crate::program::contents;

fn gpu() -> &'static Gpu {
    static GPU: std::sync::LazyLock<Gpu> = std::sync::LazyLock::new(|| Gpu::open().unwrap());
    &GPU
}

fn open_gpu() -> Result<Gpu> {
    Ok(gpu().clone())
}

/// A preset with these fields of its export section, in RON.
fn preset(export: &str) -> Preset {
    Preset::from_text(&format!("(export: ({export}))"), Path::new(".")).unwrap()
}

fn measure(cells: &Cells) -> Motion {
    Motion::measure(gpu(), cells, &Cancel::default()).unwrap()
}

fn pack(cells: &Cells, motion: Option<&Motion>, preset: &Preset) -> Flipbook {
    Flipbook::pack(cells, motion, preset.export.alpha, &preset.export.extras).unwrap()
}

fn write(flipbook: &Flipbook, preset: &Preset, folder: &Path, stem: &str) -> Result<Exported> {
    export::write(flipbook, preset, &Destination::new(folder, stem)?, &open_gpu, &Cancel::default(), &|_| {})
}

/// Packs and exports under the stem `x`, and gives the manifest's path.
pub fn export(cells: &Cells, motion: Option<&Motion>, settings: &str, folder: &Path) -> PathBuf {
    let preset = preset(settings);
    write(&pack(cells, motion, &preset), &preset, folder, "x").unwrap().manifest
}
