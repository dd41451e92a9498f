//! Runs the built program, and reads what it writes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Output};

use glam::{UVec2, Vec4};
use serde_json::Value;
use sixway::picture::Picture;
use tempfile::TempDir;

/// A fire that bakes in a moment. Tests use it where the values of a built-in preset would matter.
pub const SMALL_FIRE: &str = "(resolution: 16, sequence: (duration: 0.3),
    source: Simulation(size: (2, 2, 2), emitters: [(fuel: 1, heat: 0.6)]),
    flipbook: (grid: (2, 2), cell: (16, 16), quality: Draft))";

/// A new folder that holds it as `fire.ron`.
pub fn folder_with_fire() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("fire.ron"), SMALL_FIRE).unwrap();
    folder
}

/// The program, started in `folder` with the arguments that `words` lists between spaces.
pub fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sixway"));
    command.current_dir(folder).args(words.split_whitespace());
    command
}

/// The same command, run by a shell after `preamble`, which may set limits.
#[cfg(unix)]
pub fn after(preamble: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{preamble}; exec "$0" "$@""#)]).arg(command.get_program()).args(command.get_args());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(command.get_current_dir().unwrap());
    shell
}

/// Standard output and standard error of a run that must end with `status`.
#[track_caller]
pub fn expect_status(command: &mut Command, status: i32) -> (String, String) {
    let Output { status: found, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(found.code() == Some(status) && !stderr.contains("panicked"), "{command:?} ended with {found}: {stderr}");
    (stdout, stderr)
}

/// Standard output of a run that must succeed.
#[track_caller]
pub fn sixway(folder: &Path, words: &str) -> String {
    expect_status(&mut command(folder, words), 0).0
}

/// Standard error of a run that must fail with `status`.
#[track_caller]
pub fn refusal(folder: &Path, words: &str, status: i32) -> String {
    expect_status(&mut command(folder, words), status).1
}

/// Every file in a folder, hidden ones too.
pub fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    files.map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read(path).unwrap())).collect()
}

/// The files of an export, with each guid of Unity's replaced by its file's name. Another folder gets other guids, and so
/// another record, which is left out.
pub fn contents_but_guids(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = contents(folder);
    files.retain(|name, _| !name.starts_with('.'));
    let guid = |(name, meta): (&String, &Vec<u8>)| {
        Some((
            name.strip_suffix(".meta")?.to_owned(),
            str::from_utf8(meta).ok()?.split_once("guid: ")?.1[..32].to_owned(),
        ))
    };
    for (name, guid) in files.iter().filter_map(guid).collect::<Vec<_>>() {
        for file in files.values_mut() {
            if let Ok(text) = str::from_utf8(file) {
                // A shader's name ends in the start of its guid.
                *file = text.replace(&guid, &name).replace(&format!(" {}\"", &guid[..8]), "\"").into_bytes();
            }
        }
    }
    files
}

pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// The stored codes, from 0 to 1.
pub fn read_codes(path: &Path) -> Picture<Vec4> {
    let image = image::open(path).unwrap().into_rgba32f();
    Picture { size: image.dimensions().into(), pixels: image.pixels().map(|pixel| pixel.0.into()).collect() }
}

/// The cells of the sheet that a manifest lists under `role`, as stored codes.
pub fn read_cells(manifest: &Path, role: &str) -> Vec<Picture<Vec4>> {
    let about = read_json(manifest);
    let sheet = read_codes(&manifest.with_file_name(about["files"][role].as_str().unwrap()));
    let [columns, rows, frames] = ["columns", "rows", "frames"].map(|key| about[key].as_u64().unwrap() as u32);
    let cell = sheet.size / UVec2::new(columns, rows);
    (0..frames).map(|frame| sheet.crop(cell * UVec2::new(frame % columns, frame / columns), cell)).collect()
}
