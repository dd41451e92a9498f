//! Decides where probes stand.
//!
//! A probe volume is a cube of 27 bricks of 4 × 4 × 4 probes. Near a static prop, bricks of a third the size take
//! over, as in Unity's adaptive probe volumes.

use glam::{UVec2, UVec3, Vec3, Vec4};

use super::scene::{Scene, Solid};
use crate::gpu_struct;
use crate::preset::stage::{PLACED_PROBE_LIMIT, Probes};

/// The smallest bricks along each side of the volume.
const CELLS: u32 = 9;
/// Keeps the lowest probes above the ground, in cards.
const LIFT: f32 = 0.01;

gpu_struct! {
    pub struct ProbeLayout in "stage/prepare" {
        corner: Vec3,
        size: f32,
        kind: u32,
        proxy: u32,
        _padding: [u32; 2],
    }
}

pub struct Placement {
    pub layout: ProbeLayout,
    /// The ambient probe comes first, and has 0 in `w`.
    pub places: Vec<Vec4>,
    /// For each cell of a volume: its brick's first probe, and the brick's side in cells.
    pub bricks: Vec<UVec2>,
}

/// The places in a cube, x fastest.
fn lattice(side: u32) -> impl Iterator<Item = UVec3> {
    (0..side.pow(3)).map(move |number| UVec3::new(number % side, number / side % side, number / (side * side)))
}

impl Placement {
    pub fn new(probes: &Probes, baked: &Scene) -> Self {
        let layout = ProbeLayout { corner: Vec3::ZERO, size: 1.0, kind: 0, proxy: 0, _padding: [0; 2] };
        let mut placement = Self { layout, places: vec![Vec4::ZERO], bricks: Vec::new() };
        match probes {
            Probes::Ambient => {}
            Probes::Placed(placed) => {
                placement.layout = ProbeLayout { kind: 1, proxy: placed.proxy_volume.unwrap_or(0), ..layout };
                let places = placed.probes.iter().take(PLACED_PROBE_LIMIT).map(|probe| probe.position.extend(1.0));
                placement.places.extend(places);
            }
            Probes::Volume(volume) => {
                let corner = Vec3::new(-volume.size / 2.0, LIFT, -volume.size / 2.0);
                placement.layout = ProbeLayout { kind: 2, corner, size: volume.size, ..layout };
                placement.fill_volume(baked);
            }
        }
        placement
    }

    fn fill_volume(&mut self, baked: &Scene) {
        let (corner, cell) = (self.layout.corner, self.layout.size / CELLS as f32);
        let props = || (1..baked.solids.len()).filter(|number| baked.present >> number & 1 == 1);
        self.bricks = vec![UVec2::ZERO; CELLS.pow(3) as usize];
        for large in lattice(3).map(|place| 3 * place) {
            let is_near = |place: UVec3| {
                let middle = corner + cell * ((large + place).as_vec3() + 0.5);
                props().any(|number| distance(&baked.solids[number], middle) < cell)
            };
            self.add_brick(large, 3);
            lattice(3).filter(|&place| is_near(place)).for_each(|place| self.add_brick(large + place, 1));
        }
    }

    /// Its corner and its side are in cells. It takes those cells over from any larger brick.
    fn add_brick(&mut self, corner: UVec3, side: u32) {
        for cell in lattice(side).map(|place| corner + place) {
            self.bricks[((cell.z * CELLS + cell.y) * CELLS + cell.x) as usize] =
                UVec2::new(self.places.len() as u32, side);
        }
        let (origin, cell) = (self.layout.corner, self.layout.size / CELLS as f32);
        let cells = lattice(4).map(|place| corner.as_vec3() + (side * place).as_vec3() / 3.0);
        self.places.extend(cells.map(|cells| (origin + cell * cells).extend(1.0)));
    }
}

/// From a point to the box around a solid.
fn distance(solid: &Solid, point: Vec3) -> f32 {
    let nearest = solid.inward.transform_point3(point).clamp(Vec3::NEG_ONE, Vec3::ONE);
    solid.outward.transform_point3(nearest).distance(point)
}
