//! One volume frame, through the look, to one cell; and the live and true views of a volume.
//!
//! docs/bake.md explains the method.

mod film;
mod fire;
mod grid;
mod medium;
mod sampling;
mod survey;
#[cfg(test)]
mod tests;
mod view;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2};

use crate::cell::{Cell, Window};
use crate::gpu::{Batch, Gpu};
use crate::preset::flipbook::{Camera, Quality};
use crate::preset::look::Look;
use crate::volume::Frame;
use film::{Darkroom, Lens};
use grid::Grid;
use medium::{Beam, Stores};
use sampling::{Budget, Sampling, rays_across};
pub use survey::{Extinction, Survey, exposure};
pub use view::{LiveView, Sun};

/// All that decides a cell, besides its frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub look: Look,
    /// From `exposure`.
    pub extinction: Extinction,
    pub camera: Camera,
    pub window: Window,
    pub pixels: UVec2,
    pub quality: Quality,
    pub normals: bool,
    /// The cell is faded until it is no more opaque than this.
    pub most_opacity: Option<f32>,
}

/// A result that the GPU is still working on. Queue the next frame before waiting for it.
pub struct Pending<T>(Box<dyn FnOnce() -> Result<T> + Send>);

impl<T: 'static> Pending<T> {
    fn new(finish: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self(Box::new(finish))
    }

    fn map<U: 'static>(self, change: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        Pending::new(move || self.wait().map(change))
    }

    pub fn wait(self) -> Result<T> {
        self.0()
    }
}

/// Keeps its working memory from frame to frame. No result depends on what it has done before.
pub struct Baker {
    gpu: Gpu,
    stores: Stores,
    darkroom: Darkroom,
}

impl Baker {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), stores: Stores::default(), darkroom: Darkroom::default() }
    }

    pub fn bake(&mut self, frame: &Frame, shot: &Shot) -> Result<Pending<Cell>> {
        self.shoot(frame, shot, None, Budget::of(shot.quality))
    }

    /// A beam takes the place of the bottom light.
    fn shoot(&mut self, frame: &Frame, shot: &Shot, beam: Option<Beam>, budget: Budget) -> Result<Pending<Cell>> {
        let Shot { window, pixels, .. } = *shot;
        self.check_picture(pixels)?;
        let sound = window.centre.is_finite() && window.size.is_finite() && window.size.cmpgt(Vec2::ZERO).all();
        ensure!(sound, "the cell's window is {} by {} m. Give it a size above 0", window.size.x, window.size.y);
        let pixel = (window.size / pixels.as_vec2()).max_element();
        let grid = Grid::for_pixels(frame, shot.camera.rotation(), pixel, self.most_refined_voxels());
        let mut batch = self.gpu.batch();
        let medium = self.stores.prepare(&mut batch, frame, &grid, &shot.look, shot.extinction, beam)?;
        let rays = rays_across(pixel / grid.voxel, shot.quality);
        let sampling = Sampling { normals: shot.normals, ..Sampling::new(&shot.look, pixels, rays, budget) };
        let cell = self.darkroom.expose(batch, &medium, &Lens::orthographic(&grid, window, pixels), sampling)?;
        Ok(match shot.most_opacity {
            Some(most) => cell.map(move |cell| cell.faded_to(most)),
            None => cell,
        })
    }

    /// On a graphics card, 1.7 GB of working memory. On the processor, about a second's work.
    fn most_refined_voxels(&self) -> u32 {
        if self.gpu.is_software() { 1 << 23 } else { 1 << 26 }
    }

    fn check_picture(&self, pixels: UVec2) -> Result<()> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            pixels.min_element() > 0 && pixels.max_element() <= most,
            "a picture of {} by {} pixels cannot be made. {} takes 1 to {most} a side",
            pixels.x,
            pixels.y,
            self.gpu.name()
        );
        Ok(())
    }
}

/// Submits what a batch holds, and goes on with an empty one. Long work is cut up so, to keep the driver responsive.
fn hand_over(batch: &mut Batch) -> Result<()> {
    let next = batch.gpu().batch();
    Ok(std::mem::replace(batch, next).submit()?)
}

/// A storage buffer that is kept, and replaced when it is too small.
#[derive(Default)]
struct Scratch(Option<wgpu::Buffer>);

impl Scratch {
    /// With room for this many values of four bytes.
    fn holding(&mut self, gpu: &Gpu, label: &str, words: u64) -> wgpu::Buffer {
        self.0.take_if(|buffer| buffer.size() < 4 * words);
        self.0.get_or_insert_with(|| gpu.buffer(label, 4 * words)).clone()
    }
}
