//! The ambient light as two equirectangular textures: one to look at, and a small one to bake from.

use std::f32::consts::PI;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{UVec2, Vec3};

use crate::cell::narrow;
use crate::files::has_extension;
use crate::gpu::{Gpu, HALF4, Texture};
use crate::picture::Picture;
use crate::preset::stage::{Ambient, Panorama, Plain};

/// So coarse that a few dozen rays find a sun in it.
const LIGHT_SIZE: UVec2 = UVec2::new(32, 16);
const SEEN_SIZE: UVec2 = UVec2::new(4096, 2048);
const GRADIENT_ROWS: u32 = 256;
/// The largest panorama that is read.
const PANORAMA_LIMIT: UVec2 = UVec2::new(16384, 8192);

pub struct Sky {
    pub seen: Texture,
    pub light: Texture,
    pub sampler: wgpu::Sampler,
    /// What the textures hold, and why not if they could not be made.
    source: Option<(Ambient, Result<(), String>)>,
}

/// The sky's turn about the vertical, in whole turns, and its intensity. They need no new texture.
pub fn adjustment(ambient: &Ambient) -> (f32, f32) {
    match ambient {
        Ambient::Panorama(panorama) => (panorama.rotation / 360.0, panorama.intensity),
        _ => (0.0, 1.0),
    }
}

impl Sky {
    pub fn new(gpu: &Gpu) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("sky"),
            address_mode_u: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let black = gpu.texture_2d("sky", UVec2::ONE, HALF4);
        Self { seen: black.clone(), light: black, sampler, source: None }
    }

    pub fn update(&mut self, gpu: &Gpu, ambient: &Ambient) -> Result<()> {
        let wanted = match ambient {
            Ambient::Panorama(panorama) => {
                Ambient::Panorama(Panorama { path: panorama.path.clone(), ..Default::default() })
            }
            other => other.clone(),
        };
        let outcome = match self.source.take() {
            Some((held, outcome)) if held == wanted => outcome,
            _ => picture_of(&wanted).map_err(|error| format!("{error:#}")).map(|picture| {
                self.seen = upload(gpu, &picture);
                self.light = upload(gpu, &shrunk(&picture, LIGHT_SIZE));
            }),
        };
        self.source = Some((wanted, outcome.clone()));
        outcome.map_err(|message| anyhow!(message))
    }
}

fn upload(gpu: &Gpu, picture: &Picture<Vec3>) -> Texture {
    let texture = gpu.texture_2d("sky", picture.size, HALF4);
    gpu.write_texture(&texture, &picture.map(|light| narrow(light.min(Vec3::splat(6e4)).extend(1.0))).pixels);
    texture
}

fn picture_of(ambient: &Ambient) -> Result<Picture<Vec3>> {
    Ok(match ambient {
        Ambient::Colour(plain) => Picture::filled(UVec2::ONE, plain.colour.0),
        Ambient::Gradient(gradient) => Picture::from_fn(UVec2::new(1, GRADIENT_ROWS), |at| {
            let height = (PI * (at.y as f32 + 0.5) / GRADIENT_ROWS as f32).cos();
            gradient.horizon.0.lerp(if height > 0.0 { gradient.sky.0 } else { gradient.ground.0 }, height.abs())
        }),
        // Until a file is chosen.
        Ambient::Panorama(panorama) if panorama.path.is_empty() => {
            Picture::filled(UVec2::ONE, Plain::default().colour.0)
        }
        Ambient::Panorama(Panorama { path, .. }) => {
            let picture = read(&path.0).with_context(|| format!("cannot open the panorama {}", path.0.display()))?;
            // Panoramas are often left with a few negative or undefined texels by sharpening.
            let clean = |part: f32| if part > 0.0 { part.min(1e9) } else { 0.0 };
            shrunk(&picture.map(|light| light.map(clean)), SEEN_SIZE)
        }
    })
}

fn read(path: &Path) -> Result<Picture<Vec3>> {
    let allow = |size: UVec2| {
        let fits = size.cmple(PANORAMA_LIMIT).all() && size.min_element() > 0;
        ensure!(fits, "it has {} by {} pixels. Resize it to 16384 by 8192 or less", size.x, size.y);
        Ok(size)
    };
    if has_extension(path, "exr") {
        let size_of = |size: exr::math::Vec2<usize>| UVec2::new(size.0 as u32, size.1 as u32);
        for header in exr::meta::MetaData::read_from_file(path, false)?.headers {
            allow(size_of(header.layer_size))?;
        }
        let image = exr::prelude::read_first_rgba_layer_from_file(
            path,
            move |size, _| Picture::filled(size_of(size), Vec3::ZERO),
            move |picture: &mut Picture<Vec3>, at, (red, green, blue, _): (f32, f32, f32, f32)| {
                picture[size_of(at)] = Vec3::new(red, green, blue);
            },
        )?;
        return Ok(image.layer_data.channel_data.pixels);
    }
    ensure!(has_extension(path, "hdr"), "it must be an .hdr or an .exr file");
    let decoder = image::codecs::hdr::HdrDecoder::new(std::io::BufReader::new(std::fs::File::open(path)?))?;
    let size = allow(image::ImageDecoder::dimensions(&decoder).into())?;
    let image = image::DynamicImage::from_decoder(decoder)?.into_rgb32f();
    Ok(Picture { size, pixels: image.pixels().map(|pixel| pixel.0.into()).collect() })
}

/// No larger than `limit`. Each texel counts by its solid angle, so that the light is kept.
fn shrunk(picture: &Picture<Vec3>, limit: UVec2) -> Picture<Vec3> {
    let size = picture.size.min(limit);
    Picture::from_fn(size, |at| {
        let (first, end) = (at * picture.size / size, (at + 1) * picture.size / size);
        let row = |y: u32| {
            let weight = (PI * (y as f32 + 0.5) / picture.size.y as f32).sin();
            weight * (first.x..end.x).map(|x| picture[UVec2::new(x, y)].extend(1.0)).sum::<glam::Vec4>()
        };
        let sum: glam::Vec4 = (first.y..end.y).map(row).sum();
        sum.truncate() / sum.w
    })
}
