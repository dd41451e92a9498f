//! A flipbook on the GPU, as an engine would hold it.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::placement::Placement;
use crate::cancel::Cancel;
use crate::cell::Half4;
use crate::flipbook::grid::{cell_corner, cell_position};
use crate::flipbook::{Card, Clips, Cutout, Flipbook, FrameBlend, Sheet, Storage, emission_weight};
use crate::gpu::{Bind, Gpu, HALF4, Texture};
use crate::picture::{Picture, luminance};
use crate::preset::Preset;
use crate::preset::export::{Export, Extra};
use crate::shading::SheetEncoding;

/// Texels between those that are summed for a frame's fire.
const FIRE_STRIDE: usize = 3;
/// Texels in one write. The queue is locked meanwhile, and 1 MB keeps another thread's frame waiting only briefly.
const UPLOAD_TEXELS: u32 = 1 << 17;

/// The precision and compression that the engine will hold this preset's sheets in.
pub fn storage(preset: &Preset) -> Storage {
    Storage { compressed: preset.material.bc7, ..Storage::of(&preset.export) }
}

/// The flipbook with a sheet of coloured emission exactly if the export has one. A bake of fire always holds that
/// sheet, and an engine that does not get it falls back on the ramp.
pub fn as_exported(mut flipbook: Arc<Flipbook>, export: &Export) -> Arc<Flipbook> {
    if export.extras.emission != flipbook.extras.contains_key(&Extra::Emission) {
        let emission = if export.extras.emission { flipbook.emission_from_ramp() } else { None };
        let extras = &mut Arc::make_mut(&mut flipbook).extras;
        extras.remove(&Extra::Emission);
        extras.extend(emission.map(|sheet| (Extra::Emission, sheet)));
    }
    flipbook
}

/// What the stage shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    /// The frame on a single card, with its fraction. It is counted through all clips.
    pub frame: f32,
    /// The clock of lights and particles.
    pub seconds: f32,
}

/// All of a flipbook but its texels.
#[derive(Clone)]
pub(super) struct SheetMetadata {
    pub grid: UVec2,
    pub clips: Clips,
    pub cutout: Cutout,
    pub encoding: SheetEncoding,
    pub placement: Placement,
    /// Each frame's fire, as a share of the brightest frame's.
    fire: Vec<f32>,
}

/// Sheets rounded to a file's precision, with their mipmaps. It takes seconds with BC7, and needs no GPU.
pub struct PreparedSheets {
    metadata: SheetMetadata,
    /// The mip chains of A, B, motion and emission; empty where there is no such sheet.
    chains: [Vec<Picture<Half4>>; 4],
}

impl PreparedSheets {
    pub fn new(flipbook: &Flipbook, storage: Storage, cancel: &Cancel) -> Result<Self> {
        ensure!(flipbook.frames() > 0, "the flipbook has no frames");
        let stored = |sheet| flipbook.as_stored(sheet, storage, cancel);
        let ((a, b), (motion, emission)) = rayon::join(
            || rayon::join(|| stored(Sheet::LightmapA), || stored(Sheet::LightmapB)),
            || rayon::join(|| stored(Sheet::Motion), || stored(Sheet::Extra(Extra::Emission))),
        );
        Ok(Self { metadata: SheetMetadata::of(flipbook), chains: [a?, b?, motion?, emission?] })
    }

    /// For one cell of a bake: it is placed as it will be among the others, whose cards fill `bounds`.
    pub fn within(mut self, flipbook: &Flipbook, bounds: Card) -> Self {
        self.metadata.placement = Placement::within(flipbook, bounds);
        self
    }

    /// For sheets whose bake looked down by these degrees. What lies in front of their foot is then laid on the ground.
    pub fn with_pitch(mut self, degrees: f32) -> Self {
        self.metadata.placement.pitch = degrees;
        self
    }

    /// In pixels.
    pub fn cell_size(&self) -> UVec2 {
        self.chains[0].first().map_or(UVec2::ONE, |sheet| sheet.size / self.metadata.grid)
    }

    /// The rectangle that holds every frame's card.
    pub fn bounds(&self) -> Card {
        self.metadata.placement.frame
    }

    pub fn clips(&self) -> &Clips {
        &self.metadata.clips
    }
}

pub struct GpuSheets {
    pub(super) gpu: Gpu,
    pub(super) metadata: SheetMetadata,
    /// A, B, motion and emission.
    textures: [Texture; 4],
    sampler: wgpu::Sampler,
}

impl GpuSheets {
    /// It submits nothing, so any thread may do it while another draws.
    pub fn upload(gpu: &Gpu, prepared: &PreparedSheets) -> Result<Self> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        let longest = prepared.chains.iter().flatten().map(|level| level.size.max_element()).max().unwrap_or(0);
        ensure!(longest <= limit, "this GPU shows sheets up to {limit} px, not {longest}. Lower the cell size");
        let textures = prepared.chains.each_ref().map(|chain| mipmapped(gpu, chain));
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("sheet"),
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        gpu.check()?;
        Ok(Self { gpu: gpu.clone(), metadata: prepared.metadata.clone(), textures, sampler })
    }

    pub(super) fn bindings(&self) -> [(&'static str, &dyn Bind); 5] {
        let [a, b, motion, glow] = &self.textures;
        [
            ("sheet_a", a),
            ("sheet_b", b),
            ("sheet_motion", motion),
            ("sheet_glow", glow),
            ("sheet_sampler", &self.sampler),
        ]
    }

    /// Makes this rectangle the stage's card in place of the sheets' own bounds, so that several effects share a scale.
    pub fn framed_by(mut self, frame: Card) -> Self {
        self.metadata.placement.frame = frame;
        self
    }

    /// A frame's card, from the middle of the stage's card and in lengths of its longer side.
    pub fn card_at(&self, frame: f32) -> Card {
        self.metadata.card_at(self.clips().blend_at(frame))
    }

    /// The size of the stage's card. Its longer side is 1.
    pub fn extent(&self) -> Vec2 {
        self.metadata.placement.extent()
    }

    /// Of a whole sheet, in pixels.
    pub fn size(&self) -> UVec2 {
        self.textures[0].size().truncate()
    }

    /// In pixels, to the nearest one where the grid does not divide the sheet.
    pub fn cell_size(&self) -> UVec2 {
        ((self.size() + self.metadata.grid / 2) / self.metadata.grid).max(UVec2::ONE)
    }

    /// Columns and rows.
    pub fn grid(&self) -> UVec2 {
        self.metadata.grid
    }

    pub fn clips(&self) -> &Clips {
        &self.metadata.clips
    }

    /// After some seconds of play. The clips play in turn, and start again when they are over.
    pub fn at_seconds(&self, seconds: f32) -> Moment {
        Moment { frame: self.clips().frame_at(seconds), seconds }
    }

    /// When a frame is first shown.
    pub fn at_frame(&self, frame: f32) -> Moment {
        Moment { frame, seconds: self.clips().seconds_at(frame) }
    }
}

impl SheetMetadata {
    fn of(flipbook: &Flipbook) -> Self {
        Self {
            grid: flipbook.grid,
            clips: flipbook.clips.clone(),
            cutout: flipbook.cutout.clone(),
            encoding: SheetEncoding::of(flipbook),
            placement: Placement::of(flipbook),
            fire: fire_of(flipbook),
        }
    }

    pub fn card_at(&self, blend: FrameBlend) -> Card {
        self.placement.card(blend.early).lerp(self.placement.card(blend.late), blend.share)
    }

    /// The cards of both frames as the shading takes them: size, then offset.
    pub fn cards_at(&self, blend: FrameBlend) -> [Vec4; 2] {
        let cards = [blend.early, blend.late].map(|cell| self.placement.card(cell));
        cards.map(|Card { size, offset }| Vec4::new(size.x, size.y, offset.x, offset.y))
    }

    pub fn fire_at(&self, FrameBlend { early, late, share }: FrameBlend) -> f32 {
        self.fire[early] + share * (self.fire[late] - self.fire[early])
    }
}

fn fire_of(flipbook: &Flipbook) -> Vec<f32> {
    let cards: Vec<Card> = flipbook.clips.cards().collect();
    let Some(ramp) = &flipbook.ramp else { return vec![0.0; cards.len()] };
    let (cell, grid) = (flipbook.cell_size(), flipbook.grid);
    let glow = |at: UVec2| {
        let weight = emission_weight(flipbook.opacity_at(at), flipbook.alpha);
        weight * luminance(ramp.light(flipbook.ramp_position_at(at)))
    };
    let total = |(frame, card): (usize, &Card)| {
        let corner = cell_corner(flipbook.size(), grid, cell_position(grid, frame));
        let row = |y| (0..cell.x).step_by(FIRE_STRIDE).map(move |x| glow(corner + UVec2::new(x, y)));
        card.size.element_product() * (0..cell.y).step_by(FIRE_STRIDE).flat_map(row).sum::<f32>()
    };
    let totals: Vec<f32> = cards.par_iter().enumerate().map(total).collect();
    let brightest = totals.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    totals.iter().map(|total| total / brightest).collect()
}

/// One black texel if there are no levels.
fn mipmapped(gpu: &Gpu, levels: &[Picture<Half4>]) -> Texture {
    let extent = |size: UVec2| wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let raw = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("sheet"),
        size: extent(levels.first().map_or(UVec2::ONE, |level| level.size)),
        mip_level_count: levels.len().max(1) as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: HALF4,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for (mip_level, level) in (0..).zip(levels) {
        let (width, rows) = (level.size.x, UPLOAD_TEXELS.div_ceil(level.size.x));
        let bytes_per_row = Some(width * size_of::<Half4>() as u32);
        for (y, strip) in (0..).step_by(rows as usize).zip(level.pixels.chunks((width * rows) as usize)) {
            let origin = wgpu::Origin3d { y, ..wgpu::Origin3d::ZERO };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..raw.as_image_copy() },
                bytemuck::cast_slice(strip),
                wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
                extent(UVec2::new(width, strip.len() as u32 / width)),
            );
        }
    }
    Texture { view: raw.create_view(&wgpu::TextureViewDescriptor::default()), raw }
}
