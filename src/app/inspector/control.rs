//! The control that edits one value of any type, within a given rectangle.

use egui::{Align, ComboBox, Layout, Rect, Response, Role, Sense, Ui, UiBuilder};

use crate::app::fields::set_at;
use crate::app::widgets::number::{Number, split};
use crate::app::widgets::path::path_field;
use crate::app::widgets::{gradient, line_in, named, switch, text_field};
use crate::app::words::title;
use crate::app::{icon, theme};
use crate::preset::Curve;
use crate::preset::schema::{Info, Value, Variant, View};

/// What a control knows besides its value.
#[derive(Clone, Copy)]
pub struct ControlInfo<'a> {
    pub name: &'a str,
    pub info: &'a Info,
    /// The playhead, for curves that follow time.
    pub time: Option<f32>,
    /// The RON of what "automatic" comes to at present.
    pub automatic: Option<&'a str>,
}

pub fn control(ui: &mut Ui, rect: Rect, about: ControlInfo, value: &mut dyn Value) -> Response {
    let ControlInfo { name, info, time, automatic } = about;
    let ui = &mut ui
        .new_child(UiBuilder::new().id_salt("control").max_rect(rect).layout(Layout::left_to_right(Align::Center)));
    match (value.view(), time) {
        (View::Flag(flag), _) => switch(ui, rect, name, flag),
        (View::Wholes(parts), _) => numbers(ui, rect, name, info, parts, |ui, number, place, part| {
            Number { edge: number.edge.map(|_| theme::FIELD), ..number }.show_u32(ui, place, part)
        }),
        (View::Integer(integer), _) => {
            let mut wide = *integer as f64;
            let response = Number { whole: true, ..Number::of(info, name) }.show(ui, rect, &mut wide);
            *integer = wide as i64;
            response
        }
        (View::Numbers(parts), _) => {
            numbers(ui, rect, name, info, parts, |ui, number, place, part| number.show_f32(ui, place, part))
        }
        (View::Curves(parts), Some(time)) => numbers(ui, rect, name, info, parts, |ui, number, place, curve| {
            let mut now = curve.at(time);
            let response = number.show_f32(ui, place, &mut now);
            set_at(curve, time, now);
            response
        }),
        (View::Curves([Curve::Flat(level)]), None) => Number::of(info, name).show_f32(ui, rect, level),
        (View::Colour(colour), _) => gradient::colour(ui, rect, name, info.range.1, colour),
        (View::Text(text), _) => {
            let response = ui.add_sized(rect.size(), text_field(text)).accessible_name(name);
            if response.has_focus() || text.len() < 20 { response } else { response.on_hover_text(text.as_str()) }
        }
        (View::Path(path), _) => path_field(ui, rect, name, path),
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
                    Some("true") => "Auto: on".to_owned(),
                    Some("false") => "Auto: off".to_owned(),
                    Some(ron) => {
                        let figures = ron.trim_matches(['(', ')']).trim_end_matches(".0").replace(", ", " × ");
                        format!("Auto: {figures} {}", info.unit)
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
