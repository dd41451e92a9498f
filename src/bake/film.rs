//! Traces a picture of a prepared medium: the march, the walks, then the filter.

use anyhow::Result;
use glam::{Mat3, Mat4, UVec2, UVec3, Vec2, Vec3};

use super::grid::Grid;
use super::medium::Medium;
use super::{Pending, Scratch, Shot};
use crate::cell::{Cell, Half4, Window};
use crate::gpu::{Bindings, Gpu, HALF4, Readback, Texture};
use crate::gpu_struct;
use crate::picture::Picture;
use crate::preset::flipbook::Quality;

/// Larger pictures are traced in patches of this side, which bounds the memory.
const PATCH: u32 = 512;
/// The filter's reach, in its tiles. Patches overlap by this much, so that they join without a seam.
const APRON: u32 = 4;
/// The most starts that a pixel stores. Further walks set out from the same ones.
const PIXEL_STARTS: u32 = 64;
/// Walks in a row on one thread: enough to even out their lengths.
const LANE_WALKS: u32 = 8;
/// Walks in one submission, were every pixel opaque.
const ROUND_WALKS: u32 = 1 << 22;
/// The channels of `shaders/bake/film.wgsl`.
const SUMS: u64 = 30;
const LIGHTS: u64 = 9;
/// As in `shaders/bake/filter.wgsl`.
const GUIDES: u64 = 17;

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

/// How much work a pixel gets.
#[derive(Clone, Copy)]
pub struct Sampling {
    /// Along its side.
    pub rays: u32,
    /// If it is opaque.
    pub walks: u32,
    /// The side of the filter's tiles, in pixels.
    pub tile: u32,
    pub normals: bool,
}

impl Sampling {
    /// `pixel` is a pixel's side in voxels.
    pub fn of_cell(shot: &Shot, pixel: f32, effort: u32) -> Self {
        let area = shot.pixels.element_product();
        let (rays, walks) = match shot.quality {
            Quality::Final => {
                ((1.25 * pixel).max(if pixel > 0.36 { 2.0 } else { 1.0 }), ((1 << 21) / area).clamp(16, 128))
            }
            Quality::Draft => (0.75 * pixel, ((1 << 18) / area).clamp(2, 16)),
        };
        let tile = ((area as f32).sqrt() as u32 / 32).clamp(4, 16);
        Self { rays: (rays.ceil() as u32).clamp(1, 8), walks: walks * effort, tile, normals: shot.normals }
    }
}

/// The memory in which pictures are traced.
#[derive(Default)]
pub struct Darkroom {
    sums: Scratch,
    starts: Scratch,
    samples: Scratch,
    moments: Scratch,
    pooled: Scratch,
    models: Scratch,
    /// A, B, glow and normal.
    pictures: Option<[Texture; 4]>,
}

impl Darkroom {
    pub fn expose(&mut self, gpu: &Gpu, medium: &Medium, lens: &Lens, sampling: Sampling) -> Result<Pending<Cell>> {
        let Lens { pixels, window, depth: (front, fall), .. } = *lens;
        self.pictures.take_if(|pictures| pictures[0].size().truncate() != pixels);
        let create = || ["cell a", "cell b", "glow", "normal"].map(|label| gpu.texture_2d(label, pixels, HALF4));
        let pictures = self.pictures.get_or_insert_with(create).clone();

        let Sampling { rays, tile, .. } = sampling;
        let walks = sampling.walks.div_ceil(rays * rays);
        let starts = walks.min(PIXEL_STARTS / (rays * rays)).max(1);
        let reach = medium.shape.size.as_vec3().length();
        let side = PATCH / tile * tile;
        let corners = |length: u32| (0..length).step_by(if length <= PATCH { PATCH } else { side } as usize);
        for kept in corners(pixels.y).flat_map(|y| corners(pixels.x).map(move |x| UVec2::new(x, y))) {
            let kept_size =
                UVec2::select(pixels.cmple(UVec2::splat(PATCH)), pixels, (pixels - kept).min(UVec2::splat(side)));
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
                reach,
                depth_range: Vec2::new(front, front - reach * fall),
                glow_gains: medium.glow_gains.unwrap_or_default().into(),
            };
            let sums = self.trace(gpu, medium, &film, walks.next_multiple_of(starts), sampling.normals)?;
            self.develop(gpu, &film, &sums, &pictures)?;
        }

        let mut batch = gpu.batch();
        let [a, b, glow, normal] = &pictures;
        let (a, b) = (batch.read_texture(a), batch.read_texture(b));
        let glow = medium.glow_gains.map(|_| batch.read_texture(glow));
        let normal = sampling.normals.then(|| batch.read_texture(normal));
        batch.submit()?;
        let fetch =
            move |readback: Readback<Half4>| readback.wait().map(|texels| Picture { size: pixels, pixels: texels });
        Ok(Pending::new(move || {
            let (glow, normal) = (glow.map(fetch).transpose()?, normal.map(fetch).transpose()?);
            Ok(Cell { window, a: fetch(a)?, b: fetch(b)?, glow, normal })
        }))
    }

    /// Returns the pixels' sums. `walks` are those of an opaque ray.
    fn trace(&mut self, gpu: &Gpu, medium: &Medium, film: &Film, walks: u32, normals: bool) -> Result<wgpu::Buffer> {
        let rays = film.size * film.rays;
        let sums = self.sums.holding(gpu, "sums", SUMS * u64::from(film.size.element_product()));
        let starts = self.starts.holding(gpu, "starts", u64::from(rays.element_product() * film.starts));
        let mut batch = gpu.batch();
        batch.clear(&sums);
        let bindings: &Bindings = &[("film", &batch.uniform(film)), ("sums", &sums), ("starts", &starts)];
        let march = if normals { "bake/march:light_and_normals" } else { "bake/march:light" };
        medium.run(&mut batch, march, rays.extend(1), bindings);
        batch.submit()?;

        let lanes = walks.div_ceil(LANE_WALKS);
        let at_once = (ROUND_WALKS / LANE_WALKS / rays.element_product()).max(1);
        for first_lane in (0..lanes).step_by(at_once as usize) {
            let mut batch = gpu.batch();
            let bindings: &Bindings = &[
                ("film", &batch.uniform(film)),
                ("walk_round", &batch.uniform(&Round { first_lane, lanes, walks })),
                ("sums", &sums),
                ("starts", &starts),
            ];
            medium.run(&mut batch, "bake/walk", rays.extend(at_once.min(lanes - first_lane)), bindings);
            batch.submit()?;
        }
        Ok(sums)
    }

    fn develop(&mut self, gpu: &Gpu, film: &Film, sums: &wgpu::Buffer, pictures: &[Texture; 4]) -> Result<()> {
        let tiles = (film.size + film.tile - 1) / film.tile;
        let (pixel_count, tile_count) = (u64::from(film.size.element_product()), u64::from(tiles.element_product()));
        let moments = GUIDES * (GUIDES + LIGHTS);
        let mut batch = gpu.batch();
        let bindings: &Bindings = &[
            ("film", &batch.uniform(film)),
            ("sums", sums),
            ("samples", &self.samples.holding(gpu, "samples", (GUIDES + LIGHTS + 1) * pixel_count)),
            ("moments", &self.moments.holding(gpu, "moments", moments * tile_count)),
            ("pooled", &self.pooled.holding(gpu, "pooled moments", moments * tile_count)),
            ("models", &self.models.holding(gpu, "models", GUIDES * LIGHTS * tile_count)),
            ("cell_a", &pictures[0]),
            ("cell_b", &pictures[1]),
            ("cell_glow", &pictures[2]),
            ("cell_normal", &pictures[3]),
        ];
        let each_moment = UVec3::new(moments as u32, tiles.x, tiles.y);
        batch.run("bake/filter:describe", film.size.extend(1), bindings);
        batch.run("bake/filter:gather", each_moment, bindings);
        batch.run("bake/filter:pool", each_moment, bindings);
        batch.run("bake/filter:fit", UVec3::new(tiles.element_product(), 1, 1), bindings);
        batch.run("bake/filter:develop", film.kept_size.extend(1), bindings);
        Ok(batch.submit()?)
    }
}
