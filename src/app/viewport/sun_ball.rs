//! A small lit ball that swings the main sun when it is dragged. Past its rim, the sun goes behind the smoke.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use egui::{Color32, Mesh, Rect, Role, Sense, Ui, vec2};
use glam::{Vec2, Vec3};

use crate::app::theme;
use crate::app::widgets::{gradient, held_at, named};

pub const SIDE: f32 = 84.0;
/// Of the ball. The ring around it, out to the widget's edge, is the far hemisphere.
const RADIUS: f32 = 20.0;

/// `towards` points at the sun: right, up, towards the viewer. Returns the direction that it was dragged to.
pub fn show(ui: &Ui, rect: Rect, towards: Vec3) -> Option<Vec3> {
    let response = named(
        ui.interact(rect, ui.scope_id().with("sun ball"), Sense::click_and_drag()),
        Role::Slider,
        "Sun direction",
    );
    let (centre, painter) = (rect.center(), ui.painter());
    let dragged = held_at(&response).map(|pointer| {
        let offset = Vec2::new(pointer.x - centre.x, centre.y - pointer.y);
        let angle = (offset.length() / RADIUS * FRAC_PI_2).min(PI - 0.02);
        (offset.normalize_or_zero() * angle.sin()).extend(angle.cos())
    });
    let towards = dragged.unwrap_or(towards).normalize_or(Vec3::Z);
    let edge = if response.hovered() || response.dragged() { theme::FAINT } else { theme::FIELD };
    painter.circle(centre, SIDE / 2.0, theme::VEIL, (1.0, edge));
    painter.add(ball(centre, towards));
    let offset = towards.truncate().normalize_or(Vec2::Y) * towards.z.clamp(-1.0, 1.0).acos() / FRAC_PI_2 * RADIUS;
    painter.circle(centre + vec2(offset.x, -offset.y), 4.5, theme::KEY, (1.5, theme::WELL));
    response.on_hover_text("Drag the sun. On the ball it is in front; in the ring, behind.");
    dragged
}

fn ball(centre: egui::Pos2, towards: Vec3) -> Mesh {
    const RINGS: u32 = 7;
    const SPOKES: u32 = 32;
    let mut mesh = Mesh::default();
    for (ring, spoke) in (0..=RINGS).flat_map(|ring| (0..SPOKES).map(move |spoke| (ring, spoke))) {
        let tilt = Vec2::from_angle((ring as f32 / (RINGS - 1) as f32).min(1.0) * FRAC_PI_2);
        let normal = (Vec2::from_angle(spoke as f32 / SPOKES as f32 * TAU) * tilt.y).extend(tilt.x);
        let light = 0.015 + 0.6 * (0.8 * normal.dot(towards) + 0.2).max(0.0).powi(2);
        // The last ring is a clear fringe, which smooths the outline.
        let (radius, colour) = if ring == RINGS {
            (RADIUS + 1.0, Color32::TRANSPARENT)
        } else {
            (RADIUS, gradient::shown(Vec3::splat(light)))
        };
        mesh.colored_vertex(centre + vec2(normal.x, -normal.y) * radius, colour);
        if ring > 0 {
            let (here, next) = (ring * SPOKES + spoke, ring * SPOKES + (spoke + 1) % SPOKES);
            mesh.add_triangle(here, next, here - SPOKES);
            mesh.add_triangle(next, next - SPOKES, here - SPOKES);
        }
    }
    mesh
}
