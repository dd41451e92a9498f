//! Keeps frames within a budget: on the GPU first, then in main memory.

use std::collections::BTreeMap;

use super::{Frame, Voxels};
use crate::gpu::{Gpu, GpuError};

/// Bytes of frames that may be kept.
#[derive(Clone, Copy)]
pub struct Budget {
    pub device: u64,
    pub host: u64,
}

/// Frames by number. One that does not fit is not kept, and its source makes it again.
pub struct FrameCache {
    room: Budget,
    frames: BTreeMap<usize, Frame>,
}

impl FrameCache {
    pub fn new(budget: Budget) -> Self {
        Self { room: budget, frames: BTreeMap::new() }
    }

    pub fn get(&self, number: usize) -> Option<&Frame> {
        self.frames.get(&number)
    }

    pub fn offer(&mut self, gpu: &Gpu, number: usize, frame: &Frame) -> Result<(), GpuError> {
        let bytes = frame.bytes();
        let voxels = match &frame.voxels {
            _ if self.frames.contains_key(&number) => return Ok(()),
            Voxels::Device(_) if bytes <= self.room.device => frame.voxels.clone(),
            Voxels::Host(halves) if bytes <= self.room.device.min(gpu.largest_buffer()) => {
                Voxels::Device(gpu.buffer_from("voxels", halves))
            }
            _ if bytes <= self.room.host => Voxels::Host(frame.halves(gpu)?),
            _ => return Ok(()),
        };
        match voxels {
            Voxels::Device(_) => self.room.device -= bytes,
            Voxels::Host(_) => self.room.host -= bytes,
        }
        self.frames.insert(number, Frame { voxels, ..frame.clone() });
        Ok(())
    }
}
