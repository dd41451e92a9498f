//! GPU block compression, on all cores.

use anyhow::{Result, ensure};
use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use glam::UVec2;
use rayon::prelude::*;

use crate::cancel::{Cancel, Cancelled};
use crate::picture::Picture;

/// Both kinds keep 4 by 4 texels in this many bytes.
const BLOCK_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// Four channels.
    Bc7,
    /// Red and green, each by itself.
    Bc5,
}

impl Blocks {
    /// The size of a compressed picture.
    pub fn bytes(size: UVec2) -> usize {
        size.x.div_ceil(4) as usize * size.y.div_ceil(4) as usize * BLOCK_BYTES
    }

    /// Blocks that overhang the picture repeat its edge.
    pub fn compress(self, codes: &Picture<[u8; 4]>, cancel: &Cancel) -> Result<Vec<u8>, Cancelled> {
        let mut bytes = vec![0; Self::bytes(codes.size)];
        bytes.par_chunks_mut(Self::bytes(codes.size.with_y(1))).enumerate().try_for_each(|(row, blocks)| {
            cancel.check()?;
            // Empty parts of a sheet repeat one block, which is encoded once.
            let mut previous = None;
            for (column, block) in blocks.chunks_exact_mut(BLOCK_BYTES).enumerate() {
                let corner = 4 * UVec2::new(column as u32, row as u32);
                let texels: [[u8; 4]; 16] = std::array::from_fn(|texel| {
                    codes[(corner + UVec2::new(texel as u32 % 4, texel as u32 / 4)).min(codes.size - 1)]
                });
                let (_, encoded) = previous.insert(previous.filter(|(last, _)| *last == texels).unwrap_or_else(|| {
                    let mut encoded = [0; BLOCK_BYTES];
                    compress_rgba8(self.variant(), texels.as_flattened(), &mut encoded, 4, 4, 16);
                    (texels, encoded)
                }));
                block.copy_from_slice(encoded);
            }
            Ok(())
        })?;
        Ok(bytes)
    }

    /// Reads one picture from the start of `bytes`. BC5 gives blue 0 and alpha 1, as a sampler does.
    pub fn decompress(self, bytes: &[u8], size: UVec2) -> Result<Picture<[u8; 4]>> {
        ensure!(size.min_element() > 0 && bytes.len() >= Self::bytes(size), "the compressed picture is cut short");
        let padded = size.map(|side| side.next_multiple_of(4));
        let mut codes = Picture::filled(padded, [0; 4]);
        let rows = bytes.par_chunks(Self::bytes(size.with_y(1)));
        codes.pixels.par_chunks_mut(4 * padded.x as usize).zip(rows).for_each(|(texels, blocks)| {
            decompress_blocks_as_rgba8(self.variant(), padded.x, 4, blocks, texels.as_flattened_mut());
            if self == Self::Bc5 {
                texels.iter_mut().for_each(|texel| [texel[2], texel[3]] = [0, 255]);
            }
        });
        Ok(if padded == size { codes } else { codes.crop(UVec2::ZERO, size) })
    }

    fn variant(self) -> CompressionVariant {
        match self {
            Self::Bc7 => CompressionVariant::BC7(BC7Settings::alpha_basic()),
            Self::Bc5 => CompressionVariant::BC5,
        }
    }
}
