//! Turns triangles into a grid of signed distances.

use glam::{IVec3, UVec3, Vec3, Vec3Swizzles, Vec4};

use crate::volume::{number_in, place_in};

/// Samples along each side of a distance grid, as in `stamp.wgsl`.
pub const SIDE: u32 = 64;
const SIZE: UVec3 = UVec3::splat(SIDE);
/// Empty samples around the mesh.
const RIM: f32 = 2.0;

pub fn bounds(corners: &[Vec3]) -> (Vec3, Vec3) {
    corners.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &corner| (low.min(corner), high.max(corner)))
}

/// The grid's low corner and spacing, and its distances, which are negative inside.
pub fn grid(triangles: &[[Vec3; 3]]) -> (Vec4, Vec<f32>) {
    let (low, high) = bounds(triangles.as_flattened());
    let spacing = ((high - low).max_element() / (SIDE as f32 - 1.0 - 2.0 * RIM)).max(1e-9);
    // The odd offset keeps the samples off the edges of meshes modelled on a grid.
    let origin = (low + high) / 2.0 - spacing * (Vec3::splat(SIDE as f32 - 1.0) / 2.0 + Vec3::new(0.013, 0.029, 0.047));
    let on_grid: Vec<_> = triangles.iter().map(|face| face.map(|corner| (corner - origin) / spacing)).collect();
    let signed = |(distance, votes): (f32, u8)| if votes >= 2 { -distance * spacing } else { distance * spacing };
    (origin.extend(spacing), surface_distances(&on_grid).into_iter().zip(inside_votes(&on_grid)).map(signed).collect())
}

/// Scatters points over the faces, then lets every sample take over its neighbours' nearest point.
fn surface_distances(triangles: &[[Vec3; 3]]) -> Vec<f32> {
    let count = SIZE.element_product();
    let mut nearest = vec![Vec3::splat(1e6); count as usize];
    let offer = |nearest: &mut [Vec3], sample: UVec3, point: Vec3| {
        let best = &mut nearest[number_in(SIZE, sample) as usize];
        if point.distance_squared(sample.as_vec3()) < best.distance_squared(sample.as_vec3()) {
            *best = point;
        }
    };
    for &[a, b, c] in triangles {
        let rows = (2.0 * a.distance(b).max(a.distance(c))).ceil().max(1.0);
        for row in 0..=rows as u32 {
            let (from, to) = (a.lerp(b, row as f32 / rows), a.lerp(c, row as f32 / rows));
            let steps = (2.0 * from.distance(to)).ceil().max(1.0);
            for point in (0..=steps as u32).map(|step| from.lerp(to, step as f32 / steps)) {
                offer(&mut nearest, point.round().as_uvec3().min(SIZE - 1), point);
            }
        }
    }
    let earlier: Vec<_> = (0..13).map(|index| place_in(UVec3::splat(3), index).as_ivec3() - 1).collect();
    for (number, side) in (0..count).map(|number| (number, 1)).chain((0..count).rev().map(|number| (number, -1))) {
        let sample = place_in(SIZE, number);
        for offset in &earlier {
            let neighbour = (sample.as_ivec3() + side * offset).clamp(IVec3::ZERO, SIZE.as_ivec3() - 1);
            let point = nearest[number_in(SIZE, neighbour.as_uvec3()) as usize];
            offer(&mut nearest, sample, point);
        }
    }
    (0..).zip(nearest).map(|(number, point)| point.distance(place_in(SIZE, number).as_vec3())).collect()
}

/// Along how many axes a sample lies between faces that wind around it. A majority forgives small holes.
fn inside_votes(triangles: &[[Vec3; 3]]) -> Vec<u8> {
    let count = SIZE.element_product() as usize;
    let mut votes = vec![0; count];
    for axis in 0..3 {
        // In this frame the rays run along x.
        let turn = |v: Vec3| [v, v.yzx(), v.zxy()][axis];
        let unturn = |v: UVec3| [v, v.zxy(), v.yzx()][axis];
        let mut crossings = vec![0_i32; count];
        for [a, b, c] in triangles.iter().map(|face| face.map(turn)) {
            let (low, high) = (a.min(b).min(c).ceil().as_uvec3(), a.max(b).max(c).as_uvec3().min(SIZE - 1));
            for ray in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| UVec3::new(0, y, z))) {
                let [p, q, r] = [a, b, c].map(|corner| corner.yz() - ray.yz().as_vec2());
                let areas = Vec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
                if areas.min_element() > 0.0 || areas.max_element() < 0.0 {
                    let x = areas.dot(Vec3::new(a.x, b.x, c.x)) / areas.element_sum();
                    crossings[number_in(SIZE, ray.with_x((x.ceil() as u32).min(SIDE - 1))) as usize] +=
                        areas.x.signum() as i32;
                }
            }
        }
        for (first, ray) in (0..).step_by(SIDE as usize).zip(crossings.chunks_exact(SIDE as usize)) {
            let (mut before, total) = (0, ray.iter().sum::<i32>());
            for (number, crossing) in (first..).zip(ray) {
                before += crossing;
                votes[number_in(SIZE, unturn(place_in(SIZE, number))) as usize] +=
                    u8::from(before != 0 && before != total);
            }
        }
    }
    votes
}
