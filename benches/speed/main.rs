//! The figures of docs/performance.md: `cargo bench --bench speed [-- PART... FOLDER]`.
//!
//! Without a part, all run. The folder holds the volumes for `maps`, and a `cases.json` that gives their media.

mod commands;
mod kernels;
mod process;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sixway::gpu::Gpu;

use commands::Commands;

const PARTS: [&str; 7] = ["explosion", "presets", "features", "vdb", "growth", "solver", "maps"];

fn main() -> Result<()> {
    let arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let (parts, folders): (Vec<_>, Vec<_>) = arguments.partition(|argument| PARTS.contains(&argument.as_str()));
    let usual_cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/plume");
    let cases = folders.first().map_or(usual_cases, PathBuf::from);
    ensure!(cases.is_dir(), "{} is no folder, and none of {}", cases.display(), PARTS.join(", "));

    // The device is closed again: while one is open, other processes start faster.
    let is_software = Gpu::open().map(|gpu| {
        println!("{}, {} processor threads", gpu.name(), rayon::current_num_threads());
        gpu.is_software()
    })?;
    let commands = Commands::new(is_software)?;
    for part in PARTS.into_iter().filter(|part| parts.is_empty() || parts.iter().any(|wanted| wanted == part)) {
        println!("\n{part}");
        match part {
            "explosion" => commands.explosion(),
            "presets" => commands.presets(),
            "features" => commands.features(),
            "vdb" => commands.vdb(),
            "growth" => commands.growth(),
            "solver" => kernels::solver(&Gpu::open()?),
            _ => kernels::maps(&Gpu::open()?, &cases),
        }?;
    }
    Ok(())
}
