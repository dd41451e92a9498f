//! Turns each kind of force into the kernels of `forces.wgsl` and their numbers.

use bytemuck::Zeroable;
use glam::Vec3;

use super::grid::Grid;
use super::stamps::{Outline, Stamps};
use crate::gpu_struct;
use crate::preset::force::{ForceKind, Mask};
use crate::preset::vector_at;

gpu_struct! {
    pub struct Push in "sim/forces" {
        position: Vec3,
        strength: f32,
        direction: Vec3,
        size: f32,
        extra: Vec3,
        phase: f32,
        seed: u32,
        first_mask: u32,
        end_mask: u32,
        _padding: u32,
    }
}

gpu_struct! {
    pub struct Masking in "sim/forces" {
        outline: Outline,
        field: u32,
        off: f32,
        full: f32,
        _padding: u32,
    }
}

/// A noise changes fully in half its period.
pub fn phase_of(pace: f32, time: f32) -> f32 {
    (0.5 * pace * time).rem_euclid(1.0)
}

/// The kernels to run in order, and their numbers at `time`. None when the force does nothing then.
pub fn push_of(kind: &ForceKind, time: f32, grid: &Grid) -> Option<(&'static [&'static str], Push)> {
    // Finer patterns than this would only be removed again by the pressure solve.
    let resolved = |size: f32| size.max(2.0 * grid.cells.voxel);
    let push = |strength: f32, size: f32, extra: f32| Push { strength, size, extra: Vec3::X * extra, ..Push::zeroed() };
    let (kernels, push): (&[&str], _) = match kind {
        ForceKind::Turbulence(force) => (
            &["sim/forces:turbulence"],
            Push {
                position: force.drift * time,
                phase: phase_of(force.pace, time),
                ..push(force.strength.at(time), resolved(force.size.at(time)), force.octaves as f32)
            },
        ),
        ForceKind::Wind(force) => {
            let (direction, size) = (vector_at(&force.velocity, time), resolved(force.gust_size.at(time)));
            let gusts = push(force.grip.at(time), size, force.gusts.at(time));
            (
                &["sim/forces:wind"],
                Push { position: force.velocity.each_ref().map(|part| part.integral(time)).into(), direction, ..gusts },
            )
        }
        ForceKind::Disturbance(force) => {
            let kicks = push(force.strength.at(time), resolved(force.size.at(time)), force.by_speed.at(time));
            (&["sim/forces:disturbance"], Push { phase: phase_of(force.pace, time), ..kicks })
        }
        ForceKind::Shredding(force) => {
            let turns = push(force.strength.at(time), resolved(force.size.at(time)), 0.0);
            (&["sim/forces:shredding"], Push { phase: phase_of(force.pace, time), ..turns })
        }
        ForceKind::Vorticity(force) => {
            let reach = grid.cells_in(force.size.at(time) / 2.0);
            (&["sim/forces:spin", "sim/forces:vorticity"], push(force.strength.at(time), 1.0, reach as f32))
        }
        ForceKind::Billowing(force) => {
            let bubbles = push(force.strength.at(time), resolved(force.size.at(time)), force.balance.at(time));
            (
                &["sim/forces:billowing"],
                Push { position: force.drift * time, phase: phase_of(force.pace, time), ..bubbles },
            )
        }
        ForceKind::Vortex(force) => (
            &["sim/forces:vortex"],
            Push {
                position: vector_at(&force.position, time),
                direction: vector_at(&force.axis, time).normalize_or(Vec3::Y),
                extra: Vec3::new(force.speed.at(time), force.flare.at(time), force.lift.at(time)),
                ..push(force.grip.at(time), force.radius.at(time), 0.0)
            },
        ),
        ForceKind::Attraction(force) => {
            let pull = push(force.strength.at(time), force.radius.at(time), 0.0);
            (&["sim/forces:attraction"], Push { position: vector_at(&force.position, time), ..pull })
        }
        ForceKind::Drag(force) => (&["sim/forces:drag"], push(force.strength.at(time), 1.0, force.by_speed.at(time))),
    };
    let acts_by_speed = matches!(kind, ForceKind::Disturbance(_) | ForceKind::Drag(_)) && push.extra.x > 0.0;
    (push.strength != 0.0 || acts_by_speed).then_some((kernels, push))
}

pub fn masking_of(mask: &Mask, stamps: &mut Stamps, seed: u64) -> Masking {
    let (time, first) = (stamps.during.end, stamps.all.len());
    let (field, off, full) = match mask {
        Mask::Density(band) => (0, band.from.at(time), band.to.at(time)),
        Mask::Heat(band) => (1, band.from.at(time), band.to.at(time)),
        Mask::Speed(band) => (2, band.from.at(time), band.to.at(time)),
        Mask::Shape(region) => {
            let edge = region.softness.at(time).max(stamps.voxel) / 2.0;
            stamps.add(&region.body, edge, seed);
            if region.outside { (3, -edge, edge) } else { (3, edge, -edge) }
        }
    };
    // A band of no width is a threshold.
    let full = if full == off { off + 1e-4 * (1.0 + off) } else { full };
    Masking { outline: stamps.outline_from(first), field, off, full, _padding: 0 }
}
