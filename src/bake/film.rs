//! Traces a picture of a prepared medium: the march, the walks, then the filter.

use anyhow::Result;
use glam::{Mat3, Mat4, UVec2, UVec3, Vec2, Vec3};

use super::grid::Grid;
use super::medium::Medium;
use super::sampling::Sampling;
use super::{Pending, Scratch, hand_over};
use crate::cell::{Cell, Half4, Window};
use crate::gpu::{Batch, Bindings, HALF4, Readback, Texture};
use crate::gpu_struct;
use crate::picture::Picture;
use crate::volume::place_in;

/// Larger pictures are traced in patches of this side, which bounds the memory.
const PATCH: u32 = 512;
/// The filter's reach, in its tiles. Patches overlap by this much, so that they join without a seam.
const APRON: u32 = 4;
/// Walks in a row on one thread: enough to even out their lengths.
const LANE_WALKS: u32 = 8;
/// Walks in one submission, were every pixel opaque.
const ROUND_WALKS: u32 = 1 << 22;
/// The channels of `shaders/bake/film.wgsl`.
const SUMS: u64 = 30;
const LIGHTS: u64 = 9;
/// As in `shaders/bake/filter.wgsl`.
const GUIDES: u64 = 18;
const FIT_THREADS: u32 = 32;

gpu_struct! {
    pub struct Film in "bake/film" {
        origins: Mat4,
        directions: Mat4,
        corner: UVec2,
        size: UVec2,
        kept_corner: UVec2,
        kept_size: UVec2,
        rays: u32,
        starts: u32,
        tile: u32,
        reach: f32,
        depth_range: Vec2,
        glow_gains: Vec2,
    }
}

gpu_struct! {
    pub struct Round in "bake/walk" {
        first_lane: u32,
        lanes: u32,
        walks: u32,
    }
}

/// The rays of a picture.
pub struct Lens {
    /// From (x, y, 1), in pixels from the top left corner, to a ray's origin and direction in the grid's voxels.
    pub origins: Mat3,
    pub directions: Mat3,
    pub pixels: UVec2,
    pub window: Window,
    /// Metres towards the camera where rays enter the grid, and how much less with each voxel that they travel.
    pub depth: (f32, f32),
}

impl Lens {
    /// Its rays set out from the front plane of voxel centres.
    pub fn orthographic(grid: &Grid, window: Window, pixels: UVec2) -> Self {
        let pixel = window.size / pixels.as_vec2() / grid.voxel;
        let corner = (window.centre - grid.origin.truncate() + window.size * Vec2::new(-0.5, 0.5)) / grid.voxel;
        let front = grid.size.z as f32 - 0.5;
        Self {
            origins: Mat3::from_cols(Vec3::X * pixel.x, Vec3::NEG_Y * pixel.y, corner.extend(front)),
            directions: Mat3::from_cols(Vec3::ZERO, Vec3::ZERO, Vec3::NEG_Z),
            pixels,
            window,
            depth: (grid.origin.z + front * grid.voxel, grid.voxel),
        }
    }
}

/// The memory in which pictures are traced.
#[derive(Default)]
pub struct Darkroom {
    sums: Scratch,
    starts: Scratch,
    samples: Scratch,
    moments: Scratch,
    models: Scratch,
    /// A, B, glow and normal.
    pictures: Option<[Texture; 4]>,
}

impl Darkroom {
    /// Adds the picture's work to the batch that prepared the medium, and submits it.
    pub fn expose(
        &mut self,
        mut batch: Batch,
        medium: &Medium,
        lens: &Lens,
        sampling: Sampling,
    ) -> Result<Pending<Cell>> {
        let Lens { pixels, window, depth: (front, fall), .. } = *lens;
        self.pictures.take_if(|pictures| pictures[0].size().truncate() != pixels);
        let create =
            || ["cell a", "cell b", "glow", "normal"].map(|label| batch.gpu().texture_2d(label, pixels, HALF4));
        let pictures = self.pictures.get_or_insert_with(create).clone();

        let Sampling { rays, starts, tile, .. } = sampling;
        let side = pixels.map(|length| if length <= PATCH { length } else { PATCH / tile * tile });
        let patches = (pixels + side - 1) / side;
        for patch in 0..patches.element_product() {
            if patch > 0 {
                hand_over(&mut batch)?;
            }
            let kept = place_in(patches.extend(1), patch).truncate() * side;
            let kept_size = side.min(pixels - kept);
            let corner = kept.saturating_sub(UVec2::splat(APRON * tile));
            let film = Film {
                origins: Mat4::from_mat3(lens.origins),
                directions: Mat4::from_mat3(lens.directions),
                corner,
                size: (kept + kept_size + APRON * tile).min(pixels) - corner,
                kept_corner: kept - corner,
                kept_size,
                rays,
                starts,
                tile,
                reach: medium.diagonal,
                depth_range: Vec2::new(front, front - medium.diagonal * fall),
                glow_gains: medium.glow_gains.unwrap_or_default(),
            };
            let sums = self.trace(&mut batch, medium, &film, sampling)?;
            self.develop(&mut batch, &film, &sums, &pictures);
        }

        let [a, b, glow, normal] = &pictures;
        let (a, b) = (batch.read_texture(a), batch.read_texture(b));
        let glow = medium.glow_gains.map(|_| batch.read_texture(glow));
        let normal = sampling.normals.then(|| batch.read_texture(normal));
        batch.submit()?;
        let fetch = move |texels: Readback<Half4>| texels.wait().map(|texels| Picture { size: pixels, pixels: texels });
        Ok(Pending::new(move || {
            let (glow, normal) = (glow.map(fetch).transpose()?, normal.map(fetch).transpose()?);
            Ok(Cell { window, a: fetch(a)?, b: fetch(b)?, glow, normal })
        }))
    }

    /// Returns the pixels' sums.
    fn trace(&mut self, batch: &mut Batch, medium: &Medium, film: &Film, sampling: Sampling) -> Result<wgpu::Buffer> {
        let rays = film.size * film.rays;
        let sums = self.sums.holding(batch.gpu(), "sums", SUMS * u64::from(film.size.element_product()));
        let starts = self.starts.holding(batch.gpu(), "starts", u64::from(rays.element_product() * film.starts));
        batch.clear(&sums);
        let bindings: &Bindings = &[("film", &batch.uniform(film)), ("sums", &sums), ("starts", &starts)];
        let march = if sampling.normals { "bake/march:light_and_normals" } else { "bake/march:light" };
        medium.run(batch, march, rays.extend(1), bindings);

        let lanes = sampling.walks.div_ceil(LANE_WALKS);
        let at_once = (ROUND_WALKS / sampling.walks.min(LANE_WALKS) / rays.element_product()).max(1);
        for first_lane in (0..lanes).step_by(at_once as usize) {
            if first_lane > 0 {
                hand_over(batch)?;
            }
            let bindings: &Bindings = &[
                ("film", &batch.uniform(film)),
                ("walk_round", &batch.uniform(&Round { first_lane, lanes, walks: sampling.walks })),
                ("sums", &sums),
                ("starts", &starts),
            ];
            medium.run(batch, "bake/walk", rays.extend(at_once.min(lanes - first_lane)), bindings);
        }
        Ok(sums)
    }

    fn develop(&mut self, batch: &mut Batch, film: &Film, sums: &wgpu::Buffer, pictures: &[Texture; 4]) {
        let tiles = (film.size + film.tile - 1) / film.tile;
        let (pixel_count, tile_count) = (u64::from(film.size.element_product()), u64::from(tiles.element_product()));
        let moments = GUIDES * (GUIDES + LIGHTS);
        let bindings: &Bindings = &[
            ("film", &batch.uniform(film)),
            ("sums", sums),
            ("samples", &self.samples.holding(batch.gpu(), "samples", (GUIDES + LIGHTS + 1) * pixel_count)),
            ("moments", &self.moments.holding(batch.gpu(), "moments", moments * tile_count)),
            ("models", &self.models.holding(batch.gpu(), "models", GUIDES * LIGHTS * tile_count)),
            ("cell_a", &pictures[0]),
            ("cell_b", &pictures[1]),
            ("cell_glow", &pictures[2]),
            ("cell_normal", &pictures[3]),
        ];
        batch.run("bake/filter:describe", film.size.extend(1), bindings);
        batch.run("bake/filter:gather", UVec3::new(moments as u32, tiles.x, tiles.y), bindings);
        let fits = if film.glow_gains.x > 0.0 { 2 } else { 1 };
        batch.run("bake/filter:fit", UVec3::new(tiles.x * FIT_THREADS, tiles.y, fits), bindings);
        batch.run("bake/filter:develop", film.kept_size.extend(1), bindings);
    }
}
