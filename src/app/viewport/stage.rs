//! The flipbook on the lighting stage. It is drawn on the window's own device, and only when something has changed.

use std::sync::{Arc, Weak};

use anyhow::Result;
use eframe::egui_wgpu::RenderState;
use egui::{Color32, Popup, Response, TextureId, Ui};
use glam::UVec2;

use super::camera::Lens;
use super::handling::{Handling, Scene};
use super::{Sight, corner, float, pixels_within, sun_control};
use crate::app::fields::title;
use crate::app::widgets::{WHOLE_TEXTURE, tab, tool};
use crate::app::{Desk, icon};
use crate::gpu::Gpu;
use crate::preset::material::Material;
use crate::preset::stage::{EffectKind, Orbit, Stage};
use crate::stage::{Moment, Prepared, Renderer, Sheets, is_animated, rigs};

/// Pixels drawn in one frame of play without a GPU.
const SOFTWARE_PIXELS: f32 = 2.5e5;

/// All that a picture depends on, besides the sheets.
#[derive(PartialEq)]
struct Shot {
    stage: Stage,
    material: Material,
    frame: f32,
    seconds: f32,
    pixels: UVec2,
}

pub struct StageView {
    gpu: Gpu,
    state: RenderState,
    renderer: Option<Renderer>,
    sheets: Option<(Weak<Prepared>, Sheets)>,
    texture: Option<TextureId>,
    drawn: Option<Shot>,
    /// The preset's camera, and where the user has taken it. Looking around is no edit.
    camera: Option<(Orbit, Orbit)>,
}

impl StageView {
    pub fn new(gpu: Gpu, state: RenderState) -> Self {
        Self { gpu, state, renderer: None, sheets: None, texture: None, drawn: None, camera: None }
    }

    pub fn reset(&mut self) {
        (self.camera, self.sheets, self.drawn) = (None, None, None);
    }

    /// Returns whether there is a picture.
    pub fn show(&mut self, ui: &mut Ui, response: &Response, handling: &mut Handling, sight: &mut Sight) -> bool {
        let Some((prepared, frame)) = sight.preview.sprite(sight.clock) else { return false };
        let (rect, time) = (response.rect, sight.clock.elapsed);
        let home = sight.desk.document.preset.stage.camera.clone();
        let mut orbit = self.camera.take().filter(|(from, _)| *from == home).map_or(home.clone(), |(_, orbit)| orbit);
        handling.interact(ui, response, Scene { section: "stage", orbit: &mut orbit, home: &home, time }, sight.desk);

        let preset = &sight.desk.document.preset;
        let in_motion = sight.clock.playing || ui.egui_is_using_pointer();
        let most = if self.gpu.is_software() && in_motion { SOFTWARE_PIXELS } else { f32::MAX };
        let shot = Shot {
            stage: Stage { camera: orbit.clone(), ..preset.stage.clone() },
            material: preset.material.clone(),
            frame,
            seconds: if is_animated(&preset.stage) { time } else { 0.0 },
            pixels: pixels_within(rect.size() * ui.pixels_per_point(), most),
        };
        let outcome = self.draw(&prepared, shot);
        sight.desk.notices.check(outcome);
        if let Some(texture) = self.texture {
            ui.painter().image(texture, rect, WHOLE_TEXTURE, Color32::WHITE);
        }

        let lens = Lens::new(&orbit, rect);
        handling.paint(ui, response, &lens, "stage", time, sight.desk);
        sun_control(ui, rect, lens.camera.axes, sight);
        float(ui, rect, corner::LEFT, |ui| {
            ui.vertical(|ui| {
                handling.toolbar(ui, Scene { section: "stage", orbit: &mut orbit, home: &home, time }, sight.desk);
                if orbit != home && tool(ui, icon::CAMERA, "Keep this view in the preset", false).clicked() {
                    sight.desk.document.preset.stage.camera = orbit.clone();
                }
            });
        });
        float(ui, rect, corner::TOP_RIGHT, |ui| toolbar(ui, sight.desk));
        self.camera = Some((home, orbit));
        true
    }

    /// A shot that fails is not tried again, so its error shows once.
    fn draw(&mut self, prepared: &Arc<Prepared>, shot: Shot) -> Result<()> {
        let source = Arc::downgrade(prepared);
        let (_, sheets) = match self.sheets.take().filter(|(uploaded, _)| uploaded.ptr_eq(&source)) {
            Some(kept) => self.sheets.insert(kept),
            None => {
                self.drawn = None;
                self.sheets.insert((source, Sheets::upload(&self.gpu, prepared)?))
            }
        };
        if self.drawn.as_ref() == Some(&shot) {
            return Ok(());
        }
        let Shot { stage, material, frame, seconds, pixels } = self.drawn.insert(shot);
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            none => none.insert(Renderer::new(&self.gpu)?),
        };
        let picture = renderer.render(sheets, stage, material, Moment { frame: *frame, seconds: *seconds }, *pixels)?;
        let (mut painter, device, smooth) = (self.state.renderer.write(), &self.state.device, wgpu::FilterMode::Linear);
        match self.texture {
            Some(id) => painter.update_egui_texture_from_wgpu_texture(device, &picture.view, smooth, id),
            None => self.texture = Some(painter.register_native_texture(device, &picture.view, smooth)),
        }
        Ok(())
    }
}

fn toolbar(ui: &mut Ui, desk: &mut Desk) {
    let stage = &mut desk.document.preset.stage;
    Popup::menu(&tab(ui, icon::SUN_HORIZON, "Lighting", false)).show(|ui| {
        ui.set_min_width(130.0);
        for name in rigs::NAMES {
            let describe = |ui: &mut Ui| _ = rigs::load(name).map(|(description, _)| ui.label(description));
            if ui.button(title(name)).on_hover_ui(describe).clicked() {
                desk.notices.check(rigs::apply(name, stage));
            }
        }
    });
    let many = matches!(stage.effect.kind, EffectKind::Particles(_));
    if tab(ui, icon::CIRCLES_THREE, "Particles", many).on_hover_text("Play it on a stream of cards.").clicked() {
        stage.effect.kind = if many { EffectKind::default() } else { EffectKind::Particles(Default::default()) };
    }
}
