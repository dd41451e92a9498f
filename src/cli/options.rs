//! The options that commands share: where to write, and what to override in a preset.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{BoolishValueParser, PossibleValue};
use clap::{Args, ValueEnum};
use glam::{UVec2, Vec2};

use super::WrongUsage;
use crate::preset::export::{Alpha, ChannelLayout, Engine, Export, Extra, Format, Transfer, UnityTarget};
use crate::preset::flipbook::{Framing, ManualFraming, Quality};
use crate::preset::schema::{Value, View};
use crate::preset::vdb::{Up, unit_named};
use crate::preset::{Preset, Source, decimal_comma_advice};

/// Seeds in one call.
const SEED_LIMIT: u32 = 1000;

#[derive(Args)]
pub struct OutputOptions {
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// The stem of every file's name. By default, the input's name
    #[arg(long, value_name = "STEM")]
    pub name: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Source")]
pub struct SourceOptions {
    /// Density voxels along the longest side
    #[arg(long, value_name = "N")]
    resolution: Option<u32>,
    /// The random seed, or a range such as 1..8, which adds each seed to the name unless they share an atlas
    #[arg(long, value_name = "N", value_parser = seeds)]
    seed: Option<RangeInclusive<u32>>,
    /// Columns x rows, of the whole sheet. The effect's duration stays the same
    #[arg(long, value_name = "8x8", value_parser = pair)]
    grid: Option<UVec2>,
    /// Any preset field, such as look.albedo=0.8 or source.emitters.0.heat=2. May be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

#[derive(Args)]
pub struct BakeOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    /// A VDB's up axis: y or z
    #[arg(long, value_name = "AXIS", value_parser = choice::<Up>)]
    up: Option<Up>,
    /// A VDB's unit of length: m, cm, mm, km, in, ft, or a number of metres
    #[arg(long, value_name = "UNIT", value_parser = length_unit)]
    unit: Option<f32>,
    /// A cell's pixels: 256, or 128x256 for a tall one
    #[arg(long, value_name = "PIXELS", value_parser = pair, help_heading = "Flipbook")]
    cell: Option<UVec2>,
    /// The sheet's pixels: 1024, or 2048x1024. The cells follow from it and the grid
    #[arg(long, value_name = "PIXELS", value_parser = pair, conflicts_with = "cell", help_heading = "Flipbook")]
    sheet: Option<UVec2>,
    /// Put a range of seeds into one sheet, as clips of which each particle picks one
    #[arg(long, requires = "seed", help_heading = "Flipbook")]
    atlas: bool,
    /// Put this many camera yaws, evenly round the effect, into one sheet. The nearest is shown
    #[arg(long, value_name = "N", help_heading = "Flipbook")]
    views: Option<u32>,
    /// Fit each frame to its cell: on or off. By default, on where only sixway's shaders will play the sheets
    #[arg(long, value_name = "SWITCH", value_parser = BoolishValueParser::new(), conflicts_with = "view", help_heading = "Flipbook")]
    zoom: Option<bool>,
    /// Light sampling: draft or final
    #[arg(long, value_parser = choice::<Quality>, help_heading = "Flipbook")]
    quality: Option<Quality>,
    /// Extinction per metre at density 1. It turns automatic exposure off
    #[arg(long, value_name = "X", value_parser = number, allow_hyphen_values = true, help_heading = "Flipbook")]
    extinction: Option<f32>,
    /// The share of light that is scattered, from 0 to 1
    #[arg(long, value_name = "X", value_parser = number, allow_hyphen_values = true, help_heading = "Flipbook")]
    albedo: Option<f32>,
    /// Henyey-Greenstein g
    #[arg(long, value_name = "G", value_parser = number, allow_hyphen_values = true, help_heading = "Flipbook")]
    anisotropy: Option<f32>,
    /// Show exactly this window of the world, with no auto-framing, margin or edge fade
    #[arg(long, value_name = "X,Y,WIDTH", value_parser = triple, allow_hyphen_values = true, help_heading = "Flipbook")]
    view: Option<[f32; 3]>,
    /// Also make motion vectors
    #[arg(long, help_heading = "Flipbook")]
    motion: bool,
    #[command(flatten)]
    files: FileOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Files")]
pub struct FileOptions {
    /// png, png16, tga, exr or dds
    #[arg(long, value_parser = choice::<Format>)]
    format: Option<Format>,
    /// straight or premultiplied
    #[arg(long, value_parser = choice::<Alpha>)]
    alpha: Option<Alpha>,
    /// Which engine files go beside the sheets: unity, unreal, godot, three or none
    #[arg(long, value_parser = choice::<Engine>)]
    engine: Option<Engine>,
    /// What plays the sheets in Unity: prefab, or vfx-graph, which gets one size for all frames
    #[arg(long, value_name = "TARGET", value_parser = choice::<UnityTarget>)]
    unity_target: Option<UnityTarget>,
    /// How light becomes codes: srgb or linear. EXR is always linear
    #[arg(long, value_parser = choice::<Transfer>)]
    transfer: Option<Transfer>,
    /// Which map goes into which channel: unity, rlt-bbf, tlrb-fb or rtb-lbf-tea
    #[arg(long, value_parser = choice::<ChannelLayout>)]
    layout: Option<ChannelLayout>,
    /// Write each frame as a numbered file, in place of sheets
    #[arg(long)]
    numbered: bool,
    /// The most corners of the mesh that hugs the smoke: 4 to 8, or off for the whole quad
    #[arg(long, value_name = "CORNERS", value_parser = corners)]
    cutout: Option<Corners>,
    /// Work the material's remaps into the sheets, for shaders that have none
    #[arg(long)]
    bake_remaps: bool,
    /// Further sheets, with commas between
    #[arg(long, value_name = "SHEETS", value_delimiter = ',', ignore_case = true)]
    extra: Vec<Extra>,
}

/// None for no cut-out. Under another name, clap does not take it for an option whose value may be left out.
type Corners = Option<u32>;

impl SourceOptions {
    /// Each variant to make: its stem, and the preset under these options.
    pub fn variants(&self, stem: &str, mut preset: Preset) -> Result<Vec<(String, Preset)>> {
        preset.resolution = self.resolution.or(preset.resolution);
        preset.flipbook.grid = self.grid.or(preset.flipbook.grid);
        preset.validate().map_err(WrongUsage)?;
        for (path, value) in &self.set {
            preset.set(path, value).map_err(WrongUsage)?;
        }
        let seeds = self.seed.clone().unwrap_or(preset.seed..=preset.seed);
        let name = |seed| if seeds.start() == seeds.end() { stem.to_owned() } else { format!("{stem}_{seed}") };
        Ok(seeds.clone().map(|seed| (name(seed), Preset { seed, ..preset.clone() })).collect())
    }
}

impl BakeOptions {
    pub fn variants(&self, stem: &str, mut preset: Preset) -> Result<Vec<(String, Preset)>> {
        let Preset { source, look, flipbook, export, .. } = &mut preset;
        if let Source::Vdb(files) = source {
            files.up = self.up.unwrap_or(files.up);
            files.unit = self.unit.or(files.unit);
        }
        look.extinction = self.extinction.or(look.extinction);
        look.albedo = self.albedo.unwrap_or(look.albedo);
        look.anisotropy = self.anisotropy.unwrap_or(look.anisotropy);
        flipbook.cell = self.cell.or(flipbook.cell);
        flipbook.sheet = self.sheet.or(flipbook.sheet.filter(|_| self.cell.is_none()));
        flipbook.views = self.views.unwrap_or(flipbook.views);
        match (&mut flipbook.framing, self.zoom) {
            (Framing::Auto(auto), zoom) => auto.zoom = zoom.or(auto.zoom),
            (Framing::Manual(_), Some(true)) => bail!(WrongUsage(anyhow!("--zoom needs automatic framing"))),
            (Framing::Manual(_), _) => {}
        }
        let atlas = self.source.seed.as_ref().filter(|_| self.atlas);
        if let Some(seeds) = atlas {
            ensure!(!matches!(source, Source::Vdb(_)), WrongUsage(anyhow!("VDB files have no seeds for --atlas")));
            flipbook.atlas = seeds.end() - seeds.start() + 1;
        }
        flipbook.quality = self.quality.unwrap_or(flipbook.quality);
        flipbook.motion |= self.motion;
        if let Some([x, y, width]) = self.view {
            flipbook.framing = Framing::Manual(ManualFraming { centre: Vec2::new(x, y), width, fade: false });
        }
        self.files.apply(export);
        let mut variants = self.source.variants(stem, preset)?;
        if atlas.is_some() {
            variants.truncate(1);
            stem.clone_into(&mut variants[0].0);
        }
        Ok(variants)
    }
}

impl FileOptions {
    pub fn apply(&self, export: &mut Export) {
        export.format = self.format.unwrap_or(export.format);
        export.alpha = self.alpha.unwrap_or(export.alpha);
        export.engine = self.engine.unwrap_or(export.engine);
        export.unity_target = self.unity_target.unwrap_or(export.unity_target);
        export.cutout = self.cutout.unwrap_or(export.cutout);
        export.transfer = self.transfer.unwrap_or(export.transfer);
        export.layout = self.layout.as_ref().unwrap_or(&export.layout).clone();
        export.bake_remaps |= self.bake_remaps;
        export.frames |= self.numbered;
        for &extra in &self.extra {
            export.extras.set_wanted(extra, true);
        }
    }
}

impl ValueEnum for Extra {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

/// One of a preset's choices by its name, in any letter case.
pub fn choice<T: Value + Default>(word: &str) -> Result<T> {
    let mut value = T::default();
    let View::Choice { variants, .. } = value.view() else { bail!("it is no choice") };
    let names = || variants.iter().map(|variant| variant.name.to_lowercase()).collect::<Vec<_>>().join(", ");
    let found = variants.iter().find(|variant| variant.name.eq_ignore_ascii_case(&word.replace(['-', '_'], "")));
    value.set_ron(found.ok_or_else(|| anyhow!("choose from {}", names()))?.ron)?;
    Ok(value)
}

/// `8x4`, or one number for both.
pub fn pair(text: &str) -> Result<UVec2> {
    let (first, second) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let number = |word: &str| word.trim().parse().ok().context("write one whole number, or two as in 8x4");
    Ok(UVec2::new(number(first)?, number(second)?))
}

pub fn number(text: &str) -> Result<f32> {
    let advice = || decimal_comma_advice(text).unwrap_or_else(|| "write a number, such as 0.5".to_owned());
    text.trim().parse().ok().with_context(advice)
}

fn corners(text: &str) -> Result<Corners> {
    let count = text.parse().ok().filter(|count| (4..=8).contains(count));
    ensure!(count.is_some() || text.eq_ignore_ascii_case("off"), "write a number from 4 to 8, or off");
    Ok(count)
}

/// In metres.
fn length_unit(text: &str) -> Result<f32> {
    if text.starts_with(char::is_alphabetic) {
        return unit_named(text).context("choose from m, cm, mm, km, in, ft, or write a number of metres");
    }
    number(text)
}

pub fn triple(text: &str) -> Result<[f32; 3]> {
    let numbers: Option<Vec<f32>> =
        text.split(',').map(|word| word.trim().parse().ok().filter(|x: &f32| x.is_finite())).collect();
    let hint = if text.matches(',').count() > 2 { ", and no decimal comma" } else { "" };
    let numbers: Option<[f32; 3]> = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.with_context(|| format!("write three numbers with commas between{hint}, as in 0,1.5,-2"))
}

fn seeds(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let number = |word: &str| {
        word.trim_start_matches('=').parse::<u32>().ok().context("write a whole number, or a range such as 1..8")
    };
    let (first, last) = (number(first)?, number(last)?);
    ensure!(first <= last && last - first < SEED_LIMIT, "a range must rise, and hold {SEED_LIMIT} seeds at most");
    Ok(first..=last)
}

pub fn assignment(text: &str) -> Result<(String, String)> {
    let (path, value) = text.split_once('=').context("write it as PATH=VALUE, such as look.albedo=0.8")?;
    Ok((path.trim().to_owned(), value.trim().to_owned()))
}
