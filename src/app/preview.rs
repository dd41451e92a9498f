//! The window's side of the worker: it orders what the document needs, and keeps the best picture that has come.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use egui::{ColorImage, TextureHandle, TextureOptions};
use glam::Vec3;

use super::clock::{Clock, Schedule};
use super::command::Command;
use super::worker::*;
use super::{Desk, Freshness};
use crate::cancel::Cancel;
use crate::cell::Window;
use crate::pipeline::Phase;
use crate::stage::Sheets;
use crate::warning::Warning;

pub struct Activity {
    pub text: String,
    pub share: f32,
}

/// How far the latest order has come.
#[derive(Default)]
pub struct Readiness {
    /// The time that the source has reached.
    pub simulated: Option<f32>,
    /// Cells at final quality.
    pub baked: usize,
}

pub struct Volume {
    order: u64,
    pub texture: TextureHandle,
    pub bounds: (Vec3, Vec3),
    pub window: Option<Window>,
}

pub struct Preview {
    worker: Worker,
    adapter: Option<(String, bool)>,
    /// The latest. None makes the next `follow` order afresh.
    order: Option<Order>,
    orders_given: u64,
    /// Pictures from orders before this one are of another effect.
    first_order: u64,
    activity: Option<Activity>,
    pub readiness: Readiness,
    flipbook: Option<Shown>,
    /// One cell that is newer or finer than the flipbook.
    still: Option<Shown>,
    volume: Option<Volume>,
    /// What was last asked for. None once the picture is out of date.
    view: Option<(VolumeOrder, bool)>,
    compare: Option<CompareOrder>,
    /// From the last final bake.
    automatic: Box<Automatic>,
    comparison: Option<([TextureHandle; 2], f32)>,
    export: Option<(Activity, Cancel)>,
    /// By their orders' keys. One that failed has no frames.
    pub thumbnails: HashMap<u64, Vec<TextureHandle>>,
}

impl Preview {
    pub fn new(worker: Worker) -> Self {
        Self {
            worker,
            adapter: None,
            order: None,
            orders_given: 0,
            first_order: 0,
            activity: None,
            readiness: Readiness::default(),
            flipbook: None,
            still: None,
            volume: None,
            view: None,
            compare: None,
            automatic: Box::default(),
            comparison: None,
            export: None,
            thumbnails: HashMap::new(),
        }
    }

    /// Drops the pictures of an effect that has been closed.
    pub fn clear(&mut self) {
        (self.flipbook, self.still, self.volume, self.comparison) = (None, None, None, None);
        (self.order, self.first_order, self.automatic) = (None, self.orders_given + 1, Box::default());
    }

    pub fn retry(&mut self) {
        self.order = None;
    }

    /// Orders a bake if the document has changed in a way that shows in the sheets.
    pub fn follow(&mut self, desk: &mut Desk, clock: &mut Clock, in_gesture: bool) {
        let preset = &desk.document.preset;
        if self.order.as_ref().is_some_and(|order| order.sheets == desk.sheets && same_sheets(&order.preset, preset)) {
            return;
        }
        Schedule::foreseen(preset).filter(|_| desk.sheets.is_none()).inspect(|schedule| clock.follow(schedule));
        self.orders_given += 1;
        let (preset, sheets) = (preset.clone(), desk.sheets.clone());
        let order = Order {
            number: self.orders_given,
            first: self.first_order,
            preset,
            sheets,
            cell: clock.cell(),
            in_gesture,
        };
        self.worker.order(order.clone());
        self.view.iter().for_each(|(view, due)| self.worker.view(view.clone(), *due));
        (self.order, self.readiness) = (Some(order), Readiness::default());
        let text = if desk.sheets.is_some() { "Reading the sheets…" } else { "Starting…" };
        self.activity = Some(Activity { text: text.into(), share: 0.0 });
        desk.notices.withdraw(Command::Retry);
    }

    /// Takes in the worker's reports. Returns the outcome of an export that has ended.
    pub fn listen(&mut self, ctx: &egui::Context, desk: &mut Desk, clock: &mut Clock) -> Option<Result<Written>> {
        let texture = |image: ColorImage| ctx.load_texture("preview", image, TextureOptions::LINEAR);
        let mut written = None;
        while let Ok(report) = self.worker.reports.try_recv() {
            match report {
                Report::Adapter { name, software } => self.adapter = Some((name, software)),
                Report::Progress { task, phase, share } => self.progress(task, phase, share, clock),
                Report::Simulated(order, time) if order == self.orders_given => self.readiness.simulated = Some(time),
                Report::Shown(shown) if shown.order >= self.first_order => self.take(shown, clock),
                Report::Volume(order, VolumePicture { image, bounds, window }) if order >= self.first_order => {
                    self.volume = Some(Volume { order, texture: texture(image), bounds, window });
                }
                Report::Compared(order, images, error) if order >= self.first_order => {
                    self.comparison = Some((images.map(texture), error));
                }
                Report::Thumbnail(key, frames) => {
                    self.thumbnails.insert(key, frames.unwrap_or_default().into_iter().map(texture).collect());
                }
                Report::Written(outcome) => (self.export, written) = (None, Some(outcome)),
                Report::Failed(order, error) if order == self.orders_given => {
                    self.activity = None;
                    desk.notices.error(&error, Some(Command::Retry));
                }
                Report::Simulated(..)
                | Report::Volume(..)
                | Report::Compared(..)
                | Report::Shown(_)
                | Report::Failed(..) => {}
            }
        }
        written
    }

    fn progress(&mut self, task: Task, phase: Phase, share: f32, clock: &Clock) {
        let warming = phase == Phase::Simulating && self.readiness.simulated.is_some_and(|time| time < 0.0);
        let doing = if warming && task != Task::Export { "Warming up".to_owned() } else { phase.to_string() };
        let (slot, text) = match task {
            Task::Export => {
                (self.export.as_mut().map(|export| &mut export.0), format!("Export: {}…", doing.to_lowercase()))
            }
            Task::Final => (self.activity.as_mut(), format!("{doing}…")),
            _ => (self.activity.as_mut(), format!("Draft: {}…", doing.to_lowercase())),
        };
        slot.into_iter().for_each(|slot| *slot = Activity { text: text.clone(), share });
        if task == Task::Final && phase == Phase::Baking {
            let baked = (share * clock.schedule.moments.len() as f32).round() as usize;
            self.readiness = Readiness { simulated: Some(f32::MAX), baked };
        }
    }

    fn take(&mut self, shown: Shown, clock: &mut Clock) {
        if let Grade::Still(cell) = shown.grade {
            // Cells that come one by one play at the pace at which they are baked.
            if clock.playing && shown.order == self.orders_given {
                clock.time = clock.schedule.moments.get(cell).copied().unwrap_or(clock.time);
            }
            if clock.playing || cell == clock.cell() || self.flipbook.is_none() {
                self.still = Some(shown);
            }
            return;
        }
        let is_final = shown.grade == Grade::Final;
        if shown.order == self.orders_given {
            clock.follow(&shown.schedule);
            if is_final {
                self.automatic.clone_from(&shown.automatic);
                (self.activity, self.readiness) = (None, Readiness { simulated: Some(f32::MAX), baked: usize::MAX });
            }
        }
        self.still.take_if(|still| is_final || still.order < shown.order);
        (self.view, self.compare) = (None, None);
        // Freeing a hundred megabytes of sheets takes as long as a frame.
        let replaced = self.flipbook.replace(shown).map(|replaced| replaced.flipbook);
        rayon::spawn(move || drop(replaced));
    }

    /// Whether the playhead should wait, because only one cell is up to date.
    pub fn holds_playback(&self) -> bool {
        let newest = self.flipbook.as_ref().map(|shown| shown.order);
        newest.is_none() || (self.activity.is_some() && self.still.as_ref().map(|still| still.order) > newest)
    }

    /// What the stage should show, and the frame of it.
    pub fn sprite(&self, clock: &Clock) -> Option<(Arc<Sheets>, f32)> {
        let fits = |still: &&Shown| {
            if clock.playing {
                self.holds_playback()
            } else {
                still.grade == Grade::Still(clock.cell()) || self.flipbook.is_none()
            }
        };
        match self.still.as_ref().filter(fits) {
            Some(still) => Some((Arc::clone(&still.sheets), 0.0)),
            None => {
                self.flipbook.as_ref().map(|shown| (Arc::clone(&shown.sheets), shown.schedule.frame_at(clock.time)))
            }
        }
    }

    pub fn flipbook(&self) -> Option<&Shown> {
        self.flipbook.as_ref()
    }

    /// The flipbook, if it is final and of the document as it is now.
    pub fn finished(&self) -> Option<&Shown> {
        self.flipbook().filter(|shown| shown.grade == Grade::Final && shown.order == self.orders_given)
    }

    pub fn freshness(&self) -> Freshness {
        let latest = [&self.flipbook, &self.still].into_iter().flatten().find(|shown| shown.order == self.orders_given);
        let runs = self.volume().is_some_and(|volume| volume.order == self.orders_given && volume.window.is_none());
        latest.map_or(if runs { Freshness::Running } else { Freshness::Stale }, |shown| match shown.grade {
            Grade::Still(_) => Freshness::OneCell,
            Grade::Draft => Freshness::Draft,
            Grade::Final => Freshness::Final,
        })
    }

    pub fn automatic(&self) -> &Automatic {
        &self.automatic
    }

    pub fn warnings(&self) -> &[Warning] {
        self.finished().map_or(&[], |shown| &shown.warnings)
    }

    pub fn summary(&self) -> String {
        let Some(Shown { flipbook, .. }) = self.finished() else { return String::new() };
        let (grid, cell, sheet) = (flipbook.grid, flipbook.cell_size(), flipbook.a.size);
        format!("{} × {} cells of {} × {} px  ·  sheet {} × {}", grid.x, grid.y, cell.x, cell.y, sheet.x, sheet.y)
    }

    pub fn activity(&self) -> Option<&Activity> {
        self.activity.as_ref()
    }

    /// Its name, and whether it is a software one.
    pub fn adapter(&self) -> Option<(&str, bool)> {
        self.adapter.as_ref().map(|(name, software)| (name.as_str(), *software))
    }

    pub fn set_view(&mut self, order: VolumeOrder, due: bool) {
        if self.view.as_ref().is_none_or(|(asked, was_due)| (asked, *was_due) != (&order, due)) {
            self.worker.view(order.clone(), due);
            self.view = Some((order, due));
        }
    }

    pub fn volume(&self) -> Option<&Volume> {
        self.volume.as_ref()
    }

    /// The latest frame of a source that is running, while there is nothing newer to show.
    pub fn live(&self) -> Option<&TextureHandle> {
        let running = self.activity.is_some() && self.freshness() <= Freshness::Running;
        self.volume().filter(|volume| running && volume.window.is_none()).map(|volume| &volume.texture)
    }

    pub fn compare(&mut self, order: CompareOrder) {
        if self.finished().is_some() && self.compare.as_ref() != Some(&order) {
            self.worker.compare(order.clone());
            self.compare = Some(order);
        }
    }

    pub fn comparison(&self) -> Option<(&[TextureHandle; 2], f32)> {
        self.comparison.as_ref().map(|(textures, error)| (textures, *error))
    }

    /// Frees the thumbnails there are, and orders these.
    pub fn order_thumbnails(&mut self, orders: Vec<ThumbnailOrder>) {
        self.thumbnails.clear();
        self.worker.thumbnails(orders);
    }

    pub fn start_export(&mut self, desk: &Desk, target: Target) {
        if self.export.is_none() {
            let (preset, sheets, cancel) = (desk.document.preset.clone(), desk.sheets.clone(), Cancel::default());
            self.worker.export(ExportOrder { preset, sheets, target, cancel: cancel.clone() });
            self.export = Some((Activity { text: "Export: waiting for the bake…".into(), share: 0.0 }, cancel));
        }
    }

    pub fn exporting(&self) -> Option<&Activity> {
        self.export.as_ref().map(|export| &export.0)
    }

    pub fn cancel_export(&mut self) {
        if let Some((activity, cancel)) = &mut self.export {
            cancel.cancel();
            if self.worker.withdraw_export() {
                self.export = None;
            } else {
                activity.text = "Cancelling…".into();
            }
        }
    }
}
