//! Paths, as they are typed or browsed for.

use std::path::{Path, PathBuf};

use egui::{Rect, Response, Ui, vec2};

use super::{glyph_button, text_field};
use crate::app::{icon, theme};
use crate::preset::FilePath;

/// A path that is typed or browsed for. Typing counts once it is finished, since each change reads files.
pub fn path_field(ui: &mut Ui, rect: Rect, name: &str, path: &mut FilePath) -> Response {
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
pub fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches('"'));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => std::path::absolute(path).unwrap_or_default(),
    }
}
