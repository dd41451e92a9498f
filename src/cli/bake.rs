//! `bake` and `simulate`: the commands that fill a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;

use super::options::{BakeOptions, OutputOptions, SourceOptions};
use super::session::Session;
use super::{WrongUsage, print, print_export, tell, tell_backups};
use crate::export::{self, Destination};
use crate::pipeline::{Input, Pipeline, input, preflight};
use crate::preset::Preset;

#[derive(Args)]
pub struct Bake {
    /// Built-in names, .ron presets, .vdb files or folders of .vdb files
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    target: OutputOptions,
    /// Print a report of each bake as a line of JSON
    #[arg(long)]
    json: bool,
    /// Print the time spent in each GPU kernel. It slows the bake
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    options: BakeOptions,
}

#[derive(Args)]
pub struct Simulate {
    /// A built-in name or a .ron preset
    input: PathBuf,
    #[command(flatten)]
    target: OutputOptions,
    /// Files to write, evenly over the duration. By default, one for each cell
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=9999))]
    frames: Option<u32>,
    #[command(flatten)]
    options: SourceOptions,
}

struct BakeJob {
    stem: String,
    preset: Preset,
    destination: Destination,
}

impl Bake {
    pub fn run(&self) -> Result<()> {
        // Every input is opened first, so that a mistake shows before minutes of work.
        let mut jobs = Vec::new();
        for given in &self.inputs {
            match self.jobs_for(given) {
                Ok(found) => jobs.extend(found.into_iter().map(Ok)),
                Err(error) if error.is::<WrongUsage>() => return Err(error),
                Err(error) => jobs.push(Err(error)),
            }
        }
        let mut stems = HashSet::new();
        if let Some(twice) = jobs.iter().flatten().find(|job| !stems.insert(job.stem.to_lowercase())) {
            let clash =
                anyhow!("two inputs would both be written as `{}`. Bake them into different folders", twice.stem);
            return Err(WrongUsage(clash).into());
        }

        let (count, mut failures) = (jobs.len(), 0);
        let mut session = jobs.iter().any(Result::is_ok).then(Session::open).transpose()?;
        for job in jobs {
            let outcome = job.and_then(|job| self.bake(session.as_mut().context("the device is not open")?, &job));
            match outcome {
                Err(error) if count == 1 || error.is::<crate::cancel::Cancelled>() => return Err(error),
                Err(error) => {
                    tell(format_args!("error: {error:#}"));
                    failures += 1;
                }
                Ok(()) => {}
            }
        }
        ensure!(failures == 0, "{failures} of {count} bakes failed");
        Ok(())
    }

    fn jobs_for(&self, given: &Path) -> Result<Vec<BakeJob>> {
        let Input { name, preset, .. } = input(given)?;
        let stem = match &self.target.name {
            Some(stem) if self.inputs.len() > 1 => format!("{stem}_{name}"),
            Some(stem) => stem.clone(),
            None => name,
        };
        let job = |(stem, preset): (String, Preset)| {
            let destination = Destination::new(&self.target.output, &stem)?.protecting(&self.inputs);
            preflight::check_grid(&preset)?;
            export::preflight(&preset, &destination)?;
            Ok(BakeJob { stem, preset, destination })
        };
        self.options.variants(&stem, preset)?.into_iter().map(job).collect()
    }

    fn bake(&self, session: &mut Session, BakeJob { stem, preset, destination }: &BakeJob) -> Result<()> {
        session.recover()?;
        if self.profile {
            session.pipeline.gpu().start_profile();
        }
        let mut baked = session.bake(stem, preset).with_context(|| format!("cannot bake {stem}"))?;
        let exported = session.watch(stem, |pipeline, watcher| baked.export(pipeline.gpu(), destination, watcher))?;
        for warning in &baked.report.warnings {
            tell(format_args!("warning: {stem}: {warning}"));
        }
        for (kernel, time) in session.pipeline.gpu().take_profile() {
            tell(format_args!("{kernel:45} {:7} runs {:10.2} ms", time.runs, 1000.0 * time.seconds));
        }
        if self.json {
            tell_backups(&exported.kept);
            for limit in &exported.guidance.limits {
                tell(format_args!("note: {stem}: {limit}"));
            }
            return print(serde_json::to_string(&baked.report)?);
        }
        print_export(stem, &self.target.output, &exported)
    }
}

impl Simulate {
    pub fn run(&self) -> Result<()> {
        let Input { name, preset, .. } = input(&self.input)?;
        let variants = self.options.variants(self.target.name.as_ref().unwrap_or(&name), preset)?;
        for (stem, preset) in &variants {
            Pipeline::check_simulate_to(preset, &Destination::new(&self.target.output, stem)?, self.frames)?;
        }
        let mut session = Session::open()?;
        for (stem, preset) in &variants {
            let written = session.watch(stem, |pipeline, watcher| {
                pipeline.simulate_to(preset, &self.target.output, stem, self.frames, watcher)
            })?;
            tell_backups(&written.kept);
            print(format_args!(
                "{stem}: wrote {} VDB files into {}",
                written.files.len(),
                self.target.output.display()
            ))?;
        }
        Ok(())
    }
}
