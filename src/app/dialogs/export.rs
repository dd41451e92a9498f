//! The export dialog: the settings on the left, and on the right the files that they give.

use anyhow::Result;
use egui::{ScrollArea, Ui};

use super::{Outcome, PlaceFields, body_height, export_footer, show_error};
use crate::app::bars::{list_warnings, progress};
use crate::app::inspector::Form;
use crate::app::preview::PreviewState;
use crate::app::widgets::{caption, figures_row};
use crate::app::words::bytes_text;
use crate::app::worker::ExportTarget;
use crate::app::{EditorState, icon, theme};
use crate::export::{self, Destination, ExportPlan};
use crate::flipbook::Coverage;
use crate::preset::export::{Engine, Export};

const FLIPBOOK_FIELDS: [(&str, &str); 7] = [
    ("flipbook.sheet", "Sheet"),
    ("flipbook.grid", "Grid"),
    ("flipbook.cell", "Cell"),
    ("flipbook.atlas", "Atlas"),
    ("flipbook.views", "Views"),
    ("flipbook.framing.zoom", "Zoom to fit"),
    ("flipbook.motion", "Motion vectors"),
];

pub struct ExportDialog {
    pub place: PlaceFields,
    /// The plan, under the revision, settings and destination that it was made for.
    planned: Option<((u64, Export, Destination), Result<ExportPlan>)>,
    pub failure: Option<anyhow::Error>,
}

impl ExportDialog {
    pub fn new(place: PlaceFields) -> Self {
        Self { place, planned: None, failure: None }
    }

    fn destination(&self, editor: &EditorState) -> Result<Destination> {
        export::check(&editor.document.preset.export)?;
        Ok(Destination::new(&self.place.folder()?, self.place.name.trim())?.protecting(editor.document.file()))
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorState, preview: &mut PreviewState) -> Option<Outcome> {
        let height = (body_height(ui) - 80.0 - 30.0 * preview.warnings().len() as f32).clamp(140.0, 340.0);
        ui.add_enabled_ui(preview.exporting().is_none(), |ui| {
            self.place.show(ui);
            ui.add_space(12.0);
            ui.columns_const(|[left, right]| {
                ScrollArea::vertical()
                    .id_salt("settings")
                    .max_height(height)
                    .auto_shrink(false)
                    .show(left, |ui| settings(ui, editor, Form { automatic: preview.automatic(), ..Form::PLAIN }));
                egui::Frame::new().fill(theme::WELL).corner_radius(6).inner_margin(12).show(right, |ui| {
                    ScrollArea::vertical().id_salt("files").max_height(height - 24.0).auto_shrink(false).show(
                        ui,
                        |ui| {
                            self.files(ui, editor, preview);
                        },
                    );
                });
            });
        });
        ui.add_space(6.0);
        let sent_away = list_warnings(ui, preview.warnings(), editor);
        if let Some(error) = &self.failure {
            show_error(ui, error);
        }
        let plan = self.planned.as_ref().and_then(|(_, plan)| plan.as_ref().ok());
        let destination = self.destination(editor).ok();
        // Before anything is baked there is no plan, but an earlier export is known by its manifest.
        let has_manifest =
            |destination: &Destination| destination.folder().join(format!("{}.json", self.place.name.trim())).exists();
        let replaces = plan.map_or_else(
            || destination.as_ref().is_some_and(has_manifest),
            |plan| plan.files.iter().any(|file| file.exists),
        );
        let target = destination.map(ExportTarget::Flipbook);
        let text = if replaces { "Replace files" } else { "Export files" };
        export_footer(ui, preview, text, target).or(sent_away.then_some(Outcome::Close))
    }

    fn files(&mut self, ui: &mut Ui, editor: &EditorState, preview: &PreviewState) {
        let preset = &editor.document.preset;
        let destination = match self.destination(editor) {
            Ok(destination) => destination,
            Err(error) => return show_error(ui, &error),
        };
        // A draft has the same names, so it tells whether files would be replaced.
        let Some(shown) = preview.flipbook() else { return waiting(ui, preview) };
        let key = (2 * shown.revision + u64::from(preview.finished().is_some()), preset.export.clone(), destination);
        let (_, plan) = match self.planned.take().filter(|(made_for, _)| *made_for == key) {
            Some(cached) => self.planned.insert(cached),
            None => self.planned.insert((key.clone(), export::plan(&shown.flipbook, preset, &key.2))),
        };
        let plan = match plan {
            _ if preview.finished().is_none() => return waiting(ui, preview),
            Ok(plan) => plan,
            Err(error) => return show_error(ui, error),
        };
        ui.label(egui::RichText::new(format!("{}.", Coverage::of(&shown.flipbook))).size(12.0));
        ui.separator();
        figures_row(ui, "", &format!("{} files", plan.files.len()), ["Pixels", "GPU memory"], theme::DIM);
        for file in &plan.files {
            let sizes = file
                .size
                .map(|size| [format!("{} × {}", size.x, size.y), bytes_text(file.gpu_bytes)])
                .unwrap_or_default();
            let (glyph, colour) =
                if file.size.is_some() { (icon::IMAGE, theme::TEXT) } else { (icon::FILE_TEXT, theme::DIM) };
            figures_row(ui, glyph, &file.name, [&sizes[0], &sizes[1]], colour);
        }
        ui.separator();
        figures_row(ui, "", "In the engine, with mipmaps", ["", &bytes_text(plan.gpu_bytes)], theme::BRIGHT);
    }
}

fn waiting(ui: &mut Ui, preview: &PreviewState) {
    ui.label(theme::dim("The files are listed once the bake is done. You can export now: it will wait for the bake."));
    if let Some(activity) = preview.activity() {
        ui.horizontal(|ui| progress(ui, activity, 120.0));
    }
}

fn settings(ui: &mut Ui, editor: &mut EditorState, form: Form) {
    let preset = &mut editor.document.preset;
    if editor.sheets.is_none() {
        caption(ui, "Flipbook");
        let has_sheet = preset.flipbook.sheet.is_some();
        for (path, name) in FLIPBOOK_FIELDS.into_iter().filter(|(path, _)| !(has_sheet && *path == "flipbook.cell")) {
            form.field_at(ui, preset, path, name);
        }
        ui.add_space(8.0);
    }
    caption(ui, "Files");
    let is_unity = preset.export.engine == Engine::Unity;
    Form { elsewhere: &|path| path == "export.unity_target" && !is_unity, ..form }.section(
        ui,
        "export",
        &mut preset.export,
    );
}
