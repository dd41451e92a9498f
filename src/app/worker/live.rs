//! Takes a pass through its steps. Between them it reports progress, and draws what the scheduler allows.

use std::time::Instant;

use anyhow::Result;

use super::context::BakeContext;
use super::scheduler::{LivePicture, StepKind};
use super::volume_preview::VolumePreview;
use super::{BakePass, BakeReply};
use crate::pipeline::{BakeRun, BakeStep, Baked, Pipeline, StepOutput, Watcher};
use crate::preset::Preset;

pub struct LivePass<'a> {
    pub context: BakeContext<'a>,
    pub pass: BakePass,
    pub volume_preview: &'a mut VolumePreview,
    /// The idle draft pipeline and its preset, from which the volume view is served meanwhile.
    pub draft: Option<(&'a mut Pipeline, &'a Preset)>,
}

impl LivePass<'_> {
    pub fn run(mut self, pipeline: &mut Pipeline, preset: &Preset) -> Result<Baked> {
        let (context @ BakeContext { channel, cancel, .. }, pass) = (self.context, self.pass);
        let mut report = |progress| context.reply(BakeReply::Progress(pass, progress));
        pipeline.prepare(preset);
        let mut run = pipeline.start(preset, &mut Watcher { cancel, report: &mut report })?;
        while let Some(BakeStep { progress, output }) = run.step(cancel)? {
            let kind = match output {
                StepOutput::Frame { time, .. } => {
                    context.reply(BakeReply::SourceTime(time));
                    StepKind::Frame
                }
                StepOutput::Thickness => StepKind::Thickness,
                StepOutput::Cell(_) => StepKind::Cell,
            };
            report(progress);
            let started = Instant::now();
            if let Some(picture) = channel.update(|scheduler| scheduler.live_picture(kind, started)) {
                // The pass is worth more than a picture of it. If the device has failed, the next step says so.
                if let Err(error) = self.draw(picture, output, &mut run) {
                    log::debug!("a live picture was left out: {error:#}");
                }
                channel.update(|scheduler| scheduler.picture_drawn(started, Instant::now()));
            }
            cancel.check()?;
        }
        run.finish(cancel)
    }

    fn draw(&mut self, picture: LivePicture, output: StepOutput, run: &mut BakeRun) -> Result<()> {
        let view = match (picture, output) {
            (LivePicture::Cell, StepOutput::Cell(cell)) => {
                return self.context.show_still(cell, run.latest_still()?);
            }
            (LivePicture::Frame(view), StepOutput::Frame { frame, .. }) => {
                self.volume_preview.set_frame(frame);
                view
            }
            (LivePicture::Volume(view), _) => {
                if let Some((pipeline, preset)) = &mut self.draft
                    && let Some(mut draft) = pipeline.start_if_cached(preset)?
                {
                    self.volume_preview.set_cell(draft.cell(view.cell, self.context.cancel)?);
                }
                view
            }
            (LivePicture::Cell | LivePicture::Frame(_), _) => return Ok(()),
        };
        self.context.show_volume(self.volume_preview, &view)
    }
}
