//! The worker's loop, and what each task does on the worker's device.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};

use super::channel::WorkerChannel;
use super::context::BakeContext;
use super::live::LivePass;
use super::preview_flipbook::automatic;
use super::scheduler::{Task, TaskEnd};
use super::volume_preview::VolumePreview;
use super::{
    BakePass, BakeReply, BakeRequest, CompareRequest, ExportRequest, ExportResult, ExportTarget, OpenGpu,
    PreviewFlipbook, Reply, ThumbnailRequest, ThumbnailSubject, VolumeRequest, thumbnail, wedge,
};
use crate::app::opened::OpenedSheets;
use crate::cancel::{Cancel, Cancelled};
use crate::export;
use crate::gpu::Gpu;
use crate::pipeline::{BakeRun, Cached, FileStamps, Phase, Pipeline, Progress, Watcher, draft};
use crate::preset::Preset;
use crate::stage::Renderer;

/// Runs tasks until the window closes.
pub fn serve(channel: &WorkerChannel, window_gpu: &Gpu, open_gpu: &OpenGpu) {
    let mut resources: Option<GpuResources> = None;
    while let Some((task, cancel)) = channel.next_task() {
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            let resources = match &mut resources {
                Some(resources) => resources,
                none => none.insert(GpuResources::new(open_gpu()?, channel)),
            };
            resources.run(&task, channel, window_gpu, &cancel)
        }));
        // A fault spoils the device, and a panic may have left any cache half-changed.
        let fault = resources.as_ref().and_then(|resources| resources.gpu.check().err());
        if attempt.is_err() || fault.is_some() {
            resources = None;
        }
        let outcome: Result<TaskEnd> = match (fault, attempt) {
            (Some(fault), _) => Err(fault.into()),
            (None, Err(_)) => Err(anyhow!("the bake stopped on an internal error. Your edits are kept")),
            (None, Ok(outcome)) => outcome,
        };
        let (end, reply) = match outcome {
            Ok(end) => (end, None),
            Err(error) => end_in_error(&task, error),
        };
        channel.update(|scheduler| scheduler.finish(end));
        if let Some(reply) = reply {
            channel.reply(reply);
        }
    }
}

fn end_in_error(task: &Task, error: anyhow::Error) -> (TaskEnd, Option<Reply>) {
    let end = if error.is::<Cancelled>() { TaskEnd::Cancelled } else { TaskEnd::Failed };
    let reply = match task {
        Task::Export(_) => Some(Reply::ExportEnded(Err(error))),
        _ if end == TaskEnd::Cancelled => None,
        Task::Thumbnail(request) => Some(Reply::Thumbnail(request.key, Err(error))),
        Task::Bake(request, _) | Task::CheckFiles(request) | Task::Volume(request, _) | Task::Compare(request, _) => {
            Some(Reply::Bake(request.revision, BakeReply::Failed(error)))
        }
    };
    (end, reply)
}

/// All that lives on the worker's device, and goes when that fails.
struct GpuResources {
    gpu: Gpu,
    /// Two cached pipelines, so that a draft never evicts the final frames.
    draft_pipeline: Pipeline,
    final_pipeline: Pipeline,
    volume_preview: VolumePreview,
    thumbnail_renderer: Option<Renderer>,
    /// What the last final pass showed, and the files that it was made from.
    finished: Option<(PreviewFlipbook, FileStamps)>,
}

impl GpuResources {
    fn new(gpu: Gpu, channel: &WorkerChannel) -> Self {
        log::info!("the worker's adapter: {:?}", gpu.device.adapter_info());
        channel.reply(Reply::Adapter { name: gpu.name().to_owned(), software: gpu.is_software() });
        let pipeline = || {
            let mut pipeline = Pipeline::new(gpu.clone());
            pipeline.show_warm_up = true;
            pipeline
        };
        Self {
            draft_pipeline: pipeline(),
            final_pipeline: pipeline(),
            volume_preview: VolumePreview::new(&gpu),
            thumbnail_renderer: None,
            finished: None,
            gpu,
        }
    }

    fn run(&mut self, task: &Task, channel: &WorkerChannel, window_gpu: &Gpu, cancel: &Cancel) -> Result<TaskEnd> {
        let context = |request| BakeContext { request, channel, window_gpu, cancel };
        match task {
            Task::Bake(request, pass) => return self.bake(context(request), *pass),
            Task::Export(request) => channel.reply(Reply::ExportEnded(Ok(self.export(request, channel, cancel)?))),
            Task::Thumbnail(request) => {
                let renderer = match &mut self.thumbnail_renderer {
                    Some(renderer) => renderer,
                    none => none.insert(Renderer::new(&self.gpu)?),
                };
                let ThumbnailRequest { key, preset, subject } = request.as_ref();
                match subject {
                    ThumbnailSubject::Still(file) => {
                        let picture = thumbnail::make(&self.gpu, renderer, preset, file, cancel)?;
                        channel.reply(Reply::Thumbnail(*key, Ok(picture)));
                    }
                    ThumbnailSubject::Wedge(axes) => {
                        let send = |index, tile| channel.reply(Reply::WedgeTile(*key, index, tile));
                        wedge::make(&self.gpu, renderer, preset, axes, cancel, &send)?;
                    }
                }
            }
            Task::CheckFiles(request) => self.check_files(context(request)),
            Task::Volume(request, view) => self.volume(context(request), view)?,
            Task::Compare(request, compare) => self.compare(context(request), compare)?,
        }
        Ok(TaskEnd::Done)
    }

    fn bake(&mut self, context: BakeContext, pass: BakePass) -> Result<TaskEnd> {
        let BakeRequest { preset, sheets, cell, first_revision, revision, .. } = context.request;
        self.volume_preview.switch_to_effect(*first_revision);
        (self.draft_pipeline.first_cell, self.final_pipeline.first_cell) = (*cell, *cell);
        let started = Instant::now();
        match (sheets, pass) {
            (Some(sheets), _) => self.load_sheets(context, sheets)?,
            (None, BakePass::Final) => self.final_pass(context)?,
            // The final pass has only to pack them.
            (None, _) if self.final_pipeline.cached(preset) == Cached::Cells => return Ok(TaskEnd::Skipped),
            (None, BakePass::Still) => {
                let Some(mut run) = self.finest_cached_run(preset)? else { return Ok(TaskEnd::Skipped) };
                context.show_still(*cell, run.still(*cell, context.cancel)?)?;
            }
            (None, BakePass::Draft) => {
                let Some(draft) = draft::if_worthwhile(&self.gpu, preset) else { return Ok(TaskEnd::Skipped) };
                let live = LivePass { context, pass, volume_preview: &mut self.volume_preview, draft: None };
                let baked = live.run(&mut self.draft_pipeline, &draft)?;
                context.reply(BakeReply::Flipbook(context.upload(pass, baked.flipbook)?));
            }
        }
        log::debug!("revision {revision}: the {pass:?} pass took {:.0?}", started.elapsed());
        Ok(TaskEnd::Done)
    }

    fn final_pass(&mut self, context: BakeContext) -> Result<()> {
        self.finished = None;
        let preset = &context.request.preset;
        let draft_preset = draft::if_worthwhile(&self.gpu, preset);
        let draft = draft_preset.as_ref().map(|draft| (&mut self.draft_pipeline, draft));
        let live = LivePass { context, pass: BakePass::Final, volume_preview: &mut self.volume_preview, draft };
        let baked = live.run(&mut self.final_pipeline, preset)?;
        let automatic = automatic(&baked);
        let uploaded = context.upload(BakePass::Final, baked.flipbook)?;
        self.show_final(context, PreviewFlipbook { warnings: baked.warnings, automatic, ..uploaded }, baked.files);
        Ok(())
    }

    fn load_sheets(&mut self, context: BakeContext, sheets: &OpenedSheets) -> Result<()> {
        self.finished = None;
        let (flipbook, automatic) = sheets.load(&context.request.preset, &self.gpu, context.cancel)?;
        let files = FileStamps::of(flipbook.sources.clone());
        let uploaded = context.upload(BakePass::Final, Arc::new(flipbook))?;
        self.show_final(context, PreviewFlipbook { automatic, ..uploaded }, files);
        Ok(())
    }

    fn show_final(&mut self, context: BakeContext, flipbook: PreviewFlipbook, files: FileStamps) {
        self.finished = Some((flipbook.clone(), files));
        context.reply(BakeReply::Flipbook(flipbook));
    }

    /// A run on the final frames, or failing that on the draft's. None if neither are cached.
    fn finest_cached_run(&mut self, preset: &Preset) -> Result<Option<BakeRun<'_>>> {
        if let Some(run) = self.final_pipeline.start_if_cached(preset)? {
            return Ok(Some(run));
        }
        match draft::if_worthwhile(&self.gpu, preset) {
            Some(draft) => self.draft_pipeline.start_if_cached(&draft),
            None => Ok(None),
        }
    }

    fn check_files(&mut self, context: BakeContext) {
        let BakeRequest { preset, sheets, .. } = context.request;
        let Some((finished, baked_from)) = &self.finished else { return };
        let files = match sheets {
            Some(_) => FileStamps::of(finished.flipbook.sources.clone()),
            None => FileStamps::of_source(&preset.source),
        };
        if files != *baked_from {
            // So that the passes before the final one show nothing of the old files either.
            self.draft_pipeline.drop_if_changed(preset);
            self.final_pipeline.drop_if_changed(preset);
            context.reply(BakeReply::FilesChanged);
        }
    }

    fn volume(&mut self, context: BakeContext, view: &VolumeRequest) -> Result<()> {
        if context.request.sheets.is_some() {
            return Ok(());
        }
        if let Some(mut run) = self.finest_cached_run(&context.request.preset)? {
            let cell = run.cell(view.cell, context.cancel)?;
            self.volume_preview.set_cell(cell);
        }
        context.show_volume(&mut self.volume_preview, view)
    }

    fn compare(&mut self, context: BakeContext, compare: &CompareRequest) -> Result<()> {
        let BakeRequest { preset, sheets: None, revision, .. } = context.request else { return Ok(()) };
        if let Some((finished, _)) = self.finished.as_ref().filter(|(finished, _)| finished.revision == *revision)
            && let Some(mut run) = self.final_pipeline.start_if_cached(preset)?
        {
            let cell = run.cell(compare.cell, context.cancel)?;
            let (images, error) = self.volume_preview.compare(finished, &cell, compare, context.cancel)?;
            context.reply(BakeReply::Comparison(images, error));
        }
        Ok(())
    }

    fn export(&mut self, request: &ExportRequest, channel: &WorkerChannel, cancel: &Cancel) -> Result<ExportResult> {
        let ExportRequest { preset, sheets, target } = request;
        let report = |progress: Progress| channel.reply(Reply::ExportProgress(progress));
        let watcher = &mut Watcher { cancel, report: &mut { report } };
        cancel.check()?;
        Ok(match (target, sheets) {
            (ExportTarget::Vdb { folder, stem, frames }, _) => {
                ExportResult::Vdb(self.final_pipeline.simulate_to(preset, folder, stem, Some(*frames), watcher)?)
            }
            (ExportTarget::Flipbook(destination), Some(sheets)) => {
                let progress = |share: f32| report(Progress { phase: Phase::Writing, share });
                ExportResult::Flipbook(sheets.repack(preset, destination, &self.gpu, cancel, &progress)?)
            }
            (ExportTarget::Flipbook(destination), None) => {
                export::preflight(preset, destination)?;
                let mut baked = self.final_pipeline.run(preset, watcher)?;
                ExportResult::Flipbook(baked.export(&self.gpu, destination, watcher)?)
            }
        })
    }
}
