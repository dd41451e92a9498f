//! The sprite and a path trace of its volume under one sun, with a wipe between them.

use egui::{Align2, Color32, CursorIcon, Rect, Response, Ui, pos2, vec2};
use glam::Mat3;

use super::{ViewContext, corner, float, sun_control, towards_sun};
use crate::app::widgets::{WHOLE_TEXTURE, fit, held_at, tab};
use crate::app::worker::CompareRequest;
use crate::app::{icon, theme};

pub struct CompareView {
    /// The share of the picture, from the left, that shows the sprite.
    wipe: f32,
    side_by_side: bool,
}

impl Default for CompareView {
    fn default() -> Self {
        Self { wipe: 0.5, side_by_side: false }
    }
}

impl CompareView {
    /// Returns whether there is a picture.
    pub fn show(&mut self, ui: &mut Ui, response: &Response, context: &mut ViewContext) -> bool {
        let towards_sun = towards_sun(&mut context.editor.document.preset.stage, context.clock.elapsed);
        context.preview.request_comparison(CompareRequest { cell: context.clock.sheet_cell(), towards_sun });
        let Some((textures, error)) = context.preview.comparison() else { return false };
        // Texels need not be square, so the card gives the picture its shape.
        let card =
            context.preview.flipbook().and_then(|shown| shown.flipbook.clips.cards().nth(context.clock.sheet_cell()));
        let size = card.map_or(textures[0].resolution_vec2(), |card| vec2(card.size.x, card.size.y));
        let (rect, painter) = (response.rect, ui.painter_at(response.rect));
        let space = Rect::from_min_max(rect.min + vec2(20.0, 74.0), rect.max - vec2(20.0, 20.0));
        let whole = fit(space, size * vec2(if self.side_by_side { 2.0 } else { 1.0 }, 1.0));
        if let Some(pointer) = held_at(response).filter(|_| !self.side_by_side) {
            self.wipe = egui::remap_clamp(pointer.x, whole.x_range(), 0.0..=1.0);
        }
        let split = egui::lerp(whole.x_range(), if self.side_by_side { 0.5 } else { self.wipe });
        let halves: [Rect; 2] = whole.split_left_right_at_x(split).into();
        let labels =
            [("Six-way sprite", Align2::RIGHT_BOTTOM, -10.0), ("Path-traced volume", Align2::LEFT_BOTTOM, 10.0)];
        for ((texture, half), (label, align, offset)) in textures.iter().zip(halves).zip(labels) {
            let place = if self.side_by_side { half } else { whole };
            painter.with_clip_rect(half).image(texture.id(), place, WHOLE_TEXTURE, Color32::WHITE);
            painter.text(pos2(split + offset, whole.top() - 5.0), align, label, theme::font(12.0), theme::DIM);
        }
        painter.rect_stroke(whole, 0, (1.0, theme::FIELD), egui::StrokeKind::Outside);
        painter.vline(
            split,
            whole.top() - 20.0..=whole.bottom(),
            (1.0, if self.side_by_side { theme::FIELD } else { theme::ACCENT }),
        );
        if !self.side_by_side {
            let knob = pos2(split, whole.bottom() - 24.0);
            painter.circle(knob, 11.0, theme::VEIL, (1.0, theme::ACCENT));
            painter.text(knob, Align2::CENTER_CENTER, icon::ARROWS_LEFT_RIGHT, theme::font(11.0), theme::ACCENT);
            response.clone().on_hover_cursor(CursorIcon::ResizeHorizontal);
        }
        float(ui, rect, corner::BOTTOM_LEFT, |ui| {
            ui.add_space(6.0);
            ui.label(theme::strong(format!("Difference {:.1}%", 100.0 * error))).on_hover_text(
                "The sprite's error, as a share of the true picture's light. It is least when the sun lies along an \
                 axis, since an engine can only blend the six maps for the directions between.",
            );
            ui.add_space(6.0);
        });
        float(ui, rect, corner::TOP_RIGHT, |ui| {
            self.side_by_side ^= tab(ui, icon::COLUMNS, "Side by side", self.side_by_side).clicked();
        });
        sun_control(ui, rect, Mat3::IDENTITY, context);
        true
    }
}
