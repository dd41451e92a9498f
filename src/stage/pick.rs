//! Finds the prop under the pointer.

use glam::{Vec3, Vec3Swizzles};

use super::Ray;
use crate::preset::stage::{Prop, PropShape};

/// The number of the nearest prop that the ray meets, and how far along it.
pub fn pick(props: &[Prop], ray: Ray) -> Option<(usize, f32)> {
    let enabled = props.iter().enumerate().filter(|(_, prop)| prop.enabled);
    enabled.filter_map(|(number, prop)| Some((number, distance(prop, ray)?))).min_by(|a, b| a.1.total_cmp(&b.1))
}

fn distance(prop: &Prop, ray: Ray) -> Option<f32> {
    let inward = prop.transform().inverse();
    let (origin, step) = (inward.transform_point3(ray.origin), inward.transform_vector3(ray.direction));
    let half = if prop.shape == PropShape::Panel { Vec3::ONE.with_z(0.0) } else { Vec3::ONE };
    let (low, high) = ((-half - origin) / step, (half - origin) / step);
    let (mut enter, mut leave) = (low.min(high).max_element(), low.max(high).min_element());
    let round = match prop.shape {
        PropShape::Sphere => Some((origin, step)),
        PropShape::Cylinder => Some((origin.xz().extend(0.0), step.xz().extend(0.0))),
        PropShape::Box | PropShape::Panel => None,
    };
    if let Some((origin, step)) = round {
        let pace = step.length_squared().max(1e-12);
        let nearest = -origin.dot(step) / pace;
        let room = 1.0 - (origin + nearest * step).length_squared();
        let half_chord = (room >= 0.0).then(|| (room / pace).sqrt())?;
        (enter, leave) = (enter.max(nearest - half_chord), leave.min(nearest + half_chord));
    }
    (0.0 < enter && enter <= leave).then_some(enter)
}
