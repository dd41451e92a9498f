//! Turns a dense scalar texture into a sparse frame.

use std::sync::Arc;

use anyhow::Result;
use glam::{UVec3, Vec3};

use super::particles::{Deposit, DepositKind};
use crate::gpu::{Batch, Bindings, Gpu, HALF4, Texture};
use crate::volume::{BrickList, FieldSet, FieldValues, Frame, Lattice, VolumeField, VoxelPairs};
use crate::{gpu_const, gpu_struct};

gpu_const! {
    /// The words of `FrameStatistics` before its bits: the peaks, and the densities at the walls.
    const PEAK_WORDS: u32 = 4, in "sim/capture";
    const WALL_WORDS: u32 = 6, in "sim/capture";
}
const HEADER: usize = (PEAK_WORDS + WALL_WORDS) as usize;
/// In voxels. On a coarse grid, a narrower fade would be a cut.
const LEAST_FADE: Vec3 = Vec3::splat(4.0);
/// The floor's fade is widened to no more than this share of the height, or it would hide smoke that lies on the ground.
const WIDEST_LEAST_FLOOR_FADE: f32 = 1.0 / 16.0;
/// A wall shows as a flat cut where the smoke is too dense for its fade. The density that passes unseen grows with the
/// square of the fade's width, and has doubled at this share of the box.
const HIDING_FADE: f32 = 0.03;

gpu_struct! {
    struct CaptureParameters in "sim/capture" {
        size: UVec3,
        fields: u32,
        fade_low: Vec3,
        blur: f32,
        fade_high: Vec3,
        longest_blur: f32,
        deposit_words: u32,
        full_floor_fade: f32,
        _padding: [u32; 2],
    }
}

pub struct Captured {
    pub frame: Frame,
    /// The highest density in the outermost voxels, lessened by how well the fade hides it: the low side of each axis,
    /// then the high side.
    pub at_walls: [Vec3; 2],
}

/// What a simulation adds to its scalar fields in a frame.
pub struct Overlay<'a> {
    pub age: &'a Texture,
    /// Particles that are drawn.
    pub particles: Option<&'a Deposit>,
    /// At MAC cell centres.
    pub velocity: &'a Texture,
    /// The motion blur's time in seconds, and its greatest reach to either side in voxels.
    pub shutter: f32,
    pub longest_blur: f32,
}

pub struct Capturer {
    pub lattice: Lattice,
    fields: FieldSet,
    /// The distance over which smoke fades before the low and the high walls, in voxels.
    fade: [Vec3; 2],
    /// Bound in place of what a frame does not have.
    zeros: Texture,
    no_particles: Deposit,
}

impl Capturer {
    /// `fade` is the distance over which smoke fades before the low and the high walls, in metres.
    pub fn new(gpu: &Gpu, lattice: Lattice, fields: FieldSet, fade: [Vec3; 2]) -> Self {
        let in_voxels = |metres: Vec3, least: Vec3| {
            Vec3::select(metres.cmpgt(Vec3::ZERO), (metres / lattice.voxel).max(least), metres)
        };
        let least_at_floor = LEAST_FADE.y.min(WIDEST_LEAST_FLOOR_FADE * lattice.size.y as f32);
        Self {
            lattice,
            fields,
            fade: [in_voxels(fade[0], LEAST_FADE.with_y(least_at_floor)), in_voxels(fade[1], LEAST_FADE)],
            zeros: gpu.texture_3d("zeros", UVec3::ONE, HALF4),
            no_particles: Deposit::new(gpu, &lattice, DepositKind::Unused),
        }
    }

    /// Submits `batch`, and waits for it: the frame's buffer is cut to fit what was found in the listed bricks.
    pub fn capture(
        &self,
        mut batch: Batch,
        scalars: &Texture,
        list: &BrickList,
        overlay: Option<Overlay>,
    ) -> Result<Captured> {
        let Self { lattice, fields, fade: [fade_low, fade_high], ref zeros, .. } = *self;
        let gpu = batch.gpu().clone();
        let overlay = overlay.unwrap_or(Overlay {
            age: zeros,
            particles: None,
            velocity: zeros,
            shutter: 0.0,
            longest_blur: 0.0,
        });
        let particles = overlay.particles.unwrap_or(&self.no_particles);
        let parameters = CaptureParameters {
            size: lattice.size,
            fields: fields.bits(),
            fade_low,
            blur: overlay.shutter / lattice.voxel,
            fade_high,
            longest_blur: overlay.longest_blur,
            deposit_words: particles.kind as u32,
            full_floor_fade: if fade_low.y > 0.0 { fade_low.y.max(LEAST_FADE.y) } else { 0.0 },
            _padding: [0; 2],
        };
        let textures: &Bindings =
            &[("scalars", scalars), ("ages", overlay.age), ("centred_velocity", overlay.velocity)];
        let deposit = particles.bindings();
        let inputs: &Bindings = &[textures, &deposit.list()].concat();

        let statistics = gpu.buffer("statistics", 4 * (HEADER + lattice.brick_count().div_ceil(32)) as u64);
        let own: &Bindings =
            &[("capture", &batch.uniform(&parameters)), ("list", &list.0), ("statistics", &statistics)];
        batch.run_indirect("sim/capture:find", &list.0, &[own, inputs].concat());
        let statistics = batch.read_buffer::<u32>(&statistics);
        batch.submit()?;

        let statistics = statistics.wait()?;
        let (header, shown) = statistics.split_at(HEADER);
        let (peaks, at_walls) = bytemuck::cast_slice::<u32, f32>(header).split_at(PEAK_WORDS as usize);
        let words = (0..).step_by(32).zip(shown).filter(|(_, word)| **word != 0);
        let bricks: Vec<u32> = words
            .flat_map(|(first, word)| (0..32).filter(move |bit| word >> bit & 1 == 1).map(move |bit| first + bit))
            .collect();
        let mut batch = gpu.batch();
        let own: &Bindings = &[("capture", &batch.uniform(&parameters))];
        let pairs = VoxelPairs::new(&mut batch, &lattice, &bricks, fields);
        let voxels = pairs.store(&mut batch, "sim/capture:pack", &[own, inputs].concat())?;
        batch.submit()?;

        // Rounding to half floats may raise a value by a thousandth.
        let peak = FieldValues::from_fn(|field: VolumeField| 1.001 * peaks[field as usize]);
        let frame = Frame { lattice, fields, gain: FieldValues::ONE, peak, bricks: Arc::new(bricks), voxels };
        let hiding = |fade: Vec3| 1.0 + (fade / lattice.size.as_vec3() / HIDING_FADE).powf(2.0);
        let [low, high] = [0, 3].map(|first| Vec3::from_slice(&at_walls[first..]));
        Ok(Captured { frame, at_walls: [low / hiding(fade_low).with_y(1.0), high / hiding(fade_high)] })
    }
}
