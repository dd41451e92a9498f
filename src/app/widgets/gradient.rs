//! The colour and gradient editors. Colours are linear, and may be brighter than white.

use egui::{Color32, Id, Mesh, Rect, Response, Rgba, Role, Sense, Shape, Stroke, Ui, pos2, vec2};
use glam::Vec3;

use super::number::{Number, split};
use super::{held_at, named};
use crate::app::theme;
use crate::preset::{Colour, Gradient};

pub fn shown(colour: Vec3) -> Color32 {
    let within = colour / colour.max_element().max(1.0);
    Rgba::from_rgb(within.x, within.y, within.z).into()
}

/// A swatch that opens a picker. No part can exceed `limit`.
pub fn colour(ui: &mut Ui, rect: Rect, name: &str, limit: f64, colour: &mut Colour) -> Response {
    let mut gain = colour.0.max_element().max(1.0);
    let mut within = (colour.0 / gain).to_array();
    let mut changed = false;
    let mut swatch = rect;
    if limit > 1.0 && rect.width() > 110.0 {
        swatch.max.x -= 59.0;
        let brightness = Number { usual: (1.0, limit.min(16.0)), ..Number::new("Brightness", "×", (1.0, limit)) };
        let response = brightness.show_f32(ui, rect.with_min_x(swatch.right() + 3.0), &mut gain);
        changed = response.on_hover_text("Brightness above white").changed();
    }
    let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(swatch));
    inner.spacing_mut().interact_size = swatch.size();
    let response = inner.color_edit_button_rgb(&mut within).accessible_name(name);
    ui.painter().rect_stroke(swatch, theme::ROUND, (1.0, theme::LEVEL), egui::StrokeKind::Inside);
    if changed || response.changed() {
        colour.0 = (Vec3::from(within) * gain).clamp(Vec3::ZERO, Vec3::splat(limit as f32));
    }
    response
}

pub fn paint(ui: &Ui, rect: Rect, gradient: &Gradient) {
    const STEPS: u32 = 64;
    let mut mesh = Mesh::default();
    for step in 0..=STEPS {
        let share = step as f32 / STEPS as f32;
        for y in [rect.top(), rect.bottom()] {
            mesh.colored_vertex(pos2(egui::lerp(rect.x_range(), share), y), shown(gradient.at(share)));
        }
        if step > 0 {
            mesh.add_triangle(2 * step - 2, 2 * step - 1, 2 * step);
            mesh.add_triangle(2 * step - 1, 2 * step, 2 * step + 1);
        }
    }
    ui.painter().add(mesh);
}

/// A bar with a stop for each colour: drag one, click the bar to add one, right-click to remove it.
pub fn gradient(ui: &mut Ui, id: Id, name: &str, limit: f64, gradient: &mut Gradient) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 40.0), Sense::click_and_drag());
    let bar = Rect::from_min_max(rect.min + vec2(6.0, 0.0), rect.max - vec2(6.0, 16.0));
    let place = |position: f32| egui::lerp(bar.x_range(), position);
    let mut chosen: usize = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    if let Some(pointer) = held_at(&response) {
        let pressed = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer).x;
        let position = egui::remap_clamp(pointer.x, bar.x_range(), 0.0..=1.0);
        let gap = |index: &usize| (place(gradient.0[*index].0) - pressed).abs();
        let hit = (0..gradient.0.len()).filter(|index| gap(index) < 8.0).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        if response.secondary_clicked() {
            hit.filter(|_| gradient.0.len() > 1).map(|index| gradient.0.remove(index));
        } else if response.clicked() || response.drag_started() {
            chosen = hit.unwrap_or_else(|| {
                let index = gradient.0.partition_point(|stop| stop.0 <= position);
                gradient.0.insert(index, (position, Colour(gradient.at(position))));
                index
            });
        } else if response.dragged() {
            chosen = move_stop(gradient, chosen, position);
        }
    }
    chosen = chosen.min(gradient.0.len().saturating_sub(1));
    paint(ui, bar, gradient);
    for (index, (position, colour)) in gradient.0.iter().enumerate() {
        let tip = pos2(place(*position), bar.bottom() + 1.0);
        let outline = [(0.0, 0.0), (5.0, 5.0), (5.0, 13.0), (-5.0, 13.0), (-5.0, 5.0)].map(|(x, y)| tip + vec2(x, y));
        let edge = if index == chosen { Stroke::new(1.5, theme::BRIGHT) } else { Stroke::new(1.0, theme::FAINT) };
        ui.painter().add(Shape::convex_polygon(outline.into(), shown(colour.0), edge));
    }
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW), Sense::hover());
    let mut places = split(row, 2);
    if let (Some(left), Some(right), Some(stop)) = (places.next(), places.next(), gradient.0.get_mut(chosen)) {
        let mut position = stop.0;
        self::colour(ui, right, "Stop colour", limit, &mut stop.1);
        if Number::new("Stop position", "", (0.0, 1.0)).show_f32(ui, left, &mut position).changed() {
            chosen = move_stop(gradient, chosen, position);
        }
    }
    ui.data_mut(|data| data.insert_temp(id, chosen));
    named(response, Role::Canvas, name).on_hover_text("Drag a stop. Click to add one; right-click to remove it.")
}

/// Returns the stop's new index.
fn move_stop(gradient: &mut Gradient, index: usize, position: f32) -> usize {
    if index >= gradient.0.len() {
        return index;
    }
    let (_, colour) = gradient.0.remove(index);
    let index = gradient.0.partition_point(|stop| stop.0 < position);
    gradient.0.insert(index, (position, colour));
    index
}
