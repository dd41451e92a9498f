//! The window's side of the worker: it requests what the document needs, and keeps the best picture that has come.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use egui::{ColorImage, TextureHandle, TextureOptions};
use glam::Vec3;

use super::clock::{CellTimes, Clock};
use super::command::Command;
use super::fields::Automatic;
use super::opened::OpenedSheets;
use super::worker::{
    BakePass, BakeReply, BakeRequest, CompareRequest, ExportRequest, ExportResult, ExportTarget, PreviewFlipbook,
    Reply, Request, Revision, ThumbnailRequest, VolumePicture, VolumeRequest, WedgeTile, Worker,
};
use super::{EditorState, Freshness};
use crate::cell::Window;
use crate::flipbook::Storage;
use crate::pipeline::{BakeInputs, Phase, Progress};
use crate::preset::Preset;
use crate::stage::{self, GpuSheets};
use crate::warning::Warning;

/// A progress bar and its label.
pub struct Activity {
    pub text: String,
    pub share: f32,
}

/// How far the latest revision has come.
#[derive(Default)]
pub struct Readiness {
    /// The time that the source has reached.
    pub simulated: Option<f32>,
    /// Cells at final quality.
    pub baked: usize,
}

pub struct VolumeTexture {
    revision: Revision,
    pub texture: TextureHandle,
    pub bounds: (Vec3, Vec3),
    pub window: Option<Window>,
}

/// All that the stage's textures depend on: what goes into the pipeline, and how the engine holds what comes out.
#[derive(PartialEq)]
pub(super) struct PreviewKey {
    inputs: BakeInputs,
    storage: Storage,
    sheets: Option<OpenedSheets>,
}

impl PreviewKey {
    pub fn new(preset: &Preset, sheets: Option<&OpenedSheets>) -> Self {
        Self { inputs: BakeInputs::of(preset), storage: stage::storage(preset), sheets: sheets.cloned() }
    }
}

pub struct PreviewState {
    worker: Worker,
    adapter: Option<(String, bool)>,
    /// Of the latest bake request. None makes the next `follow` request one afresh.
    requested: Option<PreviewKey>,
    revision: Revision,
    /// Pictures of revisions before this one are of another effect.
    first_revision: Revision,
    activity: Option<Activity>,
    pub readiness: Readiness,
    flipbook: Option<PreviewFlipbook>,
    /// One cell that is newer or finer than the flipbook.
    still: Option<PreviewFlipbook>,
    volume: Option<VolumeTexture>,
    /// What was last requested, and whether a picture was wanted. None once that picture is out of date.
    volume_request: Option<(VolumeRequest, bool)>,
    compare_request: Option<CompareRequest>,
    /// From the last final pass.
    automatic: Box<Automatic>,
    comparison: Option<([TextureHandle; 2], f32)>,
    export: Option<Activity>,
    /// By their requests' keys. A wedge stands here only if it failed as a whole.
    pub thumbnails: HashMap<u64, Result<TextureHandle>>,
    /// By their request's key and their index.
    pub wedge_tiles: HashMap<(u64, usize), Result<WedgeTile<TextureHandle>>>,
}

impl PreviewState {
    pub fn new(worker: Worker) -> Self {
        Self {
            worker,
            adapter: None,
            requested: None,
            revision: 0,
            first_revision: 0,
            activity: None,
            readiness: Readiness::default(),
            flipbook: None,
            still: None,
            volume: None,
            volume_request: None,
            compare_request: None,
            automatic: Box::default(),
            comparison: None,
            export: None,
            thumbnails: HashMap::new(),
            wedge_tiles: HashMap::new(),
        }
    }

    /// Drops the pictures of an effect that has been closed.
    pub fn clear(&mut self) {
        (self.flipbook, self.still, self.volume, self.comparison) = (None, None, None, None);
        (self.requested, self.first_revision, self.automatic) = (None, self.revision + 1, Box::default());
    }

    pub fn retry(&mut self) {
        self.requested = None;
    }

    /// Bakes again if a mesh, VDB files or the opened sheets have changed on disk.
    pub fn check_files(&self) {
        self.worker.submit(Request::CheckFiles);
    }

    /// Requests a bake if the document has changed in a way that shows in the sheets.
    pub fn follow(&mut self, editor: &mut EditorState, clock: &mut Clock, in_gesture: bool) {
        let (preset, sheets) = (&editor.document.preset, editor.sheets.as_ref());
        let key = PreviewKey::new(preset, sheets);
        if self.requested.as_ref() == Some(&key) {
            return;
        }
        if sheets.is_none()
            && let Some(cell_times) = CellTimes::planned(preset)
        {
            clock.follow(&cell_times);
        }
        self.revision += 1;
        self.worker.submit(Request::Bake(Arc::new(BakeRequest {
            revision: self.revision,
            first_revision: self.first_revision,
            preset: preset.clone(),
            sheets: sheets.cloned(),
            cell: clock.sheet_cell(),
            in_gesture,
        })));
        if let Some((request, wanted)) = self.volume_request.clone() {
            self.worker.submit(Request::Volume { request, wanted });
        }
        (self.requested, self.readiness) = (Some(key), Readiness::default());
        let text = if sheets.is_some() { "Reading the sheets…" } else { "Starting…" };
        self.activity = Some(Activity { text: text.into(), share: 0.0 });
        editor.notices.withdraw(Command::Retry);
    }

    /// Takes in the worker's replies. Returns the outcome of an export that has ended.
    pub fn receive(
        &mut self,
        ctx: &egui::Context,
        editor: &mut EditorState,
        clock: &mut Clock,
    ) -> Option<Result<ExportResult>> {
        let mut export_outcome = None;
        for reply in self.worker.poll() {
            match reply {
                Reply::Adapter { name, software } => self.adapter = Some((name, software)),
                Reply::Bake(revision, _) if revision < self.first_revision => {}
                Reply::Bake(revision, reply) => self.receive_bake(ctx, editor, clock, revision, reply),
                Reply::Thumbnail(key, picture) => {
                    let picture = picture.inspect_err(|error| log::warn!("a thumbnail failed: {error:#}"));
                    self.thumbnails.insert(key, picture.map(|image| texture(ctx, image)));
                }
                Reply::WedgeTile(key, index, tile) => {
                    let tile = tile.map(|WedgeTile { frames, clips, exposure }| {
                        let frames = frames.into_iter().map(|image| texture(ctx, image)).collect();
                        WedgeTile { frames, clips, exposure }
                    });
                    self.wedge_tiles.insert((key, index), tile);
                }
                Reply::ExportProgress(Progress { phase, share }) => {
                    if let Some(activity) = &mut self.export {
                        *activity =
                            Activity { text: format!("Export: {}…", phase.to_string().to_lowercase()), share };
                    }
                }
                Reply::ExportEnded(outcome) => (self.export, export_outcome) = (None, Some(outcome)),
            }
        }
        export_outcome
    }

    fn receive_bake(
        &mut self,
        ctx: &egui::Context,
        editor: &mut EditorState,
        clock: &mut Clock,
        revision: Revision,
        reply: BakeReply,
    ) {
        match reply {
            BakeReply::Flipbook(still) if still.pass == BakePass::Still => self.receive_still(still, clock),
            BakeReply::Flipbook(flipbook) => self.receive_flipbook(flipbook, clock),
            BakeReply::Volume(VolumePicture { image, bounds, window }) => {
                self.volume = Some(VolumeTexture { revision, texture: texture(ctx, image), bounds, window });
            }
            BakeReply::Comparison(images, error) => {
                self.comparison = Some((images.map(|image| texture(ctx, image)), error));
            }
            // A picture of an earlier revision is better than none, but its news is out of date.
            _ if revision != self.revision => {}
            BakeReply::Progress(pass, progress) => self.receive_progress(pass, progress, clock),
            BakeReply::SourceTime(time) => self.readiness.simulated = Some(time),
            BakeReply::FilesChanged => self.retry(),
            BakeReply::Failed(error) => {
                self.activity = None;
                editor.notices.error(&error, Some(Command::Retry));
            }
        }
    }

    fn receive_progress(&mut self, pass: BakePass, Progress { phase, share }: Progress, clock: &Clock) {
        let is_warming_up = phase == Phase::Simulating && self.readiness.simulated.is_some_and(|time| time < 0.0);
        let doing = if is_warming_up { "Warming up".to_owned() } else { phase.to_string() };
        let text =
            if pass == BakePass::Final { format!("{doing}…") } else { format!("Draft: {}…", doing.to_lowercase()) };
        self.activity = Some(Activity { text, share });
        if pass == BakePass::Final && phase == Phase::Baking {
            let baked = (share * clock.cell_times.moments.len() as f32).round() as usize;
            self.readiness = Readiness { simulated: Some(f32::MAX), baked };
        }
    }

    fn receive_still(&mut self, still: PreviewFlipbook, clock: &mut Clock) {
        // Cells that come one by one play at the pace at which they are baked.
        if clock.playing && still.revision == self.revision {
            let times = &clock.cell_times;
            let frame = still.first_cell - times.clips[times.clip_of(still.first_cell)];
            clock.time = times.moments.get(frame).copied().unwrap_or(clock.time);
        }
        if clock.playing || still.first_cell == clock.sheet_cell() || self.flipbook.is_none() {
            self.still = Some(still);
        }
    }

    fn receive_flipbook(&mut self, shown: PreviewFlipbook, clock: &mut Clock) {
        let is_final = shown.pass == BakePass::Final;
        if shown.revision == self.revision {
            clock.follow(&shown.cell_times);
            if is_final {
                self.automatic.clone_from(&shown.automatic);
                (self.activity, self.readiness) = (None, Readiness { simulated: Some(f32::MAX), baked: usize::MAX });
            }
        }
        self.still.take_if(|still| is_final || still.revision < shown.revision);
        (self.volume_request, self.compare_request) = (None, None);
        // Freeing a hundred megabytes of sheets takes as long as a frame.
        let replaced = self.flipbook.replace(shown).map(|replaced| replaced.flipbook);
        rayon::spawn(move || drop(replaced));
    }

    /// Whether the playhead should wait, because only one cell is up to date.
    pub fn holds_playback(&self) -> bool {
        let Some(flipbook) = &self.flipbook else { return true };
        self.activity.is_some() && self.still.as_ref().is_some_and(|still| still.revision > flipbook.revision)
    }

    /// What the stage should show, and the frame of it.
    pub fn sprite(&self, clock: &Clock) -> Option<(Arc<GpuSheets>, f32)> {
        if let Some(still) = &self.still {
            let is_under_playhead = still.first_cell == clock.sheet_cell() || self.flipbook.is_none();
            let shows_still = if clock.playing { self.holds_playback() } else { is_under_playhead };
            if shows_still {
                return Some((Arc::clone(&still.sheets), 0.0));
            }
        }
        let shown = self.flipbook.as_ref()?;
        let first = shown.cell_times.clips.get(clock.clip).map_or(0.0, |&first| first as f32);
        Some((Arc::clone(&shown.sheets), first + shown.cell_times.frame_at(clock.time)))
    }

    pub fn flipbook(&self) -> Option<&PreviewFlipbook> {
        self.flipbook.as_ref()
    }

    /// The flipbook, if it is final and of the document as it is now.
    pub fn finished(&self) -> Option<&PreviewFlipbook> {
        self.flipbook().filter(|shown| shown.pass == BakePass::Final && shown.revision == self.revision)
    }

    pub fn freshness(&self) -> Freshness {
        let latest = self.flipbook.iter().chain(&self.still).find(|shown| shown.revision == self.revision);
        let source_runs =
            self.volume().is_some_and(|volume| volume.revision == self.revision && volume.window.is_none());
        match latest.map(|shown| shown.pass) {
            Some(BakePass::Final) => Freshness::Final,
            Some(BakePass::Draft) => Freshness::Draft,
            Some(BakePass::Still) => Freshness::OneCell,
            None if source_runs => Freshness::Running,
            None => Freshness::Stale,
        }
    }

    pub fn automatic(&self) -> &Automatic {
        &self.automatic
    }

    pub fn warnings(&self) -> &[Warning] {
        self.finished().map_or(&[], |shown| &shown.warnings)
    }

    pub fn summary(&self) -> String {
        let Some(PreviewFlipbook { flipbook, .. }) = self.finished() else { return String::new() };
        let (grid, cell, sheet) = (flipbook.grid, flipbook.cell_size(), flipbook.size());
        format!("{} × {} cells of {} × {} px  ·  sheet {} × {}", grid.x, grid.y, cell.x, cell.y, sheet.x, sheet.y)
    }

    pub fn activity(&self) -> Option<&Activity> {
        self.activity.as_ref()
    }

    /// Its name, and whether it is a software one.
    pub fn adapter(&self) -> Option<(&str, bool)> {
        self.adapter.as_ref().map(|(name, software)| (name.as_str(), *software))
    }

    /// Unless a picture is `wanted` now, the camera only serves for the frames of a running source.
    pub fn request_volume(&mut self, request: VolumeRequest, wanted: bool) {
        let asked = Some((request.clone(), wanted));
        if self.volume_request != asked {
            self.volume_request = asked;
            self.worker.submit(Request::Volume { request, wanted });
        }
    }

    pub fn volume(&self) -> Option<&VolumeTexture> {
        self.volume.as_ref()
    }

    /// The latest frame of a source that is running, while there is nothing newer to show.
    pub fn live(&self) -> Option<&TextureHandle> {
        let running = self.activity.is_some() && self.freshness() <= Freshness::Running;
        self.volume().filter(|volume| running && volume.window.is_none()).map(|volume| &volume.texture)
    }

    pub fn request_comparison(&mut self, request: CompareRequest) {
        if self.finished().is_some() && self.compare_request.as_ref() != Some(&request) {
            self.compare_request = Some(request.clone());
            self.worker.submit(Request::Compare(request));
        }
    }

    pub fn comparison(&self) -> Option<(&[TextureHandle; 2], f32)> {
        self.comparison.as_ref().map(|(textures, error)| (textures, *error))
    }

    /// Frees the thumbnails there are, and requests these.
    pub fn request_thumbnails(&mut self, requests: Vec<ThumbnailRequest>) {
        self.thumbnails.clear();
        self.wedge_tiles.clear();
        self.worker.submit(Request::Thumbnails(requests));
    }

    pub fn start_export(&mut self, editor: &EditorState, target: ExportTarget) {
        if self.export.is_none() {
            let request =
                ExportRequest { preset: editor.document.preset.clone(), sheets: editor.sheets.clone(), target };
            self.worker.submit(Request::Export(Box::new(request)));
            self.export = Some(Activity { text: "Export: waiting for the bake…".into(), share: 0.0 });
        }
    }

    pub fn exporting(&self) -> Option<&Activity> {
        self.export.as_ref()
    }

    pub fn cancel_export(&mut self) {
        if self.worker.cancel_export() {
            self.export = None;
        } else if let Some(activity) = &mut self.export {
            activity.text = "Cancelling…".into();
        }
    }
}

fn texture(ctx: &egui::Context, image: ColorImage) -> TextureHandle {
    ctx.load_texture("preview", image, TextureOptions::LINEAR)
}
