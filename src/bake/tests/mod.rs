mod fire;
mod framing;
mod physics;
mod steadiness;
mod views;

use glam::{UVec3, Vec3, Vec4};

use super::*;
use crate::cell::widen;
use crate::gpu;
use crate::volume::{FieldSet, Lattice};

const RIGHT: usize = 0;
const TOP: usize = 1;
const BACK: usize = 2;
const LEFT: usize = 3;
const BOTTOM: usize = 4;
const FRONT: usize = 5;

/// A cube of one metre around the origin.
fn cube(voxels: u32) -> Lattice {
    Lattice { origin: Vec3::splat(-0.5), voxel: 1.0 / voxels as f32, size: UVec3::splat(voxels) }
}

fn smoke(density: impl Fn(Vec3) -> f32 + Sync) -> Frame {
    Frame::from_fn(cube(32), FieldSet::SMOKE, |point| Vec3::X * density(point))
}

/// 1 inside, falling to 0 over the 10 cm around the radius.
fn ball(point: Vec3, radius: f32) -> f32 {
    (0.5 + (radius - point.length()) / 0.1).clamp(0.0, 1.0)
}

/// Two balls, with no symmetry.
fn lumps(point: Vec3) -> f32 {
    ball(point - Vec3::new(-0.1, -0.08, -0.05), 0.25).max(ball(point - Vec3::new(0.18, 0.15, 0.12), 0.15))
}

/// Sees the whole cube.
fn whole_cube(extinction: f32, albedo: f32, anisotropy: f32) -> BakeParameters {
    let look = Look { extinction: Some(extinction), albedo, anisotropy, ..Look::default() };
    BakeParameters {
        extinction: exposure(&look, &[]),
        look,
        camera: Camera::default(),
        window: Window { centre: Vec2::ZERO, size: Vec2::ONE },
        pixels: UVec2::splat(32),
        quality: Quality::Final,
        coarsest_pixel: 0.0,
        feather: None,
        normals: false,
        most_opacity: None,
    }
}

fn baker() -> Baker {
    Baker::new(&gpu::for_tests())
}

fn bake(frame: &Frame, parameters: &BakeParameters) -> Cell {
    baker().bake(frame, parameters).unwrap().wait().unwrap()
}

fn thickness(frame: &Frame, parameters: &BakeParameters) -> ThicknessStatistics {
    baker().measure_thickness(frame, &parameters.look, &parameters.camera).unwrap().wait().unwrap()
}

fn opacity(cell: &Cell) -> Vec<f32> {
    cell.opacity.map(|opacity| opacity.to_f32()).pixels
}

fn map(cell: &Cell, light: usize) -> Vec<f32> {
    cell.lightmaps.map(|maps| [maps.positive(), maps.negative()][light / 3][light % 3]).pixels
}

fn six_maps(cell: &Cell) -> Vec<f32> {
    (0..6).flat_map(|light| map(cell, light)).collect()
}

fn glow_at(cell: &Cell, x: u32, y: u32) -> Vec4 {
    widen(cell.glow.as_ref().unwrap()[UVec2::new(x, y)])
}

/// A pixel of a picture that is 32 wide.
fn at(picture: &[f32], x: usize, y: usize) -> f32 {
    picture[y * 32 + x]
}

fn total(picture: &[f32]) -> f32 {
    picture.iter().sum()
}

fn peak(picture: &[f32]) -> f32 {
    picture.iter().copied().fold(0.0, f32::max)
}

/// Relative RMS.
fn difference(picture: &[f32], truth: &[f32]) -> f32 {
    let off: f32 = picture.iter().zip(truth).map(|(ours, true_one)| (ours - true_one).powi(2)).sum();
    (off / truth.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

#[track_caller]
fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
