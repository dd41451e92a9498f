//! One volume frame, through the look, to one cell; and the live and true views of a volume.
//!
//! `medium` turns the frame into a participating medium, and `integrator` renders that. Names follow Pharr, Jakob and
//! Humphreys, "Physically Based Rendering", 4th edition. docs/bake.md explains the method.

mod camera_rays;
mod denoiser;
mod fill;
mod film;
mod fire;
mod grid;
mod integrator;
mod majorant_grid;
mod medium;
mod optical_depth;
mod sampling;
mod scratch;
#[cfg(test)]
mod tests;
mod thickness;
mod view;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2};

use crate::cell::{Cell, Feather, Window};
use crate::gpu::{Batch, Gpu};
use crate::preset::flipbook::{Camera, Quality};
use crate::preset::look::Look;
use crate::volume::Frame;
use camera_rays::CameraRays;
use grid::WorkingGrid;
use integrator::Integrator;
use medium::MediumBuilder;
use optical_depth::SunMarch;
use sampling::{SampleBudget, Sampling, rays_across};
pub use thickness::{Extinction, ThicknessStatistics, exposure};
pub use view::{LiveView, Sun};

/// All that decides a cell, besides its frame.
#[derive(Clone, Debug, PartialEq)]
pub struct BakeParameters {
    pub look: Look,
    /// From `exposure`.
    pub extinction: Extinction,
    pub camera: Camera,
    pub window: Window,
    pub pixels: UVec2,
    /// In metres: the widest pixel of any frame. All frames are refined for it, so that zoom changes no filter midway.
    pub coarsest_pixel: f32,
    pub quality: Quality,
    pub normals: bool,
    pub feather: Option<Feather>,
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
    medium_builder: MediumBuilder,
    integrator: Integrator,
}

impl Baker {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), medium_builder: MediumBuilder::default(), integrator: Integrator::default() }
    }

    pub fn bake(&mut self, frame: &Frame, parameters: &BakeParameters) -> Result<Pending<Cell>> {
        self.render_cell(frame, parameters, None, SampleBudget::of(parameters.quality))
    }

    /// A sun takes the place of the bottom light.
    fn render_cell(
        &mut self,
        frame: &Frame,
        parameters: &BakeParameters,
        sun: Option<SunMarch>,
        budget: SampleBudget,
    ) -> Result<Pending<Cell>> {
        let BakeParameters { window, pixels, .. } = *parameters;
        self.check_picture(pixels)?;
        let is_valid = window.centre.is_finite() && window.size.is_finite() && window.size.cmpgt(Vec2::ZERO).all();
        ensure!(is_valid, "the cell's window is {} by {} m. Give it a size above 0", window.size.x, window.size.y);
        let pixel = (window.size / pixels.as_vec2()).max_element();
        let coarsest = pixel.max(parameters.coarsest_pixel);
        let grid = WorkingGrid::for_pixels(frame, parameters.camera.rotation(), coarsest, self.max_refined_voxels());
        let mut batch = self.gpu.batch();
        let medium =
            self.medium_builder.build(&mut batch, frame, &grid, &parameters.look, parameters.extinction, sun)?;
        let rays = rays_across(pixel / grid.voxel, parameters.quality);
        let sampling =
            Sampling { normals: parameters.normals, ..Sampling::new(&parameters.look, pixels, rays, budget) };
        let camera = CameraRays::orthographic(&grid, window, pixels);
        let cell = self.integrator.render(batch, &medium, &camera, sampling)?;
        let cell = match parameters.feather {
            Some(feather) => cell.map(move |cell| cell.feathered(feather)),
            None => cell,
        };
        Ok(match parameters.most_opacity {
            Some(most) => cell.map(move |cell| cell.faded_to(most)),
            None => cell,
        })
    }

    /// On a graphics card, 1.7 GB of working memory. On the processor, about a second's work.
    fn max_refined_voxels(&self) -> u32 {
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
fn flush(batch: &mut Batch) -> Result<()> {
    let next = batch.gpu().batch();
    Ok(std::mem::replace(batch, next).submit()?)
}
