//! The command line. Progress and warnings go to standard error; the exit status is 0, 1 on failure, 2 on wrong usage.

mod bake;
#[cfg(windows)]
mod console;
mod import_options;
mod options;
mod preview;
mod repack;
mod session;
mod wildcards;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::export::{Exported, Guidance, UnitySetting};
use crate::files::Backup;
use crate::preset::builtin;

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// What to open in the app: a built-in name, a .ron preset, a .vdb file or a folder of them, a manifest or a sheet
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<CliCommand>,
}

#[derive(Subcommand)]
enum CliCommand {
    /// List the built-in presets, or print one as RON
    Presets { name: Option<String> },
    /// Bake flipbooks, and write them with their engine files
    Bake(bake::Bake),
    /// Write existing sheets again in another layout, format or alpha mode: ours, or anyone's
    Repack(repack::Repack),
    /// Draw a flipbook relit: a contact sheet, one frame or an animation
    Preview(preview::Preview),
    /// Write a simulation as a VDB sequence
    Simulate(bake::Simulate),
    /// Describe the grids in a VDB file
    Info {
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

/// An option whose value is wrong whatever the input. It ends the program with status 2, as clap's errors do.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct WrongUsage(anyhow::Error);

pub fn main() -> ExitCode {
    crate::logging::to_stderr();
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if cfg!(windows) {
        words = wildcards::expand(words, &Arguments::command());
    }
    match run(Arguments::parse_from(words)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<WrongUsage>() { 2 } else { 1 })
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    match arguments.command {
        #[cfg(windows)]
        None => console::without_own(|| open_app(arguments.file)),
        #[cfg(not(windows))]
        None => open_app(arguments.file),
        Some(CliCommand::Presets { name: None }) => print(builtin::names().join("\n")),
        Some(CliCommand::Presets { name: Some(name) }) => print(builtin::text(&name)?.trim_end()),
        Some(CliCommand::Bake(command)) => command.run(),
        Some(CliCommand::Repack(command)) => command.run(),
        Some(CliCommand::Preview(command)) => command.run(),
        Some(CliCommand::Simulate(command)) => command.run(),
        Some(CliCommand::Info { file, json }) => {
            let info = crate::vdb::info(&file)?;
            print(if json { serde_json::to_string_pretty(&info)? } else { info.to_string() }.trim_end())
        }
    }
}

fn open_app(file: Option<PathBuf>) -> Result<()> {
    // Unsaved edits are in the autosave, which the next start offers.
    session::on_interrupt(|| crate::files::exit_cleanly(1))?;
    crate::app::run(file)
}

/// Writes a line of the result. A reader that has gone away, such as `head`, is no failure.
fn print(line: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Says what was written, what the engine will not show, and what to do next.
fn print_export(stem: &str, folder: &Path, exported: &Exported) -> Result<()> {
    tell_backups(&exported.kept);
    let coverage = exported.coverage;
    let summary = format!("{stem}: wrote {} files into {}. {coverage}", exported.files.len(), folder.display());
    let Guidance { next_step, limits } = &exported.guidance;
    let notes: String = limits.iter().map(|limit| format!("Note: {limit}\n")).collect();
    let heading = if exported.settings.is_empty() { "" } else { "Values for a VFX Graph:\n" };
    let values = UnitySetting::table(&exported.settings);
    print(format_args!("{summary}\n{heading}{values}{notes}Next: {next_step}"))
}

fn tell_backups(kept: &[Backup]) {
    for line in Backup::describe(kept) {
        tell(format_args!("warning: {line}"));
    }
}

/// Writes a line for the user. If nobody can read it, the work goes on.
fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
