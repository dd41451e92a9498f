//! A number that is dragged or typed, over a bar that shows where it lies in its usual range.

use egui::{Color32, DragValue, Rect, Response, Ui};

use crate::app::theme;
use crate::app::words::significant;
use crate::preset::schema::Info;

/// Points of dragging that cross the usual range.
const TRAVEL: f64 = 260.0;

pub struct Number<'a> {
    pub name: &'a str,
    pub unit: &'a str,
    /// Nothing outside this can be entered.
    pub range: (f64, f64),
    pub usual: (f64, f64),
    pub whole: bool,
    /// A coloured edge in place of the bar, for the part of a vector.
    pub edge: Option<Color32>,
}

impl<'a> Number<'a> {
    pub fn new(name: &'a str, unit: &'a str, range: (f64, f64)) -> Self {
        Self { name, unit, range, usual: range, whole: false, edge: None }
    }

    pub fn of(info: &Info, name: &'a str) -> Self {
        Self { usual: info.usual.unwrap_or(info.range), ..Self::new(name, info.unit, info.range) }
    }

    pub fn show(&self, ui: &mut Ui, rect: Rect, value: &mut f64) -> Response {
        let (low, high) = self.usual;
        // Sizes that span decades are dragged in proportion to themselves.
        let logarithmic = !self.whole && low > 0.0 && high / low >= 40.0;
        let (share, span) = if logarithmic {
            let span = (high / low).ln();
            ((*value / low).ln() / span, span * value.max(low))
        } else {
            ((*value - low) / (high - low), high - low)
        };
        let painter = ui.painter();
        painter.rect_filled(rect, theme::ROUND, theme::FIELD);
        let at = |share: f64| rect.left() + rect.width() * share.clamp(0.0, 1.0) as f32;
        let (start, end) = (at(if low < 0.0 { low / (low - high) } else { 0.0 }), at(share));
        let (bar, colour) = match self.edge {
            Some(colour) => (rect.with_max_x(rect.left() + 2.0), colour),
            None => (rect.with_min_x(start.min(end)).with_max_x(start.max(end)), theme::LEVEL),
        };
        painter.with_clip_rect(bar).rect_filled(rect, theme::ROUND, colour);

        let suffix = match self.unit {
            "" | "°" | "×" => self.unit.to_owned(),
            unit => format!(" {unit}"),
        };
        let digits = if rect.width() < 60.0 { 3 } else { 4 };
        let mut drag = DragValue::new(value)
            .range(self.range.0..=self.range.1)
            .clamp_existing_to_range(false)
            .speed(span / TRAVEL)
            .update_while_editing(false)
            .min_size(rect.size())
            .clip_text(true)
            .suffix(theme::dim(suffix))
            .custom_formatter(move |value, _| significant(value, digits))
            .custom_parser(|text| parse(text, self.unit));
        if self.whole {
            drag = drag.max_decimals(0);
        }
        let layout = egui::Layout::centered_and_justified(egui::Direction::TopDown);
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(layout));
        inner.spacing_mut().button_padding.x = 2.0;
        let widgets = &mut inner.visuals_mut().widgets;
        widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        widgets.hovered.weak_bg_fill = Color32::from_white_alpha(10);
        widgets.active.weak_bg_fill = Color32::from_white_alpha(16);
        let response = inner.add(drag).accessible_name(self.name);
        if self.whole {
            *value = value.round();
        }
        response
    }

    pub fn show_f32(&self, ui: &mut Ui, rect: Rect, value: &mut f32) -> Response {
        let mut wide = f64::from(*value);
        let response = self.show(ui, rect, &mut wide);
        *value = wide as f32;
        response
    }

    pub fn show_u32(self, ui: &mut Ui, rect: Rect, value: &mut u32) -> Response {
        let mut wide = f64::from(*value);
        let response = Self { whole: true, ..self }.show(ui, rect, &mut wide);
        *value = wide as u32;
        response
    }
}

/// Takes a decimal comma, and the unit after the number.
fn parse(text: &str, unit: &str) -> Option<f64> {
    let bare = text.trim().trim_end_matches(unit).trim().replace(',', ".").replace('−', "-");
    bare.parse().ok().filter(|number: &f64| number.is_finite())
}

/// `count` rectangles side by side in `rect`.
pub fn split(rect: Rect, count: usize) -> impl Iterator<Item = Rect> {
    const GAP: f32 = 3.0;
    let step = (rect.width() + GAP) / count as f32;
    (0..count).map(move |index| {
        let left = rect.left() + step * index as f32;
        rect.with_min_x(left.round()).with_max_x((left + step - GAP).round())
    })
}
