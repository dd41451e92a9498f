//! An image file as linear texels.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ddsfile::{Dds, DxgiFormat};
use glam::UVec2;
use half::f16;
use image::{ImageDecoder, ImageReader};

use crate::cell::Half4;
use crate::files::has_extension;
use crate::flipbook::SHEET_LIMIT;
use crate::flipbook::blocks::Blocks;
use crate::flipbook::stored::decode;
use crate::memory;
use crate::picture::Picture;
use crate::preset::export::Transfer;

/// The least memory that importing a set and exporting it again takes.
const BYTES_PER_PIXEL: u64 = 48;

/// `transfer` is that of red, green and blue. An image without alpha gets 1.
pub fn image(path: &Path, transfer: Transfer) -> Result<Picture<Half4>> {
    let read = || match () {
        () if has_extension(path, "exr") => exr(path),
        () if has_extension(path, "dds") => dds(path, transfer),
        () => codes(path, transfer),
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn checked_size(width: usize, height: usize) -> Result<UVec2> {
    let fits = |side| (1..=SHEET_LIMIT as usize).contains(&side);
    ensure!(fits(width) && fits(height), "it is {width}x{height} px, and a sheet's sides are from 1 to {SHEET_LIMIT}");
    let size = UVec2::new(width as u32, height as u32);
    memory::check_sheet(size, BYTES_PER_PIXEL).map(|()| size)
}

fn codes(path: &Path, transfer: Transfer) -> Result<Picture<Half4>> {
    let decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let size = checked_size(width as usize, height as usize)?;
    let is_deep = decoder.color_type().bytes_per_pixel() > decoder.color_type().channel_count();
    let image = image::DynamicImage::from_decoder(decoder)?;
    Ok(if is_deep {
        decode(&Picture { size, pixels: image.into_rgba16().as_chunks().0.to_vec() }, transfer)
    } else {
        decode(&Picture { size, pixels: image.into_rgba8().as_chunks().0.to_vec() }, transfer)
    })
}

fn exr(path: &Path) -> Result<Picture<Half4>> {
    for header in exr::meta::MetaData::read_from_file(path, false)?.headers {
        checked_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let image = exr::prelude::read_first_rgba_layer_from_file(
        path,
        |size, _| Picture::filled(UVec2::new(size.width() as u32, size.height() as u32), Half4::default()),
        |picture, at, texel: (f16, f16, f16, f16)| {
            let usable = |part: f16| if part.is_finite() { part.max(f16::ZERO) } else { f16::ZERO };
            picture[UVec2::new(at.x() as u32, at.y() as u32)] = Half4::from(texel).map(usable);
        },
    )?;
    Ok(image.layer_data.channel_data.pixels)
}

fn dds(path: &Path, transfer: Transfer) -> Result<Picture<Half4>> {
    let dds = Dds::read(BufReader::new(File::open(path)?))?;
    let size = checked_size(dds.get_width() as usize, dds.get_height() as usize)?;
    let blocks = match dds.get_dxgi_format() {
        Some(DxgiFormat::BC7_UNorm | DxgiFormat::BC7_UNorm_sRGB) => Blocks::Bc7,
        Some(DxgiFormat::BC5_UNorm) => Blocks::Bc5,
        _ => bail!("only BC7 and BC5 are read from a DDS. Convert it to PNG"),
    };
    Ok(decode(&blocks.decompress(&dds.data, size)?, transfer))
}
