//! Reads an export back, and finds the manifest that lists an image.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use rayon::prelude::*;

use super::maps::Maps;
use super::{Images, ImportSettings, OneFile, Opened, clips, files_beside, name_of, read, saved, stem_of};
use crate::cell::Half4;
use crate::export::Role;
use crate::export::manifest::{Manifest, VERSION, numbered};
use crate::files::{folder_of, has_extension, read_text};
use crate::flipbook::{Cutout, ExtraInfo, Flipbook, ScaledSheet};
use crate::picture::Picture;
use crate::preset::Preset;
use crate::preset::export::{Channel, ChannelLayout, Extra, Transfer};

/// Bytes. The manifest of the largest flipbook has under one megabyte.
const FILE_LIMIT: u64 = 16 << 20;

/// What `stated` does not leave automatic overrides the manifest.
pub fn open(path: &Path, stated: &ImportSettings) -> Result<Opened> {
    let open = || {
        let manifest = corrected(parse(path)?, stated)?;
        let mut flipbook = load(&manifest, path, stated)?;
        let (preset, note) = saved::preset(&manifest, path)?;
        let saved = manifest.cutout.clone().filter(|_| !stated.estimate_opacity);
        flipbook.cutout = saved.unwrap_or_else(|| Cutout::of(&flipbook, preset.export.cutout));
        let resolved = ImportSettings {
            images: Images::Manifest(OneFile::at(path)),
            layout: Some(saved::layout_with(&channels_of(&manifest))),
            grid: Some(flipbook.grid),
            frames: Some(manifest.frames),
            transfer: Some(manifest.transfer),
            alpha: Some(manifest.alpha),
            looping: Some(manifest.looping),
            numbered: Some(manifest.numbered),
            fps: Some(manifest.fps),
            width: flipbook.clips.cards().map(|card| card.size.x).reduce(f32::max),
            ..stated.clone()
        };
        let notes = [format!("manifest: {}", name_of(path))].into_iter().chain(note).collect();
        anyhow::Ok(Opened { flipbook, preset, resolved, notes })
    };
    open().with_context(|| format!("cannot open {}", path.display()))
}

pub fn saved_preset(path: &Path) -> Result<Preset> {
    let saved = parse(path).and_then(|manifest| saved::preset(&manifest, path));
    Ok(saved.with_context(|| format!("cannot open {}", path.display()))?.0)
}

/// The manifests that are among these files, or that lie beside one and list it.
pub fn claiming(files: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut folders, mut found) = (HashSet::new(), Vec::new());
    let mut unclaimed: HashSet<&PathBuf> = files.iter().collect();
    for file in files.iter().filter(|file| folders.insert(folder_of(file))) {
        let (mut candidates, stem) = (files_beside(file, |path| has_extension(path, "json"))?, stem_of(file));
        // A copy of a manifest lists the same images. The one that is named as they are goes first.
        candidates.sort_by_key(|path| (!files.contains(path), !stem.starts_with(&stem_of(path))));
        for path in candidates {
            let before = unclaimed.len();
            for listed in files_listed(&path, files) {
                unclaimed.remove(&listed);
            }
            if unclaimed.len() < before {
                found.push(path);
            }
        }
    }
    Ok(found)
}

/// A manifest and its images. None for another program's JSON.
fn files_listed(path: &Path, wanted: &[PathBuf]) -> Vec<PathBuf> {
    let Ok(text) = read_text(path, FILE_LIMIT) else { return Vec::new() };
    match serde_json::from_str::<Manifest>(&text).ok().filter(|manifest| validate(manifest).is_ok()) {
        Some(manifest) => all_files(&manifest, path),
        // One that is damaged, or too new, still claims its images: an error is better than a guess.
        None if text.contains("\"columns\"") && text.contains("\"transfer\"") => {
            let start = format!("{}_", stem_of(path));
            let is_own = |file: &&PathBuf| name_of(file).starts_with(&start) && text.contains(&start);
            wanted.iter().filter(is_own).cloned().collect()
        }
        None => Vec::new(),
    }
}

fn parse(path: &Path) -> Result<Manifest> {
    #[derive(serde::Deserialize)]
    struct ManifestVersion {
        version: u32,
    }
    let text = read_text(path, FILE_LIMIT)?;
    if let Ok(ManifestVersion { version }) = serde_json::from_str(&text) {
        ensure!(
            version <= VERSION,
            "it has format version {version}, and this sixway reads up to {VERSION}. Update sixway"
        );
    }
    let manifest = serde_json::from_str(&text).context("it is not a bake's manifest")?;
    validate(&manifest)?;
    Ok(manifest)
}

fn validate(manifest: &Manifest) -> Result<()> {
    let Manifest { columns, rows, frames, .. } = manifest;
    ensure!([columns, rows].iter().all(|side| (1..=64).contains(*side)), "columns and rows must be from 1 to 64");
    ensure!((1..=columns * rows).contains(frames), "{frames} frames do not fit a {columns}x{rows} grid");
    clips::validate(manifest)
}

fn corrected(mut manifest: Manifest, stated: &ImportSettings) -> Result<Manifest> {
    if let Some(grid) = stated.grid.filter(|&grid| grid != UVec2::new(manifest.columns, manifest.rows)) {
        (manifest.columns, manifest.rows) = grid.into();
        if !manifest.numbered {
            (manifest.frames, manifest.times, manifest.cards) = (grid.element_product(), Vec::new(), Vec::new());
            manifest.clips.clear();
            manifest.cutout = None;
        }
    }
    if let Some(frames) = stated.frames {
        ensure!(frames <= manifest.frames, "it has only {} frames", manifest.frames);
        clips::truncate(&mut manifest, frames);
    }
    if let Some(fps) = stated.fps {
        clips::retime(&mut manifest, fps);
    }
    if let Some(looping) = stated.looping {
        clips::set_looping(&mut manifest, looping);
    }
    if let Some(layout) = &stated.layout {
        manifest.channels = layout.images();
    }
    manifest.transfer = stated.transfer.unwrap_or(manifest.transfer);
    manifest.alpha = stated.alpha.unwrap_or(manifest.alpha);
    validate(&manifest)?;
    Ok(manifest)
}

pub fn channels_of(manifest: &Manifest) -> Vec<[Channel; 4]> {
    if manifest.channels.is_empty() { ChannelLayout::Unity.images() } else { manifest.channels.clone() }
}

/// One file, or one for each frame. None if the export has no such image.
pub fn files_of(manifest: &Manifest, path: &Path, role: Role) -> Option<Vec<PathBuf>> {
    let name = manifest.files.get(&role)?.as_ref()?;
    let names: Vec<String> = if manifest.numbered && role != Role::Ramp {
        (0..manifest.frames as usize).map(|frame| numbered(name, frame)).collect()
    } else {
        vec![name.clone()]
    };
    Some(names.into_iter().map(|name| folder_of(path).join(name)).collect())
}

fn all_files(manifest: &Manifest, path: &Path) -> Vec<PathBuf> {
    let images = manifest.files.keys().filter_map(|&role| files_of(manifest, path, role)).flatten();
    images.chain([path.to_owned()]).collect()
}

fn load(manifest: &Manifest, path: &Path, stated: &ImportSettings) -> Result<Flipbook> {
    let grid = UVec2::new(manifest.columns, manifest.rows);
    let sheet = |role: Role, transfer: Transfer| -> Result<Option<Picture<Half4>>> {
        let Some(files) = files_of(manifest, path, role) else { return Ok(None) };
        let places = if manifest.numbered { grid } else { UVec2::ONE };
        Ok(read::joined(&files, places, |file| Ok(vec![read::image(file, transfer)?]))?.pop())
    };

    let layout = channels_of(manifest);
    let packed = |(&channels, role): (&[Channel; 4], Role)| {
        let image = sheet(role, Channel::transfer_for(channels, manifest.transfer))?;
        Ok((image.with_context(|| format!("it names no file for image {role:?}"))?, channels))
    };
    let mut maps = Maps::default();
    let images = layout.par_iter().zip(Role::PACKED).map(packed).collect::<Result<Vec<_>>>()?;
    for (image, channels) in images {
        maps.unpack(&image, channels)?;
    }
    if stated.estimate_opacity {
        maps.forget(Channel::Opacity);
    }
    let (lightmap_a, lightmap_b) = maps.lightmaps(grid, stated.brightness)?;
    let scaled = |role: Role, transfer: Transfer, scale: Option<f32>| -> Result<Option<ScaledSheet>> {
        let found = sheet(role, transfer)?;
        let fits = found.as_ref().is_none_or(|found| found.size == lightmap_a.size);
        ensure!(fits, "the {} sheet differs in size from A", role.word());
        let scale = scale.filter(|scale| scale.is_finite());
        Ok(found.zip(scale).map(|(texels, scale)| ScaledSheet { texels, scale }))
    };
    let motion = scaled(Role::Motion, Transfer::Linear, manifest.motion_scale)?;

    // Maps of another brightness are lit anew. An ordinary flipbook has no light to do that with.
    let is_ordinary = manifest.export.as_ref().is_some_and(|export| export.extras.lit.is_none());
    let is_lit_anew = stated.brightness != 1.0 && !is_ordinary;
    let mut extras: BTreeMap<Extra, ScaledSheet> = BTreeMap::new();
    for &extra in Extra::ALL.iter().filter(|&&extra| !(extra == Extra::Lit && is_lit_anew)) {
        let transfer = ExtraInfo::of(extra).transfer(manifest.transfer);
        if let Some(found) = scaled(Role::Extra(extra), transfer, manifest.scale_of(extra))? {
            extras.insert(extra, found);
        }
    }
    Ok(Flipbook {
        grid,
        clips: clips::read(manifest, lightmap_a.size / grid, stated.width),
        cutout: Cutout::quad(),
        margin: manifest.margin,
        alpha: manifest.alpha,
        ramp: manifest.ramp.clone().filter(|_| maps.holds(Channel::Emission)),
        motion,
        extras,
        used: Flipbook::share_used(&lightmap_a),
        lightmap_a,
        lightmap_b,
        warnings: Vec::new(),
        sources: all_files(manifest, path),
    })
}
