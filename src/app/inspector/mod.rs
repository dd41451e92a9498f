//! The settings of whatever is selected, or of whatever is searched for.

mod control;
mod form;

use std::cell::Cell;

use egui::{Align, Layout, ScrollArea, Ui};

pub use form::{FieldHighlight, Form};

use super::clock::Clock;
use super::command::Command;
use super::fields::Automatic;
use super::fields::{field_at, flag_at, text_at};
use super::opened;
use super::scene::{GROUPS, Object, PAGES};
use super::search::{FoundSetting, find_settings, whereabouts};
use super::widgets::{caption, switch, tag, text_field, tool};
use super::words::title;
use super::{EditorState, icon, theme};
use crate::preset::{Preset, walk};

/// The first page: what most effects need changed, gathered from all the others.
const ESSENTIALS: [(&str, &[(&str, &str)]); 5] = [
    ("Effect", &[("source.path", "Files"), ("seed", "Seed"), ("resolution", "Resolution")]),
    ("Timing", &[("sequence.duration", "Duration"), ("sequence.looping", "Loop")]),
    ("Look", &[("look.extinction", "Extinction"), ("material.colour", "Colour"), ("material.emission", "Emission")]),
    (
        "Flipbook",
        &[
            ("flipbook.sheet", "Sheet"),
            ("flipbook.grid", "Grid"),
            ("flipbook.cell", "Cell"),
            ("flipbook.motion", "Motion vectors"),
        ],
    ),
    ("Description", &[("description", "Description")]),
];

#[derive(Default)]
pub struct Inspector {
    query: String,
}

impl Inspector {
    pub fn search_box() -> egui::Id {
        egui::Id::unique("search settings")
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorState, clock: &Clock, automatic: &Automatic) {
        let (time, duration) = (clock.key_time, clock.cell_times.duration);
        let highlight = editor.highlight.clone();
        let page = egui::Id::unique("page shown");
        let moved = ui
            .data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<String>(page), editor.selection.clone()));
        if moved != editor.selection || highlight.as_ref().is_some_and(|highlight| highlight.fresh) {
            self.query.clear();
        }
        let search = text_field(&mut self.query).id(Self::search_box()).hint_text("Search settings");
        let search = search.prefix(theme::dim(icon::MAGNIFYING_GLASS));
        ui.add_sized([ui.available_width() - 6.0, 26.0], search).accessible_name("Search settings");
        ui.add_space(4.0);
        let object = Object::at(&editor.selection);
        let elsewhere = |path: &str| {
            GROUPS.iter().any(|group| group.path == path)
                || object.is_some_and(|object| ["name", "enabled"].iter().any(|name| object.field(name) == path))
        };
        let to_vary: Cell<Option<String>> = Cell::default();
        let form = Form {
            time,
            duration,
            automatic,
            highlight: highlight.as_ref(),
            elsewhere: &elsewhere,
            to_vary: Command::Variations.is_possible(editor).then_some(&to_vary),
            ..Form::PLAIN
        };
        let area = ScrollArea::vertical().id_salt((&editor.selection, self.query.is_empty())).auto_shrink(false);
        area.content_margin(egui::Margin { left: 2, right: 6, top: 2, bottom: 12 }).show(ui, |ui| {
            let path = editor.selection.clone();
            if !self.query.trim().is_empty() {
                return matches(ui, &form, &mut editor.document.preset, &self.query);
            }
            if path == opened::PAGE.path {
                return opened_sheets(ui, &form, editor);
            }
            match object {
                Some(object) => object_heading(ui, object, editor),
                None => page_heading(ui, &path, &mut editor.document.preset),
            }
            let (is_generated, preset) = (editor.is_generated(), &mut editor.document.preset);
            match path.as_str() {
                "" => essentials(ui, &form, preset, is_generated),
                "source" => form.field_at(ui, preset, "source", "Kind"),
                _ => {
                    if let Ok(value) = walk::find(preset, &path) {
                        form.section(ui, &path, value);
                    }
                }
            }
        });
        if let Some(path) = to_vary.take() {
            editor.to_vary = Some(path);
            editor.commands.push(Command::Variations);
        }
        if let Some(current) = editor.highlight.as_mut().filter(|_| highlight.is_some()) {
            current.fresh = false;
        }
    }
}

fn page_heading(ui: &mut Ui, path: &str, preset: &mut Preset) {
    ui.heading(PAGES.iter().find(|page| page.path == path).map_or("", |page| page.name));
    let help = field_at(preset, path).map(|field| field.info.help);
    ui.label(theme::dim(help.unwrap_or("The settings that matter most.")).size(12.0));
    ui.add_space(6.0);
}

fn object_heading(ui: &mut Ui, object: Object, editor: &mut EditorState) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (glyph, command) in [(icon::TRASH, Command::Delete), (icon::COPY, Command::Duplicate)] {
                if tool(ui, glyph, command.name(), false).clicked() {
                    editor.commands.push(command);
                }
            }
            let preset = &mut editor.document.preset;
            if let Some(flag) = flag_at(preset, &object.field("enabled")) {
                let (rect, _) = ui.allocate_exact_size(egui::vec2(34.0, theme::ROW), egui::Sense::hover());
                tag(
                    &switch(ui, rect, "Enabled", flag).on_hover_text("Whether it takes part"),
                    &object.field("enabled"),
                );
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.label(egui::RichText::new(object.glyph(preset)).size(15.0).color(theme::ACCENT));
                if let Some(name) = text_at(preset, &object.field("name")) {
                    let editor = text_field(name).font(theme::strong_font(16.0)).background_color(theme::PANEL);
                    let response = ui.add(editor.desired_width(ui.available_width() - 6.0));
                    tag(&response.accessible_name("Name"), &object.field("name"));
                } else {
                    ui.heading(object.name(preset));
                }
            });
        });
    });
    ui.add_space(6.0);
}

fn opened_sheets(ui: &mut Ui, form: &Form, editor: &mut EditorState) {
    let close = |ui: &mut Ui| ui.button(Command::CloseSheets.name()).clicked();
    if egui::Sides::new().show(ui, |ui| ui.heading(opened::PAGE.name), close).1 {
        editor.commands.push(Command::CloseSheets);
    }
    let Some(sheets) = &mut editor.sheets else { return };
    let hint = "Drag the sun to check that each side is lit from its own.";
    let notes = form.automatic.iter().find(|(path, _)| *path == opened::PAGE.path);
    for line in notes.into_iter().flat_map(|(_, notes)| notes.lines()).chain([hint]) {
        ui.label(theme::dim(line).size(12.0));
    }
    ui.add_space(6.0);
    form.field_at(ui, &mut editor.document.preset, "flipbook.motion", "Motion vectors");
    form.section(ui, opened::PAGE.path, sheets.settings.as_mut());
}

fn essentials(ui: &mut Ui, form: &Form, preset: &mut Preset, is_generated: bool) {
    let has_sheet = preset.flipbook.sheet.is_some();
    let is_idle = |path: &str| (path == "seed" && !is_generated) || (path == "flipbook.cell" && has_sheet);
    for (heading, fields) in ESSENTIALS {
        caption(ui, heading);
        for (path, name) in fields.iter().filter(|(path, _)| !is_idle(path)) {
            form.field_at(ui, preset, path, name);
        }
        ui.add_space(8.0);
    }
}

/// The fields that a search finds, ready to edit.
fn matches(ui: &mut Ui, form: &Form, preset: &mut Preset, query: &str) {
    let found = find_settings(preset, query);
    if found.is_empty() {
        ui.label(theme::dim("No setting matches."));
    }
    let mut last_place = None;
    for FoundSetting { path, info, .. } in found {
        let place = whereabouts(preset, &path);
        if last_place.as_ref() != Some(&place) {
            ui.add_space(6.0);
            caption(ui, &place);
            last_place = Some(place);
        }
        ui.push_id(&path, |ui| form.field_at(ui, preset, &path, &title(info.name)));
    }
}
