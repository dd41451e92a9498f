//! Shows a view's objects, and lets them be picked, moved, turned and scaled.

use egui::{Align2, Color32, Key, Modifiers, PointerButton, Pos2, Rect, Response, Role, Sense, Stroke, Ui, vec2};
use glam::Vec3;

use super::camera::{self, Lens, distance_to};
use super::gizmo::{Gizmo, Handle, Pose, Tool};
use super::wire::Wire;
use crate::app::fields::{is_within, set_vector, vector_at};
use crate::app::scene::{GROUPS, Object};
use crate::app::widgets::{gradient, held_at, named, tool};
use crate::app::{Desk, icon, theme};
use crate::preset::stage::{Light, LightKind, Orbit};
use crate::preset::{Preset, Source};
use crate::stage;

const TOOLS: [(Tool, &str, &str, Key); 4] = [
    (Tool::Hand, icon::HAND, "Pan (Q)", Key::Q),
    (Tool::Move, icon::ARROWS_OUT_CARDINAL, "Move (W)", Key::W),
    (Tool::Turn, icon::ARROWS_CLOCKWISE, "Rotate (E)", Key::E),
    (Tool::Scale, icon::RESIZE, "Scale (R)", Key::R),
];
/// The radius of an object's badge, in points.
const BADGE: f32 = 12.0;

/// An object as it stands at one moment.
struct Thing {
    object: Object,
    pose: Pose,
    wire: Wire,
}

struct Drag {
    object: Object,
    gizmo: Gizmo,
    handle: Handle,
    from: Pos2,
}

/// One view of one section's objects.
pub struct Scene<'a> {
    /// "source" or "stage".
    pub section: &'a str,
    pub orbit: &'a mut Orbit,
    /// Where F takes the camera when nothing is selected.
    pub home: &'a Orbit,
    /// Seconds on the clock that the objects follow.
    pub time: f32,
}

pub struct Handling {
    tool: Tool,
    local: bool,
    shown: bool,
    drag: Option<Drag>,
}

impl Default for Handling {
    fn default() -> Self {
        Self { tool: Tool::Move, local: false, shown: true, drag: None }
    }
}

impl Handling {
    pub fn is_shown(&self) -> bool {
        self.shown
    }

    pub fn toolbar(&mut self, ui: &mut Ui, scene: Scene, desk: &mut Desk) {
        for (choice, glyph, name, _) in TOOLS {
            if tool(ui, glyph, name, self.tool == choice).clicked() {
                self.tool = choice;
            }
        }
        ui.add_space(6.0);
        let (glyph, name) =
            if self.local { (icon::CUBE, "Local axes (X)") } else { (icon::GLOBE_SIMPLE, "World axes (X)") };
        self.local ^= tool(ui, glyph, name, false).clicked();
        self.shown ^= tool(ui, if self.shown { icon::EYE } else { icon::EYE_SLASH }, "Handles (G)", false).clicked();
        if tool(ui, icon::CORNERS_OUT, "Frame the selection (F)", false).clicked() {
            frame_selection(scene, desk);
        }
    }

    /// Acts on the input that `response`, the picture's own, has had.
    pub fn interact(&mut self, ui: &Ui, response: &Response, scene: Scene, desk: &mut Desk) {
        let lens = Lens::new(scene.orbit, response.rect);
        let things = if self.shown { things(desk, scene.section, scene.time) } else { Vec::new() };
        let (alt, snap, pressed_at) =
            ui.input(|input| (input.modifiers.alt, input.modifiers.command, input.pointer.press_origin()));
        let chosen = things.iter().find(|thing| thing.object.path() == desk.selection);
        let gizmo = chosen.and_then(|thing| Some((thing.object, self.gizmo(thing, &mut desk.document.preset)?)));
        if let Some(from) = pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary) && !alt) {
            let grabbed = gizmo
                .and_then(|(object, gizmo)| Some(Drag { object, gizmo, handle: gizmo.handle_at(&lens, from)?, from }));
            // A badge is picked and moved in one gesture.
            let by_badge = || {
                let thing = badge_at(&things, &lens, from).filter(|_| self.tool != Tool::Hand)?;
                let gizmo = Gizmo { tool: Tool::Move, pose: thing.pose, local: false };
                Some(Drag { object: thing.object, gizmo, handle: Handle::Centre, from })
            };
            self.drag = grabbed.or_else(by_badge);
            self.drag.iter().for_each(|drag| desk.select(&drag.object.path()));
        }
        if let Some(at) = held_at(response) {
            if let Some(drag) = &self.drag
                && let Some(pose) = drag.gizmo.dragged(&lens, drag.handle, [drag.from, at], snap)
            {
                place(&mut desk.document.preset, drag.object, drag.gizmo.tool, pose, scene.time);
            } else if response.clicked() && gizmo.is_none_or(|(_, gizmo)| gizmo.handle_at(&lens, at).is_none()) {
                let picked = pick(&things, &lens, at, &desk.document.preset);
                let cleared = Object::at(&desk.selection).map(|_| String::new());
                picked.map(Object::path).or(cleared).inspect(|path| desk.select(path));
            }
        }
        camera::steer(scene.orbit, response, self.drag.is_none(), self.tool == Tool::Hand);
        if !response.dragged() {
            self.drag = None;
        }
        if !camera::is_flying(response) && desk.hears_keys {
            let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
            self.tool = TOOLS.iter().find(|tool| pressed(tool.3)).map_or(self.tool, |tool| tool.0);
            self.local ^= pressed(Key::X);
            self.shown ^= pressed(Key::G);
            if pressed(Key::F) {
                frame_selection(scene, desk);
            }
        }
    }

    pub fn paint(&self, ui: &Ui, response: &Response, lens: &Lens, section: &str, time: f32, desk: &mut Desk) {
        if !self.shown {
            return;
        }
        let things = things(desk, section, time);
        let (painter, preset) = (ui.painter_at(response.rect), &mut desk.document.preset);
        let hovered = response.hover_pos().and_then(|at| badge_at(&things, lens, at)).map(|thing| thing.object);
        for thing in &things {
            let chosen = thing.object.path() == desk.selection;
            if chosen {
                thing.wire.paint(&painter, lens, Stroke::new(1.2, theme::ACCENT));
            } else if section == "source" {
                thing.wire.paint(&painter, lens, Stroke::new(1.0, Color32::from_white_alpha(46)));
            }
            let Some(at) = lens.project(thing.pose.position).filter(|_| has_badge(thing)) else { continue };
            let tint = light_of(preset, thing.object).map(|light| gradient::shown(light.colour.0));
            let edge = if chosen {
                theme::ACCENT
            } else if hovered == Some(thing.object) {
                theme::BRIGHT
            } else {
                theme::LEVEL
            };
            painter.circle(at, BADGE, theme::VEIL, (1.0, edge));
            painter.text(
                at,
                Align2::CENTER_CENTER,
                thing.object.glyph(preset),
                theme::font(13.0),
                tint.unwrap_or(theme::TEXT),
            );
            let place = Rect::from_center_size(at, vec2(BADGE, BADGE) * 2.0);
            let badge = ui.interact(place, response.id.with(thing.object.path()), Sense::hover());
            named(badge, Role::Image, &format!("{} handle", thing.object.name(preset)));
        }
        let chosen = things.iter().find(|thing| thing.object.path() == desk.selection);
        if let Some(gizmo) = chosen.and_then(|thing| self.gizmo(thing, preset)) {
            let lit =
                self.drag.as_ref().map(|drag| drag.handle).or_else(|| gizmo.handle_at(lens, response.hover_pos()?));
            gizmo.paint(&painter, lens, lit);
        }
    }

    /// What cannot be turned or scaled is moved instead.
    fn gizmo(&self, thing: &Thing, preset: &mut Preset) -> Option<Gizmo> {
        let aims = self.tool == Tool::Turn && light_of(preset, thing.object).is_some_and(is_aimed);
        let tool = if aims || part(preset, thing.object, self.tool).is_some() { self.tool } else { Tool::Move };
        (self.tool != Tool::Hand).then_some(Gizmo { tool, pose: thing.pose, local: self.local })
    }
}

/// The path of the vector that a tool changes.
fn part(preset: &mut Preset, object: Object, tool: Tool) -> Option<String> {
    let names: &[&str] = match tool {
        Tool::Hand => &[],
        Tool::Move => &["position", "body.position", "kind.position", "masks.0.body.position"],
        Tool::Turn => &["rotation", "body.rotation", "masks.0.body.rotation"],
        Tool::Scale => &["size", "body.scale", "masks.0.body.scale"],
    };
    names.iter().map(|name| object.field(name)).find(|path| vector_at(preset, path, 0.0).is_some())
}

fn light_of(preset: &mut Preset, object: Object) -> Option<&mut Light> {
    preset.stage.lights.get_mut(object.index).filter(|_| object.group.path == "stage.lights")
}

fn is_aimed(light: &mut Light) -> bool {
    !matches!(light.kind, LightKind::Point(_))
}

/// A prop is its own handle.
fn has_badge(thing: &Thing) -> bool {
    thing.object.group.path != "stage.props"
}

/// The section's objects that are switched on and have a place.
fn things(desk: &mut Desk, section: &str, time: f32) -> Vec<Thing> {
    let (preset, selected) = (&mut desk.document.preset, Object::at(&desk.selection));
    let groups = GROUPS.iter().filter(|group| is_within(group.path, section));
    let objects: Vec<_> = groups.flat_map(|group| group.objects(preset).unwrap_or_default()).collect();
    let thing = |object: Object| {
        object.is_enabled(preset).then_some(())?;
        let mut read = |tool| part(preset, object, tool).and_then(|path| vector_at(preset, &path, time));
        let mut pose = Pose {
            position: read(Tool::Move)?,
            angles: read(Tool::Turn).unwrap_or(Vec3::ZERO),
            scale: read(Tool::Scale).unwrap_or(Vec3::ONE),
        };
        if let Some(light) = light_of(preset, object) {
            // A fire's own light stands inside the effect, where its badge would hide the picture.
            (!light.follows_fire || selected == Some(object)).then_some(())?;
            let now = stage::Pose::of(light, time);
            (pose.position, pose.angles) = (now.position, Pose::angles_of(glam::Quat::from_mat3(&now.axes)));
        }
        Some(Thing { object, pose, wire: wire(preset, object, time).unwrap_or_default() })
    };
    objects.into_iter().filter_map(thing).collect()
}

fn wire(preset: &Preset, Object { group, index }: Object, time: f32) -> Option<Wire> {
    Some(match (group.path, &preset.source) {
        ("source.emitters", Source::Simulation(sim)) => Wire::body(&sim.emitters.get(index)?.body, time),
        ("source.colliders", Source::Simulation(sim)) => Wire::body(&sim.colliders.get(index)?.body, time),
        ("source.forces", Source::Simulation(sim)) => Wire::force(sim.forces.get(index)?, time),
        ("stage.lights", _) => Wire::light(preset.stage.lights.get(index)?, time),
        ("stage.props", _) => Wire::cuboid(-Vec3::ONE, Vec3::ONE).placed(preset.stage.props.get(index)?.transform()),
        _ => return None,
    })
}

fn place(preset: &mut Preset, object: Object, tool: Tool, pose: Pose, time: f32) {
    let (mut path, mut vector) = (
        part(preset, object, tool),
        match tool {
            Tool::Turn => pose.angles,
            Tool::Scale => pose.scale,
            _ => pose.position,
        },
    );
    if let Some(light) = light_of(preset, object) {
        let arm = pose.rotation() * Vec3::Z * light.position.distance(light.target);
        // A light is turned by moving its target; but a sun swings round the effect, so that its handle stays in sight.
        (path, vector) = match (tool, &light.kind) {
            (Tool::Turn, LightKind::Directional) => {
                (Some(object.field("position")), stage::Pose::position_for(light, time, light.target + arm))
            }
            (Tool::Turn, _) => (Some(object.field("target")), pose.position - arm),
            _ => (path, stage::Pose::position_for(light, time, vector)),
        };
    }
    path.inspect(|path| set_vector(preset, path, time, (vector * 1e3).round() / 1e3));
}

fn badge_at<'a>(things: &'a [Thing], lens: &Lens, at: Pos2) -> Option<&'a Thing> {
    let near =
        |thing: &&Thing| lens.project(thing.pose.position).is_some_and(|badge| badge.distance(at) <= BADGE + 2.0);
    things.iter().rev().filter(|thing| has_badge(thing)).find(near)
}

fn pick(things: &[Thing], lens: &Lens, at: Pos2, preset: &Preset) -> Option<Object> {
    let prop = stage::pick(&preset.stage.props, lens.ray(at)).map(|(index, _)| index);
    let on_outline = |thing: &Thing| {
        let mut lines = thing.wire.0.iter().filter_map(|&[from, to]| lens.segment(from, to));
        is_within(thing.object.group.path, "source") && lines.any(|line| distance_to(at, line) < 5.0)
    };
    let body =
        || things.iter().find(|thing| on_outline(thing) || (!has_badge(thing) && prop == Some(thing.object.index)));
    badge_at(things, lens, at).or_else(body).map(|thing| thing.object)
}

/// A second press goes back to the whole effect.
fn frame_selection(scene: Scene, desk: &mut Desk) {
    let things = things(desk, scene.section, scene.time);
    match things.iter().find(|thing| thing.object.path() == desk.selection && thing.pose.position != scene.orbit.target)
    {
        Some(Thing { pose, wire, .. }) => {
            camera::frame(scene.orbit, pose.position, (2.0 * wire.reach(pose.position)).max(0.1 * scene.home.distance));
        }
        None => *scene.orbit = scene.home.clone(),
    }
}
