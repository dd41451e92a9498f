//! What a task needs to answer a bake request.

use std::sync::Arc;

use anyhow::Result;

use super::channel::WorkerChannel;
use super::volume_preview::VolumePreview;
use super::{BakePass, BakeReply, BakeRequest, PreviewFlipbook, Reply, VolumeRequest};
use crate::cancel::Cancel;
use crate::flipbook::Flipbook;
use crate::gpu::Gpu;
use crate::pipeline::Still;

#[derive(Clone, Copy)]
pub struct BakeContext<'a> {
    pub request: &'a BakeRequest,
    pub channel: &'a WorkerChannel,
    /// Sheets are uploaded to it. Nothing may be submitted to it from here: that would fail a resize of the window.
    pub window_gpu: &'a Gpu,
    pub cancel: &'a Cancel,
}

impl BakeContext<'_> {
    pub fn reply(self, reply: BakeReply) {
        self.channel.reply(Reply::Bake(self.request.revision, reply));
    }

    pub fn upload(self, pass: BakePass, flipbook: Arc<Flipbook>) -> Result<PreviewFlipbook> {
        PreviewFlipbook::new(self.window_gpu, self.request, pass, flipbook, None, self.cancel)
    }

    pub fn show_still(self, cell: usize, Still { flipbook, bounds }: Still) -> Result<()> {
        let (gpu, flipbook) = (self.window_gpu, Arc::new(flipbook));
        let still = PreviewFlipbook::new(gpu, self.request, BakePass::Still, flipbook, Some(bounds), self.cancel)?;
        self.reply(BakeReply::Flipbook(PreviewFlipbook { first_cell: cell, ..still }));
        Ok(())
    }

    pub fn show_volume(self, volume_preview: &mut VolumePreview, view: &VolumeRequest) -> Result<()> {
        if let Some(picture) = volume_preview.draw(&self.request.preset, view)? {
            self.reply(BakeReply::Volume(picture));
        }
        Ok(())
    }
}
