//! One command's device, pipeline, progress bar and Ctrl-C.

use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::tell;
use crate::cancel::Cancel;
use crate::files::exit_cleanly;
use crate::gpu::Gpu;
use crate::pipeline::{Baked, Pipeline, Progress, Watcher};
use crate::preset::Preset;

const BAR_STEPS: f32 = 1000.0;

pub struct Session {
    pub pipeline: Pipeline,
    pub cancel: Cancel,
    /// Seconds of start-up that no report has counted yet.
    startup: f64,
}

/// The first Ctrl-C or SIGTERM stops the work; a second does not wait for that.
pub fn cancel_on_interrupt() -> Result<Cancel> {
    let cancel = Cancel::default();
    let to_cancel = cancel.clone();
    on_interrupt(move || match to_cancel.check() {
        Ok(()) => to_cancel.cancel(),
        Err(_) => exit_cleanly(1),
    })?;
    Ok(cancel)
}

/// Calls `handler` on Ctrl-C, SIGTERM and a hang-up, unless hang-ups are being ignored, as they are under `nohup`.
pub fn on_interrupt(handler: impl FnMut() + Send + 'static) -> Result<()> {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code.
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    #[cfg(unix)]
    let were_ignored = ignore_hang_ups() == libc::SIG_IGN;
    ctrlc::set_handler(handler)?;
    #[cfg(unix)]
    if were_ignored {
        ignore_hang_ups();
    }
    Ok(())
}

impl Session {
    pub fn open() -> Result<Self> {
        let (start, cancel) = (Instant::now(), cancel_on_interrupt()?);
        Ok(Self { pipeline: Pipeline::new(Gpu::open()?), cancel, startup: start.elapsed().as_secs_f64() })
    }

    /// Opens the device again if an earlier job broke it, so that one failure does not stop the rest.
    pub fn recover(&mut self) -> Result<()> {
        if self.pipeline.gpu().check().is_err() {
            self.pipeline = Pipeline::new(Gpu::open()?);
        }
        Ok(())
    }

    /// Runs `work` under a progress bar.
    pub fn watch<T>(&mut self, name: &str, work: impl FnOnce(&mut Pipeline, &mut Watcher) -> Result<T>) -> Result<T> {
        let style = ProgressStyle::with_template("{prefix}: {msg:10} {wide_bar} {percent:>3}% {elapsed}")?;
        let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style).with_prefix(name.to_owned());
        let mut report = |Progress { phase, share }| {
            bar.set_message(phase.to_string());
            bar.set_position((share * BAR_STEPS) as u64);
        };
        let result = work(&mut self.pipeline, &mut Watcher { cancel: &self.cancel, report: &mut report });
        bar.finish_and_clear();
        result
    }

    /// Compiles the kernels that a preset needs.
    pub fn prepare(&mut self, preset: &Preset) {
        let start = Instant::now();
        // A software adapter has no idle cores on which to compile kernels that may go unused.
        if !self.pipeline.gpu().is_software() {
            self.pipeline.prepare(preset);
        }
        self.startup += start.elapsed().as_secs_f64();
    }

    pub fn bake(&mut self, name: &str, preset: &Preset) -> Result<Baked> {
        let gpu = self.pipeline.gpu().clone();
        self.prepare(preset);
        let mut baked = self.watch(name, |pipeline, watcher| pipeline.run(preset, watcher))?;
        baked.report.seconds.startup = std::mem::take(&mut self.startup);
        if gpu.is_software()
            && (preset.resolution.is_none() || preset.flipbook.cell.or(preset.flipbook.sheet).is_none())
        {
            let (resolution, cell) = (baked.resolved.resolution.unwrap_or_default(), baked.flipbook.cell_size());
            tell(format_args!(
                "{name}: there is no GPU, so {} ran at resolution {resolution} with cells of {}x{} px, a size that takes up to \
                 about a minute. --resolution and --cell choose another",
                gpu.name(),
                cell.x,
                cell.y
            ));
        }
        Ok(baked)
    }
}
