//! Plays exported files by Unity's formulas, with none of the program's own code for sheets.

use std::path::Path;

use block_compression::CompressionVariant;
use block_compression::decode::decompress_blocks_as_rgba8;
use glam::{UVec2, Vec2, Vec3, Vec4};
use serde_json::Value;
use sixway::picture::{Picture, from_srgb, to_srgb};

use super::effects::Smoke;
use crate::program::{read_codes, read_json};

/// Towards the light, with z on the camera's side.
pub const SUNS: [Vec3; 2] = [Vec3::new(0.6, 0.64, 0.48), Vec3::new(-0.6, -0.48, -0.64)];

pub struct Player {
    pub manifest: Value,
    /// Mip chains of linear texels.
    pub a: Vec<Picture<Vec4>>,
    pub b: Vec<Picture<Vec4>>,
    pub motion: Option<Vec<Picture<Vec4>>>,
    pub motion_scale: f32,
    ramp: Option<Picture<Vec4>>,
    grid: UVec2,
}

impl Player {
    pub fn open(path: &Path) -> Self {
        let manifest = read_json(path);
        let srgb = manifest["transfer"] == "srgb";
        let read = |role: &str, srgb| Some(read_mips(&path.with_file_name(manifest["files"][role].as_str()?), srgb));
        Self {
            a: read("a", srgb).unwrap(),
            b: read("b", srgb).unwrap(),
            motion: read("motion", false),
            motion_scale: manifest["motion_scale"].as_f64().unwrap() as f32,
            ramp: read("ramp", srgb).map(|mut mips| mips.remove(0)),
            grid: ["columns", "rows"].map(|key| manifest[key].as_u64().unwrap() as u32).into(),
            manifest,
        }
    }

    /// The centre of each pixel of a cell.
    pub fn points(&self) -> Vec<Vec2> {
        let size = self.a[0].size / self.grid;
        Picture::from_fn(size, |at| (at.as_vec2() + 0.5) / size.as_vec2()).pixels
    }

    /// Shares of a cell in one frame, right and down.
    pub fn travel(&self, frame: u32, at: Vec2, mip: usize) -> Vec2 {
        let code = self.motion.as_ref().map_or(Vec4::splat(0.5), |motion| self.sample(&motion[mip], frame, at));
        self.motion_scale * Vec2::new(2.0 * code.x - 1.0, 1.0 - 2.0 * code.y)
    }

    /// A and B at a frame or between two.
    pub fn texels(&self, frame: f32, at: Vec2, mip: usize) -> [Vec4; 2] {
        let (first, blend) = (frame as u32, frame.fract());
        let leaving = at - blend * self.travel(first, at, mip);
        let arriving = at + (1.0 - blend) * self.travel(first + 1, at, mip);
        [&self.a[mip], &self.b[mip]]
            .map(|sheet| self.sample(sheet, first, leaving).lerp(self.sample(sheet, first + 1, arriving), blend))
    }

    /// The light over black, and the opacity.
    pub fn shade(&self, frame: f32, at: Vec2, mip: usize, sun: Vec3) -> Vec4 {
        let [a, b] = self.texels(frame, at, mip);
        let fire = self.ramp.as_ref().map_or(Vec3::ZERO, |ramp| {
            let multiplier = self.manifest["ramp"]["multiplier"].as_f64().unwrap() as f32;
            bilinear(ramp, Vec2::new(0.5 + b.w * 255.0, 0.5)).truncate() * multiplier
        });
        let lit = weigh(a.truncate(), b.truncate(), sun) + fire * a.w;
        (lit * if self.manifest["alpha"] == "straight" { a.w } else { 1.0 }).extend(a.w)
    }

    /// The mean squared error on screen against the true picture, under both suns.
    pub fn error(&self, frame: f32, truth: impl Fn(Vec2) -> Smoke) -> f32 {
        let points = self.points();
        let squared = |&at: &Vec2| -> f32 {
            let smoke = truth(at);
            let expected = |sun| weigh(smoke.positive, smoke.negative, sun) * smoke.opacity + smoke.glow;
            let error = |sun| on_screen(self.shade(frame, at, 0, sun)) - on_screen(expected(sun).extend(smoke.opacity));
            SUNS.map(|sun| error(sun).length_squared() / 6.0).iter().sum()
        };
        points.iter().map(squared).sum::<f32>() / points.len() as f32
    }

    fn sample(&self, sheet: &Picture<Vec4>, frame: u32, at: Vec2) -> Vec4 {
        let place = UVec2::new(frame % self.grid.x, frame / self.grid.x).as_vec2();
        bilinear(sheet, (place + at) / self.grid.as_vec2() * sheet.size.as_vec2())
    }
}

/// sRGB codes from 0 to 1, over a dim background.
pub fn on_screen(shaded: Vec4) -> Vec3 {
    (shaded.truncate() + 0.05 * (1.0 - shaded.w)).min(Vec3::ONE).map(to_srgb)
}

fn weigh(positive: Vec3, negative: Vec3, sun: Vec3) -> f32 {
    let away = sun * Vec3::new(1.0, 1.0, -1.0);
    (away * away).dot(Vec3::select(away.cmpge(Vec3::ZERO), positive, negative))
}

/// In pixels. The sheet repeats.
fn bilinear(sheet: &Picture<Vec4>, at: Vec2) -> Vec4 {
    let (low, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
    let texel = |x, y| sheet[(low + Vec2::new(x, y)).as_ivec2().rem_euclid(sheet.size.as_ivec2()).as_uvec2()];
    texel(0.0, 0.0).lerp(texel(1.0, 0.0), share.x).lerp(texel(0.0, 1.0).lerp(texel(1.0, 1.0), share.x), share.y)
}

/// Four levels: a DDS's own, or those that an engine makes with a box filter.
pub fn read_mips(path: &Path, srgb: bool) -> Vec<Picture<Vec4>> {
    let linear = |codes: Picture<Vec4>| codes.map(|&code| if srgb { code.map(from_srgb).with_w(code.w) } else { code });
    if path.extension().unwrap() == "dds" {
        return read_dds(path).into_iter().map(linear).collect();
    }
    let halve = |level: &Picture<Vec4>| {
        Some(Picture::from_fn((level.size / 2).max(UVec2::ONE), |at| bilinear(level, 2.0 * at.as_vec2() + 1.0)))
    };
    let top = if path.extension().unwrap() == "exr" { read_exr(path) } else { linear(read_codes(path)) };
    std::iter::successors(Some(top), halve).take(4).collect()
}

fn read_exr(path: &Path) -> Picture<Vec4> {
    let image = exr::prelude::read_first_rgba_layer_from_file(
        path,
        |size, _| Picture::filled(UVec2::new(size.0 as u32, size.1 as u32), Vec4::ZERO),
        |picture, at, texel: (f32, f32, f32, f32)| picture[UVec2::new(at.0 as u32, at.1 as u32)] = texel.into(),
    );
    image.unwrap().layer_data.channel_data.pixels
}

fn read_dds(path: &Path) -> Vec<Picture<Vec4>> {
    let dds = ddsfile::Dds::read(std::fs::File::open(path).unwrap()).unwrap();
    let variant = match dds.get_dxgi_format() {
        Some(ddsfile::DxgiFormat::BC5_UNorm) => CompressionVariant::BC5,
        _ => CompressionVariant::BC7(block_compression::BC7Settings::alpha_basic()),
    };
    let mut data = dds.data.as_slice();
    let level = |mip: u32| {
        let size = (UVec2::new(dds.get_width(), dds.get_height()) >> mip).max(UVec2::ONE);
        let mut codes = Picture::filled((size + 3) / 4 * 4, [0_u8; 4]);
        let blocks = data.split_off(..codes.pixels.len()).unwrap();
        decompress_blocks_as_rgba8(variant, codes.size.x, codes.size.y, blocks, codes.pixels.as_flattened_mut());
        codes.crop(UVec2::ZERO, size).map(|code| Vec4::from(code.map(f32::from)) / 255.0)
    };
    let levels: Vec<_> = (0..dds.get_num_mipmap_levels()).map(level).collect();
    assert!(data.is_empty() && levels.last().unwrap().size == UVec2::ONE);
    levels
}
