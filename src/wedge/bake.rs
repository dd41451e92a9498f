//! Bakes a wedge's tiles, in the order that lets the pipeline reuse the most.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{UVec2, Vec2};

use super::{HeldExposure, Wedge};
use crate::flipbook::{Card, Storage};
use crate::gpu::Gpu;
use crate::memory;
use crate::pipeline::{BakeInputs, Cached, Pipeline, Watcher, preflight};
use crate::preset::Preset;
use crate::stage::{self, GpuSheets, PreparedSheets};
use crate::warning::Warning;

/// Main memory for each pixel of a baked tile: two sheets of half floats, with their mipmaps.
const HELD_BYTES: u64 = 22;

#[derive(Clone)]
pub struct BakedTile {
    pub sheets: Arc<PreparedSheets>,
    /// In the camera's plane, in metres.
    pub pivot: Vec2,
    pub warnings: Vec<Warning>,
    /// The exposure that it was baked at, where its own automatic one would look different.
    pub exposure: Option<HeldExposure>,
}

impl BakedTile {
    /// The rectangle that holds its cards, from the world's origin.
    fn bounds(&self) -> Card {
        let own = self.sheets.bounds();
        Card { offset: own.offset + self.pivot, ..own }
    }

    /// The rectangle that holds all of these tiles, from the world's origin.
    pub fn common_frame<'a>(tiles: impl IntoIterator<Item = &'a Self>) -> Card {
        Card::enclosing(tiles.into_iter().map(Self::bounds))
    }

    /// Placed within a common frame, so that larger smoke looks larger.
    pub fn upload(&self, gpu: &Gpu, frame: Card) -> Result<GpuSheets> {
        Ok(GpuSheets::upload(gpu, &self.sheets)?.framed_by(Card { offset: frame.offset - self.pivot, ..frame }))
    }
}

pub struct WedgeBake<'a> {
    wedge: &'a Wedge,
    /// The tiles that have not been tried, the reference first.
    waiting: Vec<usize>,
    baked: Vec<Option<BakedTile>>,
    /// None if each tile keeps its own.
    exposure: Option<HeldExposure>,
    /// What automatic exposure gives to the volumes that the pipeline holds.
    automatic: HeldExposure,
}

impl<'a> WedgeBake<'a> {
    /// Refuses a wedge with a tile whose sheet cannot be made.
    pub fn new(gpu: &Gpu, wedge: &'a Wedge) -> Result<Self> {
        let mut pixels: f64 = 0.0;
        for (index, tile) in wedge.tiles.iter().enumerate() {
            let sheet = preflight::sheet_size(gpu, tile).with_context(|| format!("with {}", wedge.label(index)))?;
            if !wedge.tiles[..index].iter().any(|earlier| sheets_key(earlier) == sheets_key(tile)) {
                pixels += sheet.map_or(0.0, |sheet| sheet.as_dvec2().element_product());
            }
        }
        memory::check_sheet(UVec2::splat(pixels.sqrt() as u32), HELD_BYTES)
            .context("the tiles' sheets are held together")?;
        // Seeds are takes of one effect, and each is shown as it would be exported.
        let unseeded = |tile: &Preset| BakeInputs::of(&Preset { seed: 0, ..tile.clone() });
        let bakes_differ = wedge.tiles.windows(2).any(|pair| unseeded(&pair[0]) != unseeded(&pair[1]));
        let mut waiting: Vec<usize> = (0..wedge.tiles.len()).collect();
        waiting.sort_by_key(|&index| index != wedge.reference);
        Ok(Self {
            wedge,
            waiting,
            baked: vec![None; wedge.tiles.len()],
            exposure: bakes_differ.then(HeldExposure::default),
            automatic: HeldExposure::default(),
        })
    }

    /// The tile to bake next: the one that has the most in the pipeline's caches. None when all have been tried.
    pub fn next_tile(&mut self, pipeline: &Pipeline) -> Option<usize> {
        let work_left = |(_, index): &(usize, &usize)| Reverse(pipeline.cached(&self.exposed(**index)));
        let (place, _) = self.waiting.iter().enumerate().min_by_key(work_left)?;
        Some(self.waiting.remove(place))
    }

    pub fn bake(&mut self, index: usize, pipeline: &mut Pipeline, watcher: &mut Watcher) -> Result<BakedTile> {
        let tiles = &self.wedge.tiles;
        let key = sheets_key(&tiles[index]);
        let mut earlier = tiles.iter().zip(&self.baked).filter(|(tile, _)| sheets_key(tile) == key);
        let tile = match earlier.find_map(|(_, baked)| baked.clone()) {
            Some(same) => same,
            None => self.bake_anew(index, pipeline, watcher)?,
        };
        self.baked[index] = Some(tile.clone());
        Ok(tile)
    }

    /// In the wedge's order. None for one that has failed, or is yet to come.
    pub fn baked(&self) -> &[Option<BakedTile>] {
        &self.baked
    }

    fn bake_anew(&mut self, index: usize, pipeline: &mut Pipeline, watcher: &mut Watcher) -> Result<BakedTile> {
        let tile = &self.wedge.tiles[index];
        log::debug!("baking the tile {}", self.wedge.label(index));
        let is_held = tile.look.extinction.is_none() && self.exposure.is_some();
        if is_held && pipeline.cached(&self.exposed(index)) != Cached::Cells {
            self.automatic = automatic_exposure(tile, pipeline, watcher)?;
            self.exposure = self.exposure.map(|held| held.or(self.automatic));
        }
        let preset = self.exposed(index);
        let baked = pipeline.run(&preset, watcher)?;
        let flipbook = stage::as_exported(baked.flipbook, &preset.export);
        let sheets = PreparedSheets::new(&flipbook, stage::storage(&preset), watcher.cancel)?;
        Ok(BakedTile {
            sheets: Arc::new(sheets.with_pitch(preset.flipbook.camera.pitch)),
            pivot: baked.pivot,
            warnings: baked.warnings,
            exposure: self.exposure.filter(|held| is_held && !held.looks_like(self.automatic)),
        })
    }

    /// A tile's preset at the exposure that is held so far.
    fn exposed(&self, index: usize) -> Preset {
        let mut preset = self.wedge.tiles[index].clone();
        self.exposure.unwrap_or_default().apply(&mut preset);
        preset
    }
}

/// Tiles that agree in this have the same sheets.
fn sheets_key(tile: &Preset) -> (BakeInputs, Storage) {
    (BakeInputs::of(tile), stage::storage(tile))
}

/// It runs the source and surveys its frames, which the bake that follows finds cached. No cell is baked.
fn automatic_exposure(tile: &Preset, pipeline: &mut Pipeline, watcher: &mut Watcher) -> Result<HeldExposure> {
    let mut plain = tile.clone();
    plain.look.fire.opacity = 1.0;
    Ok(HeldExposure::of(pipeline.start(&plain, watcher)?.extinction(watcher)?))
}
