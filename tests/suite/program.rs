//! Runs the built program, and reads what it writes.

use std::path::Path;
use std::process::{Command, Output};

use glam::{UVec2, Vec4};
use serde_json::Value;
use sixway::picture::Picture;

/// The program, started in `folder` with the arguments that `words` lists between spaces.
pub fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sixway"));
    command.current_dir(folder).args(words.split_whitespace());
    command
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
