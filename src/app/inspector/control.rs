//! The control that edits one value of any type, within a given rectangle.

use egui::{Align, ComboBox, Layout, Rect, Response, Role, Sense, TextEdit, Ui, UiBuilder, vec2};

use crate::app::fields::{set_at, title};
use crate::app::widgets::number::{Number, split};
use crate::app::widgets::{glyph_button, gradient, line_in, named};
use crate::app::{icon, theme};
use crate::preset::FilePath;
use crate::preset::schema::{Info, Value, Variant, View};

/// What a control knows besides its value.
#[derive(Clone, Copy)]
pub struct About<'a> {
    pub name: &'a str,
    pub info: &'a Info,
    /// The playhead, for curves that follow time.
    pub time: Option<f32>,
    /// The RON of what "automatic" comes to at present.
    pub automatic: Option<&'a str>,
}

pub fn control(ui: &mut Ui, rect: Rect, about: About, value: &mut dyn Value) -> Response {
    let About { name, info, time, automatic } = about;
    let ui = &mut ui
        .new_child(UiBuilder::new().id_salt("control").max_rect(rect).layout(Layout::left_to_right(Align::Center)));
    match (value.view(), time) {
        (View::Flag(flag), _) => switch(ui, rect, name, flag),
        (View::Wholes(parts), _) => numbers(ui, rect, name, info, parts, |ui, number, place, part| {
            Number { edge: number.edge.map(|_| theme::FIELD), ..number }.show_u32(ui, place, part)
        }),
        (View::Numbers(parts), _) => {
            numbers(ui, rect, name, info, parts, |ui, number, place, part| number.show_f32(ui, place, part))
        }
        (View::Curves(parts), Some(time)) => numbers(ui, rect, name, info, parts, |ui, number, place, curve| {
            let mut now = curve.at(time);
            let response = number.show_f32(ui, place, &mut now);
            set_at(curve, time, now);
            response
        }),
        (View::Colour(colour), _) => gradient::colour(ui, rect, name, info.range.1, colour),
        (View::Text(text), _) => {
            let response = ui.add_sized(rect.size(), text_field(text)).accessible_name(name);
            if response.has_focus() || text.len() < 20 { response } else { response.on_hover_text(text.as_str()) }
        }
        (View::Path(path), _) => file(ui, rect, name, path),
        (View::Choice { variants, chosen, .. }, _) => {
            let (response, picked) = choice(ui, rect, name, variants, chosen);
            // What a declaration says of itself always parses.
            _ = picked.map(|variant| value.set_ron(variant.ron));
            response
        }
        (View::Optional(inner), _) => {
            let mut on = inner.is_some();
            let rest = rect.with_min_x(rect.left() + 34.0);
            let toggle = switch(ui, rect, &format!("Set {name}"), &mut on);
            let response = inner.map(|inner| control(ui, rest, about, inner)).unwrap_or_else(|| {
                let text = match automatic {
                    Some(ron) => {
                        format!("Auto: {}", ron.trim_matches(['(', ')']).trim_end_matches(".0").replace(", ", " × "))
                    }
                    None if info.help.contains("automatic") => "Auto".to_owned(),
                    None => "Off".to_owned(),
                };
                line_in(ui, rest.with_min_x(rest.left() + 2.0), &text, theme::font(13.0), theme::DIM);
                toggle.clone()
            });
            if toggle.clicked() {
                _ = value.set_ron(if on { automatic.unwrap_or(info.initially) } else { "None" });
            }
            response
        }
        // These are edited below their row.
        (View::Curves(_) | View::Gradient(_) | View::Section(_) | View::List(_), _) => {
            named(ui.allocate_rect(rect, Sense::hover()), Role::Group, &format!("{name} editor"))
        }
    }
}

pub fn text_field(text: &mut String) -> TextEdit<'_> {
    TextEdit::singleline(text).margin(vec2(7.0, 4.0)).align(egui::Align2::LEFT_CENTER)
}

fn numbers<T>(
    ui: &mut Ui,
    rect: Rect,
    name: &str,
    info: &Info,
    parts: &mut [T],
    show: impl Fn(&mut Ui, Number, Rect, &mut T) -> Response,
) -> Response {
    if let [only] = parts {
        return show(ui, Number::of(info, name), rect, only);
    }
    let places = split(rect, parts.len()).zip(["x", "y", "z"]).zip(theme::AXES);
    let responses = parts.iter_mut().zip(places).map(|(part, ((place, axis), colour))| {
        let name = format!("{name} {axis}");
        show(ui, Number { unit: "", edge: Some(colour), ..Number::of(info, &name) }, place, part)
    });
    responses.reduce(|all, next| all | next).unwrap_or_else(|| ui.response())
}

/// An on-off switch at the left of `rect`.
pub fn switch(ui: &Ui, rect: Rect, name: &str, on: &mut bool) -> Response {
    let track = Rect::from_min_size(rect.left_center() - vec2(0.0, 8.0), vec2(28.0, 16.0));
    let mut response = ui.interact(track.expand(3.0), ui.scope_id().with(("switch", name)), Sense::click());
    if response.clicked() {
        *on = !*on;
        response.mark_changed();
    }
    response.widget_info(|| egui::WidgetInfo::selected(Role::CheckBox, ui.is_enabled(), *on, name));
    let lit = response.hovered() || response.has_focus();
    let off_colour = if lit { theme::FAINT } else { theme::LEVEL };
    ui.painter().rect_filled(track, 8, if *on { theme::ACCENT } else { off_colour });
    let x = egui::lerp(track.left() + 8.0..=track.right() - 8.0, ui.animate_bool_responsive(response.id, *on));
    ui.painter().circle_filled(egui::pos2(x, track.center().y), 5.5, if *on { theme::WELL } else { theme::TEXT });
    response
}

fn choice<'a>(
    ui: &mut Ui,
    rect: Rect,
    name: &str,
    variants: &'a [Variant],
    chosen: usize,
) -> (Response, Option<&'a Variant>) {
    let mut picked = None;
    let list = ComboBox::from_id_salt("choice").width(rect.width()).truncate().icon(caret);
    let shown = list.selected_text(title(variants[chosen].name)).show_ui(ui, |ui| {
        for (index, variant) in variants.iter().enumerate() {
            if ui.selectable_label(index == chosen, title(variant.name)).on_hover_text(variant.help).clicked() {
                picked = (index != chosen).then_some(variant);
            }
        }
    });
    (shown.response.accessible_name(name), picked)
}

fn caret(ui: &Ui, rect: Rect, _: &egui::style::WidgetVisuals, _: bool) {
    ui.painter().text(rect.center(), egui::Align2::CENTER_CENTER, icon::CARET_DOWN, theme::font(10.0), theme::DIM);
}

/// A path that is typed or browsed for. Typing counts once it is finished, since each change reads files.
fn file(ui: &mut Ui, rect: Rect, name: &str, path: &mut FilePath) -> Response {
    let id = ui.scope_id().with("typed");
    let short = path.0.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let focused = ui.memory(|memory| memory.has_focus(id));
    let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut text = typed.unwrap_or_else(|| if focused { path.0.to_string_lossy().into_owned() } else { short });
    let editor = text_field(&mut text).id(id).hint_text("None");
    let response = ui.add_sized(rect.size() - vec2(24.0, 0.0), editor).accessible_name(name);
    if response.lost_focus() && focused && !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        path.0 = typed_path(&text);
    } else if focused {
        ui.data_mut(|data| data.insert_temp(id, text));
    }
    let place = rect.with_min_x(rect.right() - 22.0);
    if glyph_button(ui, place, id.with("browse"), icon::FOLDER_OPEN, "Browse", theme::TEXT).clicked()
        && let Some(picked) = rfd::FileDialog::new().set_directory(crate::files::folder_of(&path.0)).pick_file()
    {
        path.0 = picked;
    }
    response
}

/// A path as people paste it: perhaps in quotes, perhaps from `~`. Empty text gives an empty path.
pub fn typed_path(text: &str) -> std::path::PathBuf {
    let path = std::path::Path::new(text.trim().trim_matches('"'));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => std::path::absolute(path).unwrap_or_default(),
    }
}
