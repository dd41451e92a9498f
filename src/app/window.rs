//! Opens the native window, and opens it again if its graphics device is lost.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};

use super::{App, Startup, theme};
use crate::gpu::{self, Gpu, GpuError};

const NAME: &str = "sixway";
/// Overrides the folder for settings, autosaves and the user's presets.
const HOME_VARIABLE: &str = "SIXWAY_HOME";
/// A device that is lost more often than this will not get better.
const REOPENINGS: usize = 3;

/// Runs the app until its window is closed. `file` is a preset, VDB files, sheets or a built-in name.
pub fn run(mut file: Option<PathBuf>) -> Result<()> {
    let home = std::env::var_os(HOME_VARIABLE).map(PathBuf::from).or_else(|| eframe::storage_dir(NAME));
    let home = home.with_context(|| format!("there is no folder for settings. Set {HOME_VARIABLE} to one"))?;
    let home = crate::files::real_path(&home)?;
    let mut losses = Vec::new();
    loop {
        let (device, options) = (Cell::new(None), options(home.join("window.ron"))?);
        let create = Box::new(|creation: &eframe::CreationContext| {
            let startup = Startup { home: home.clone(), file: file.take(), open_gpu: Box::new(Gpu::open) };
            let mut app = App::new(creation, startup)?;
            losses.last().cloned().inspect(|loss: &GpuError| app.desk.notices.error(&loss.clone().into(), None));
            device.set(Some(app.gpu.clone()));
            Ok(Box::new(app) as Box<dyn eframe::App>)
        });
        // egui's painter panics on a lost device.
        let ended = catch_unwind(AssertUnwindSafe(|| eframe::run_native(NAME, options, create)));
        match (device.take().and_then(|gpu| gpu.check().err()), ended) {
            (Some(loss), _) if losses.len() < REOPENINGS => losses.push(loss),
            (Some(loss), _) => return Err(anyhow!(loss).context("the window was closed, and your edits were kept")),
            (None, Ok(ended)) => return ended.map_err(explain),
            (None, Err(panic)) => resume_unwind(panic),
        }
    }
}

/// The window's device is made as the worker's is.
pub fn wgpu_setup() -> WgpuSetup {
    let mut setup = WgpuSetupCreateNew::without_display_handle();
    setup.instance_descriptor.backends &= wgpu::Backends::PRIMARY;
    setup.device_descriptor = Arc::new(gpu::device_descriptor);
    WgpuSetup::CreateNew(setup)
}

fn options(layout_file: PathBuf) -> Result<eframe::NativeOptions> {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id(NAME)
        .with_icon(eframe::icon_data::from_png_bytes(theme::APP_ICON)?)
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([1000.0, 600.0])
        .with_drag_and_drop(true);
    let mut options = eframe::NativeOptions { viewport, persistence_path: Some(layout_file), ..Default::default() };
    options.wgpu_options.wgpu_setup = wgpu_setup();
    Ok(options)
}

fn explain(error: eframe::Error) -> anyhow::Error {
    match error {
        eframe::Error::Wgpu(cause) => GpuError::NoAdapter(cause.to_string()).into(),
        eframe::Error::AppCreation(cause) => anyhow!(cause),
        other => {
            anyhow!("cannot open a window ({other}). Without a display, use the command line: see `sixway --help`")
        }
    }
}
