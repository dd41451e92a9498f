//! The transport, and a strip of time with the cells, the selection's keys and the two ends of the range.

use egui::{Align, Align2, CursorIcon, Layout, Rangef, Rect, Response, Role, Sense, Ui, pos2, vec2};

use super::clock::Clock;
use super::command::Command;
use super::fields::{SAME_MOMENT, each_curve, is_within, key_index, keys, put_key, remove_key};
use super::preview::Readiness;
use super::widgets::{diamond, held_at, named, tab, tool};
use super::words::significant;
use super::{EditorState, icon, theme};
use crate::preset::Source;
use crate::rounding::round_step;

pub const HEIGHT: f32 = 104.0;
/// Points left of time 0 and right of the end, where the range can be dragged to.
const LEAD_IN: f32 = 104.0;
const RUN_OUT: f32 = 64.0;
/// The rows, in points from the strip's top.
const RULER: Rangef = Rangef { min: 0.0, max: 19.0 };
const CELLS: Rangef = Rangef { min: 21.0, max: 39.0 };
const KEYS: Rangef = Rangef { min: 41.0, max: 59.0 };

#[derive(Default)]
pub struct Timeline {
    /// The moment of the keys that are being dragged.
    held_keys: Option<f32>,
    /// The value that an end of the range had when its drag began.
    held_end: f32,
}

struct Strip {
    rect: Rect,
    duration: f32,
}

impl Strip {
    fn span(&self) -> Rangef {
        Rangef::new(self.rect.left() + LEAD_IN, self.rect.right() - RUN_OUT)
    }

    fn x(&self, time: f32) -> f32 {
        egui::lerp(self.span(), time / self.duration)
    }

    fn time(&self, x: f32) -> f32 {
        egui::remap(x, self.span(), 0.0..=self.duration)
    }

    fn row(&self, row: Rangef, x: impl Into<Rangef>) -> Rect {
        Rect::from_x_y_ranges(x, self.rect.top() + row.min..=self.rect.top() + row.max)
    }
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorState, clock: &mut Clock, ready: &Readiness) {
        transport(ui, editor, clock);
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), KEYS.max + 1.0), Sense::click_and_drag());
        let strip = Strip { rect, duration: clock.cell_times.duration.max(SAME_MOMENT) };
        if let Some(pointer) = held_at(&named(response, Role::Slider, "Playhead")) {
            clock.seek(clock.snapped(strip.time(pointer.x)));
        }
        ui.painter().rect_filled(rect, theme::ROUND, theme::WELL);
        ruler(ui, &strip);
        cells(ui, &strip, clock, ready);
        if editor.sheets.is_none() {
            self.range(ui, &strip, editor, ready);
            self.keys(ui, &strip, editor, clock);
        }
        let x = strip.x(clock.time);
        ui.painter().vline(x, rect.y_range(), (1.5, theme::ACCENT));
        let head = [vec2(-5.0, 0.0), vec2(5.0, 0.0), vec2(0.0, 7.0)].map(|offset| pos2(x, rect.top()) + offset);
        ui.painter().add(egui::Shape::convex_polygon(head.into(), theme::ACCENT, egui::Stroke::NONE));
    }

    /// The warm-up before the first cell, and the duration after the last.
    fn range(&mut self, ui: &Ui, strip: &Strip, editor: &mut EditorState, ready: &Readiness) {
        let preset = &mut editor.document.preset;
        if let Source::Simulation(simulation) = &mut preset.source {
            let warm_up = simulation.warm_up_time(preset.sequence.looping);
            let place = strip.row(CELLS, strip.rect.left() + 4.0..=strip.span().min - 4.0);
            ui.painter().rect_filled(place, 3, theme::RAISED);
            if let Some(time) = ready.simulated.filter(|time| *time < 0.0) {
                let done = place.with_max_x(egui::lerp(place.x_range(), 1.0 + time / warm_up.max(-time)));
                ui.painter().rect_filled(done, 3, theme::LEVEL);
            }
            let text = format!("Warm-up {} s", significant(warm_up.into(), 3));
            let (response, dragged) = self.end(ui, strip, place, "Start of the range", &text, warm_up);
            simulation.warm_up = dragged.map(|seconds| seconds.clamp(0.0, 120.0)).or(simulation.warm_up);
            response.on_hover_text("Drag to start the flipbook earlier or later in the simulation.");
        }
        let place = strip.row(CELLS, strip.span().max + 4.0..=strip.rect.right() - 4.0);
        ui.painter().rect_filled(place, 3, theme::RAISED);
        let duration = preset.sequence.duration.unwrap_or(strip.duration);
        let text = format!("{} s", significant(duration.into(), 3));
        let (response, dragged) = self.end(ui, strip, place, "End of the range", &text, duration);
        preset.sequence.duration = dragged.map(|seconds| seconds.clamp(0.05, 600.0)).or(preset.sequence.duration);
        response.on_hover_text("Drag to change how much of the source the flipbook shows.");
    }

    /// Returns the seconds that it is being dragged to.
    fn end(
        &mut self,
        ui: &Ui,
        strip: &Strip,
        place: Rect,
        name: &str,
        text: &str,
        seconds: f32,
    ) -> (Response, Option<f32>) {
        let response = named(ui.interact(place, ui.scope_id().with(name), Sense::drag()), Role::Slider, name);
        let colour = if response.hovered() || response.dragged() { theme::BRIGHT } else { theme::DIM };
        ui.painter().text(place.center(), Align2::CENTER_CENTER, text, theme::font(11.0), colour);
        if response.drag_started() {
            self.held_end = seconds;
        }
        // The strip rescales as the duration changes, so the pace is taken from where the drag began.
        let pace = 2.0 * self.held_end.max(1.0) / strip.span().span();
        let moved = response.total_drag_delta().filter(|moved| response.dragged() && moved.x != 0.0);
        let dragged = moved.map(|moved| ((self.held_end + moved.x * pace) * 20.0).round() / 20.0);
        (response.on_hover_cursor(CursorIcon::ResizeHorizontal), dragged)
    }

    /// One diamond for each moment at which the selection has keys. It moves or removes them together.
    fn keys(&mut self, ui: &Ui, strip: &Strip, editor: &mut EditorState, clock: &mut Clock) {
        let path = if is_within(&editor.selection, "source") { editor.selection.as_str() } else { "source" };
        let preset = &mut editor.document.preset;
        let mut moments = Vec::new();
        each_curve(preset, path, |curve| moments.extend(keys(curve).iter().map(|key| key.0)));
        moments.sort_by(f32::total_cmp);
        moments.dedup_by(|later, earlier| *later - *earlier < SAME_MOMENT);
        let row = strip.row(KEYS, strip.rect.x_range());
        if !moments.is_empty() {
            ui.painter().text(
                row.left_center() + vec2(12.0, 0.0),
                Align2::LEFT_CENTER,
                "Keys",
                theme::font(11.0),
                theme::FAINT,
            );
        }
        let near = |x: f32| moments.iter().copied().find(|moment| (strip.x(*moment) - x).abs() < 7.0);
        let pointer = ui.input(|input| input.pointer.press_origin().or(input.pointer.latest_pos()));
        let under = self.held_keys.or(pointer.filter(|at| row.contains(*at)).and_then(|at| near(at.x)));
        for &moment in moments.iter().filter(|moment| row.x_range().contains(strip.x(**moment))) {
            let fill = if under == Some(moment) { theme::BRIGHT } else { theme::KEY };
            ui.painter().add(diamond(pos2(strip.x(moment), row.center().y), 5.5, fill, theme::WELL));
        }
        let Some(moment) = under else { return };
        let response =
            named(ui.interact(row, ui.scope_id().with("keys"), Sense::click_and_drag()), Role::Slider, "Keys");
        let target =
            response.interact_pointer_pos().map(|at| (strip.time(row.x_range().clamp(at.x)) * 100.0).round() / 100.0);
        // Keys pass over other keys without swallowing them.
        let target =
            target.filter(|time| response.dragged() && moments.iter().all(|other| (other - time).abs() >= SAME_MOMENT));
        each_curve(preset, path, |curve| {
            let Some(index) = key_index(curve, moment).filter(|_| target.is_some() || response.secondary_clicked())
            else {
                return;
            };
            let value = keys(curve)[index].1;
            remove_key(curve, index);
            target.inspect(|time| _ = put_key(curve, *time, value));
        });
        self.held_keys = response.dragged().then(|| target.unwrap_or(moment));
        if response.clicked() {
            clock.seek(moment);
        }
        response.on_hover_text_at_pointer("Click to go there, drag to move the keys, right-click to remove them.");
    }
}

fn transport(ui: &mut Ui, editor: &mut EditorState, clock: &mut Clock) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (glyph, command) in [
            (icon::SKIP_BACK, Command::FirstCell),
            (icon::CARET_LEFT, Command::PreviousCell),
            (if clock.playing { icon::PAUSE } else { icon::PLAY }, Command::PlayPause),
            (icon::CARET_RIGHT, Command::NextCell),
            (icon::SKIP_FORWARD, Command::LastCell),
        ] {
            if tool(ui, glyph, command.name(), command == Command::PlayPause).clicked() {
                editor.commands.push(command);
            }
        }
        // Painted at fixed places, so that running figures don't jostle each other.
        let (rect, _) = ui.allocate_exact_size(vec2(170.0, theme::ROW), Sense::hover());
        let (at, count) = (rect.left_center(), clock.cell_times.moments.len());
        if count > 0 {
            let write = |x, align, text: String, colour| {
                ui.painter().text(at + vec2(x, 0.0), align, text, theme::font(12.5), colour)
            };
            write(12.0, Align2::LEFT_CENTER, "Frame".into(), theme::DIM);
            write(74.0, Align2::RIGHT_CENTER, clock.cell().to_string(), theme::BRIGHT);
            write(78.0, Align2::LEFT_CENTER, format!("/ {}", count - 1), theme::DIM);
            write(124.0, Align2::LEFT_CENTER, format!("{:.2} s", clock.time), theme::DIM);
        }
        let clips = clock.cell_times.clips.len();
        if clips > 1 {
            let response = tab(ui, "", &format!("Clip {} / {clips}", clock.clip + 1), false);
            let help =
                "Click for the sheet's next seed or view. The stage shows the view that is nearest to its camera.";
            if response.on_hover_text(help).clicked() {
                clock.next_clip();
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let looping = &mut editor.document.preset.sequence.looping;
            if editor.sheets.is_none() {
                let response = tab(ui, icon::REPEAT, "Seamless loop", *looping);
                *looping ^= response.on_hover_text("Blend the end into the start, so that it repeats.").clicked();
            }
        });
    });
}

fn ruler(ui: &Ui, strip: &Strip) {
    let step = round_step(strip.duration, strip.span().span() / 56.0);
    for time in (0..=(strip.duration / step + 1e-3) as u32).map(|mark| mark as f32 * step) {
        let mark = strip.row(RULER, Rangef::point(strip.x(time)));
        ui.painter().vline(mark.left(), mark.top() + 7.0..=mark.bottom(), (1.0, theme::HOVER));
        let text = significant(time.into(), 4);
        ui.painter().text(
            mark.left_center() + vec2(5.0, 1.0),
            Align2::LEFT_CENTER,
            text,
            theme::font(10.5),
            theme::DIM,
        );
    }
}

/// A block for each cell, as wide as it is shown for, and as bright as it is ready.
fn cells(ui: &Ui, strip: &Strip, clock: &Clock, ready: &Readiness) {
    let moments = &clock.cell_times.moments;
    let gap = if strip.span().span() > 4.0 * moments.len() as f32 { 1.0 } else { 0.0 };
    // A one-shot's last cell stands at the very end, so there each block leads up to its moment.
    let leads = moments.first().is_some_and(|first| *first > 0.0);
    for (index, &moment) in moments.iter().enumerate() {
        let neighbour = if leads { moments.get(index.wrapping_sub(1)).or(Some(&0.0)) } else { moments.get(index + 1) };
        let span = Rangef::new(strip.x(moment), strip.x(*neighbour.unwrap_or(&strip.duration))).as_positive();
        let colour = if index < ready.baked {
            theme::FAINT
        } else if ready.simulated.is_some_and(|time| time >= moment) {
            theme::HOVER
        } else {
            theme::RAISED
        };
        let colour = if index == clock.cell() { colour.lerp_to_gamma(theme::ACCENT, 0.6) } else { colour };
        ui.painter().rect_filled(strip.row(CELLS, span.min..=span.max - gap), 1, colour);
    }
}
