//! The source in 3D, with its box and the cell's frame. The worker draws the smoke; the lines are drawn here.

use egui::{Color32, Response, Stroke, Ui, Vec2};
use glam::{Affine3A, Vec3};

use super::camera::{self, Projection};
use super::manipulator::{EditedScene, Manipulator};
use super::wireframe::Wireframe;
use super::{ViewContext, corner, float, pixels_within, sun_control, towards_sun};
use crate::app::theme;
use crate::app::widgets::WHOLE_TEXTURE;
use crate::app::words::significant;
use crate::app::worker::VolumeRequest;
use crate::pipeline::source;
use crate::preset::stage::Orbit;
use crate::rounding::round_step;

/// The most pixels of one picture, with a GPU and without.
const PIXELS: (f32, f32) = (7e5, 3e4);

#[derive(Default)]
pub struct VolumeView {
    /// None until the user moves the camera; till then it follows the box.
    orbit: Option<Orbit>,
}

/// The low and high corner of the source's box, in metres.
fn bounds(context: &ViewContext) -> (Vec3, Vec3) {
    let stated = source::settings(&context.editor.document.preset.source).bounds();
    let measured = context.preview.volume().map(|volume| volume.bounds);
    stated.or(measured).unwrap_or((-Vec3::ONE, Vec3::ONE))
}

fn home(context: &ViewContext) -> Orbit {
    let (low, high) = bounds(context);
    let mut orbit = Orbit { yaw: 24.0, pitch: 12.0, ..Orbit::default() };
    camera::frame(&mut orbit, low.midpoint(high), 0.54 * low.distance(high));
    orbit
}

impl VolumeView {
    /// For a picture of this many pixels.
    pub fn request(&self, size: Vec2, context: &mut ViewContext) -> VolumeRequest {
        let software = context.preview.adapter().is_none_or(|(_, software)| software);
        VolumeRequest {
            cell: context.clock.sheet_cell(),
            orbit: self.orbit.clone().unwrap_or_else(|| home(context)),
            pixels: pixels_within(size, if software { PIXELS.1 } else { PIXELS.0 }),
            towards_sun: towards_sun(&mut context.editor.document.preset.stage, context.clock.elapsed),
            tint: context.editor.document.preset.material.colour.0,
        }
    }

    /// Returns whether there is a picture.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        response: &Response,
        manipulator: &mut Manipulator,
        context: &mut ViewContext,
    ) -> bool {
        let (rect, time, home) = (response.rect, context.clock.key_time, home(context));
        let mut orbit = self.orbit.clone().unwrap_or_else(|| home.clone());
        manipulator.interact(
            ui,
            response,
            EditedScene { section: "source", orbit: &mut orbit, home: &home, time },
            context.editor,
        );

        let (painter, projection, (low, high)) = (ui.painter_at(rect), Projection::new(&orbit, rect), bounds(context));
        let half = 0.75 * (high - low).with_y(0.0).max_element();
        let step = round_step(half, 8.0);
        Wireframe::floor(low.midpoint(high).with_y(low.y), half, step).paint(
            &painter,
            &projection,
            Stroke::new(1.0, theme::RAISED),
        );
        if let Some(volume) = context.preview.volume() {
            painter.image(volume.texture.id(), rect, WHOLE_TEXTURE, Color32::WHITE);
        }
        if manipulator.is_shown() {
            Wireframe::cuboid(low, high).paint(&painter, &projection, Stroke::new(1.0, Color32::from_white_alpha(38)));
            if let Some(window) = context.preview.volume().and_then(|volume| volume.window) {
                let turn = context.editor.document.preset.flipbook.camera.rotation();
                let depth = (turn.inverse() * low.midpoint(high)).z;
                let [from, to] = [-0.5, 0.5].map(|side| (window.centre + side * window.size).extend(depth));
                let stroke = Stroke::new(1.0, theme::AXES[2].gamma_multiply(0.7));
                Wireframe::cuboid(from, to).placed(Affine3A::from_quat(turn)).paint(&painter, &projection, stroke);
            }
        }
        manipulator.paint(ui, response, &projection, "source", time, context.editor);
        sun_control(ui, rect, projection.camera.axes, context);
        float(ui, rect, corner::LEFT, |ui| {
            let scene = EditedScene { section: "source", orbit: &mut orbit, home: &home, time };
            ui.vertical(|ui| manipulator.toolbar(ui, scene, context.editor));
        });
        float(ui, rect, corner::BOTTOM_LEFT, |ui| {
            ui.add_space(6.0);
            ui.label(theme::dim(format!("Grid {} m  ·  ", significant(step.into(), 3))).size(12.0));
            ui.label(egui::RichText::new("Cell's frame").size(12.0).color(theme::AXES[2]));
            ui.add_space(6.0);
        });

        self.orbit = Some(orbit).filter(|orbit| *orbit != home);
        let request = self.request(rect.size() * ui.pixels_per_point(), context);
        context.preview.request_volume(request, true);
        context.preview.volume().is_some()
    }
}
