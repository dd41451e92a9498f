//! Places the parts of bodies in the world, as `stamp.wgsl` reads them.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Mat4, Vec3, Vec4};

use super::mesh::Meshes;
use super::parts::{Setting, parts_of};
use crate::gpu_struct;
use crate::preset::shape::Body;
use crate::preset::vector_at;

gpu_struct! {
    pub struct Stamp in "sim/stamp" {
        to_own: [Vec4; 3],
        motion: [Vec4; 3],
        a: Vec4,
        b: Vec4,
        low: Vec3,
        kind: u32,
        high: Vec3,
        scale: f32,
        amount: f32,
        mesh: u32,
        _padding: [u32; 2],
    }
}

gpu_struct! {
    /// A run of stamps, and the box around them.
    pub struct Outline in "sim/stamp" {
        low: Vec3,
        first: u32,
        high: Vec3,
        end: u32,
    }
}

/// The stamps of one step.
pub struct Stamps<'a> {
    pub all: Vec<Stamp>,
    pub during: Range<f32>,
    /// A voxel's side, in metres.
    pub voxel: f32,
    pub meshes: &'a Meshes,
}

/// What the choice of a step needs to know about a body.
#[derive(Default)]
pub struct Placed {
    /// Half the width of its thickest part, in metres.
    pub thickness: f32,
    /// Of the body as a whole, in m/s.
    pub speed: f32,
}

impl Stamps<'_> {
    /// Adds a body's stamps, whose distances are right up to `reach` metres outside it.
    pub fn add(&mut self, body: &Body, reach: f32, seed: u64) -> Placed {
        let Range { start, end } = self.during;
        let to_world = body.transform(end);
        let to_own = to_world.inverse();
        let scales = vector_at(&body.scale, end);
        let scale = scales.min_element();
        // Where each point was at the start of the step gives its velocity.
        let earlier =
            if body.transform(start) == to_world { Affine3A::IDENTITY } else { body.transform(start) * to_own };
        let (spin, drift) = ((Mat3A::IDENTITY - earlier.matrix3) / (end - start), -earlier.translation / (end - start));
        let down = to_own.transform_vector3(Vec3::NEG_Y);
        let least_radius = 0.75 * self.voxel / scale;
        let setting = Setting { during: start..end, seed, down, least_radius, meshes: self.meshes };
        let mut placed = Placed::default();
        for part in parts_of(&body.shape, &setting) {
            let centre = to_world.transform_point3((part.low + part.high) / 2.0);
            let half_size = to_world.matrix3.abs() * ((part.high - part.low) / 2.0);
            let bound = half_size + to_world.matrix3.abs() * Vec3::splat(reach / scale);
            let motion =
                Affine3A { matrix3: spin, translation: drift + to_world.transform_vector3a(part.velocity.into()) };
            let rim_speed = (spin.abs() * half_size).max_element();
            placed.speed = placed.speed.max((spin * centre + Vec3::from(drift)).length() + rim_speed);
            placed.thickness = placed.thickness.max(part.thickness * scale);
            self.all.push(Stamp {
                to_own: rows(to_own),
                motion: rows(motion),
                a: part.a,
                b: part.b,
                low: centre - bound,
                kind: part.kind as u32,
                high: centre + bound,
                scale,
                amount: part.amount,
                mesh: part.mesh,
                _padding: [0; 2],
            });
        }
        placed
    }

    /// The stamps from number `first` to the last one added.
    pub fn outline_from(&self, first: usize) -> Outline {
        let boxes = self.all[first..].iter().map(|stamp| (stamp.low, stamp.high));
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        Outline { low, first: first as u32, high, end: self.all.len() as u32 }
    }
}

impl Outline {
    pub fn is_empty(&self) -> bool {
        self.first == self.end
    }
}

fn rows(map: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(map).row(row))
}
