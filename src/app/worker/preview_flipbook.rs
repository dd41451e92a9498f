//! Makes a flipbook ready for the window, so that the window's thread has only to draw it.

use std::sync::Arc;

use anyhow::Result;

use super::{BakePass, BakeRequest, Revision};
use crate::app::clock::CellTimes;
use crate::app::fields::Automatic;
use crate::app::words::significant;
use crate::cancel::Cancel;
use crate::flipbook::{Card, Flipbook, Storage};
use crate::gpu::Gpu;
use crate::pipeline::Baked;
use crate::preset::Preset;
use crate::preset::schema::Ron;
use crate::stage::{self, GpuSheets, PreparedSheets};
use crate::warning::Warning;

/// A flipbook as it would be exported, ready for the stage.
#[derive(Clone)]
pub struct PreviewFlipbook {
    pub revision: Revision,
    pub pass: BakePass,
    /// The effect's cell that its first frame shows. Only a still's can be other than 0.
    pub first_cell: usize,
    pub flipbook: Arc<Flipbook>,
    pub storage: Storage,
    /// On the window's device.
    pub sheets: Arc<GpuSheets>,
    pub cell_times: CellTimes,
    pub warnings: Vec<Warning>,
    /// Empty before the final pass.
    pub automatic: Box<Automatic>,
}

impl PreviewFlipbook {
    /// A still has the `bounds` of its whole bake.
    pub(super) fn new(
        window_gpu: &Gpu,
        request: &BakeRequest,
        pass: BakePass,
        flipbook: Arc<Flipbook>,
        bounds: Option<Card>,
        cancel: &Cancel,
    ) -> Result<Self> {
        let preset = &request.preset;
        let flipbook = stage::as_exported(flipbook, &preset.export);
        let of_timing = |speed: f32| CellTimes::of(&flipbook.clips, speed);
        let cell_times = match request.sheets {
            Some(_) => of_timing(1.0),
            None => CellTimes::planned(preset).unwrap_or_else(|| of_timing(preset.sequence.speed)),
        };
        // Compression takes too long for a picture that is soon replaced.
        let storage = if pass == BakePass::Final { stage::storage(preset) } else { stage::storage(&Preset::default()) };
        let mut prepared = PreparedSheets::new(&flipbook, storage, cancel)?;
        if let Some(bounds) = bounds {
            prepared = prepared.within(&flipbook, bounds);
        }
        let prepared = prepared.with_pitch(preset.flipbook.camera.pitch);
        Ok(Self {
            revision: request.revision,
            pass,
            first_cell: 0,
            storage,
            sheets: Arc::new(GpuSheets::upload(window_gpu, &prepared)?),
            cell_times,
            warnings: flipbook.warnings.clone(),
            automatic: Box::default(),
            flipbook,
        })
    }
}

pub(super) fn automatic(Baked { flipbook, resolved, plan, extinction, .. }: &Baked) -> Box<Automatic> {
    Box::new([
        ("resolution", resolved.resolution.to_ron()),
        ("flipbook.grid", flipbook.grid.to_ron()),
        ("flipbook.sheet", flipbook.size().to_ron()),
        ("flipbook.framing.zoom", resolved.export.is_for_own_shaders().to_ron()),
        ("flipbook.cell", flipbook.cell_size().to_ron()),
        ("flipbook.margin", flipbook.margin.to_ron()),
        ("sequence.duration", significant(plan.duration.into(), 4)),
        ("look.extinction", significant(extinction.smoke.into(), 3)),
    ])
}
