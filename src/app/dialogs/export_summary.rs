//! What an export wrote, what to do next, and the values to enter in Unity.

use egui::{ScrollArea, Ui};

use super::{Outcome, body_height, confirm, footer};
use crate::app::command::Command;
use crate::app::widgets::{caption, figures_row, secondary};
use crate::app::words::{bytes_text, kept_text};
use crate::app::{icon, theme};
use crate::export::{Exported, Guidance, UnitySetting};
use crate::files::{folder_of, has_extension, name_of};

pub struct ExportSummary {
    exported: Exported,
    /// Each file's name and its size on disk.
    files: Vec<(String, String)>,
    /// Beside a prefab, the values for a VFX Graph are shown only when they are asked for.
    shows_values: bool,
}

impl ExportSummary {
    pub fn new(exported: Exported) -> Self {
        let describe = |file: &std::path::PathBuf| {
            let size = file.metadata().map(|about| bytes_text(about.len())).unwrap_or_default();
            (name_of(file).into_owned(), size)
        };
        let mut files: Vec<_> = exported.files.iter().collect();
        files.sort_by_key(|file| !crate::import::is_image(file));
        let shows_values = !exported.settings.is_empty() && !files.iter().any(|file| has_extension(file, "prefab"));
        Self { files: files.into_iter().map(describe).collect(), shows_values, exported }
    }

    pub fn width(&self) -> f32 {
        if self.shows_values { 880.0 } else { 620.0 }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Outcome> {
        let (settings, folder) = (&self.exported.settings, folder_of(&self.exported.manifest).to_string_lossy());
        ui.horizontal(|ui| {
            ui.colored_label(theme::GOOD, icon::CHECK_CIRCLE);
            ui.add(egui::Label::new(format!("{} files in {folder}", self.files.len())).truncate());
        });
        let top = ui.cursor().top();
        if !self.exported.kept.is_empty() {
            ui.colored_label(theme::KEY, kept_text(&self.exported.kept));
        }
        guidance(ui, &self.exported.guidance);
        let height = (body_height(ui) - 50.0 - (ui.cursor().top() - top)).clamp(100.0, 520.0);
        ui.add_space(8.0);
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(if self.shows_values { 280.0 } else { ui.available_width() });
                caption(ui, "Files");
                ScrollArea::vertical().id_salt("files").max_height(height).min_scrolled_height(height).show(ui, |ui| {
                    for (name, size) in &self.files {
                        figures_row(ui, "", name, ["", size], theme::TEXT);
                    }
                });
            });
            if self.shows_values {
                ui.add_space(14.0);
                ui.vertical(|ui| {
                    caption(ui, "Enter these in a VFX Graph");
                    egui::Frame::new().fill(theme::WELL).corner_radius(6).inner_margin(12).show(ui, |ui| {
                        let area = ScrollArea::vertical()
                            .id_salt("values")
                            .max_height(height - 24.0)
                            .min_scrolled_height(height - 24.0);
                        area.auto_shrink([false, true]).show(ui, |ui| values(ui, settings));
                    });
                });
            }
        });
        footer(ui, |ui| {
            let done = confirm(ui, "Done", true);
            if self.shows_values {
                if ui.add(secondary("Copy values")).clicked() {
                    ui.copy_text(UnitySetting::table(settings));
                }
            } else if !settings.is_empty() {
                self.shows_values = ui.add(secondary("VFX Graph values")).clicked();
            }
            if ui.add(secondary("Copy folder path")).clicked() {
                ui.copy_text(folder.into_owned());
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.label(theme::dim(format!("{} exports again.", Command::ExportAgain.keys(ui))));
            });
            done.then_some(Outcome::Close)
        })
    }
}

fn guidance(ui: &mut Ui, Guidance { next_step, limits }: &Guidance) {
    ui.add_space(8.0);
    egui::Frame::new().fill(theme::CHOSEN).corner_radius(6).inner_margin(12).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(egui::Label::new(theme::strong(next_step)).wrap());
    });
    for limit in limits {
        ui.horizontal_top(|ui| {
            ui.label(theme::dim(icon::INFO));
            ui.add(egui::Label::new(theme::dim(limit)).wrap());
        });
    }
}

fn values(ui: &mut Ui, settings: &[UnitySetting]) {
    ui.style_mut().override_font_id = Some(theme::font(12.0));
    ui.spacing_mut().interact_size.y = 16.0;
    for UnitySetting { name, value } in settings {
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(190.0);
                ui.label(theme::dim(*name));
            });
            ui.add(egui::Label::new(value).selectable(true).wrap());
        });
    }
}
