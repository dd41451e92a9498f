//! Times each kernel with the GPU's own clock. It waits after every submission, so it is off unless asked for.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::{Batch, Gpu, GpuError, Readback, lock};

/// Dispatches timed in one batch; a query set holds no more.
const LAPS: u32 = wgpu::QUERY_SET_MAX_QUERIES / 2;

#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct KernelTime {
    pub runs: u32,
    pub seconds: f64,
}

pub(super) type Profile = Mutex<BTreeMap<String, KernelTime>>;

pub(super) struct Stopwatch {
    queries: wgpu::QuerySet,
    kernels: Vec<String>,
}

pub(super) struct Timed {
    ticks: Readback<[u64; 2]>,
    kernels: Vec<String>,
}

impl Gpu {
    /// Starts timing kernels, where the adapter has a clock.
    pub fn start_profile(&self) {
        if self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            self.shared.profile.get_or_init(Profile::default);
        }
    }

    /// The time spent in each kernel since the last call.
    pub fn take_profile(&self) -> BTreeMap<String, KernelTime> {
        self.shared.profile.get().map(|profile| std::mem::take(&mut *lock(profile))).unwrap_or_default()
    }
}

impl Stopwatch {
    pub fn new(gpu: &Gpu) -> Self {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("laps"), ty: wgpu::QueryType::Timestamp, count: 2 * LAPS };
        Self { queries: gpu.device.create_query_set(&descriptor), kernels: Vec::new() }
    }

    pub fn lap(&mut self, kernel: &str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let lap = self.kernels.len() as u32;
        (lap < LAPS).then(|| {
            self.kernels.push(kernel.to_owned());
            wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: Some(2 * lap),
                end_of_pass_write_index: Some(2 * lap + 1),
            }
        })
    }

    pub fn stop(self, batch: &mut Batch) -> Timed {
        let laps = self.kernels.len() as u32;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = batch.gpu.raw_buffer("laps", 16 * u64::from(laps.max(1)), usage);
        if laps > 0 {
            batch.encoder().resolve_query_set(&self.queries, 0..2 * laps, &resolved, 0);
        }
        Timed { ticks: batch.read_buffer(&resolved), kernels: self.kernels }
    }
}

impl Timed {
    pub fn collect(self, gpu: &Gpu) -> Result<(), GpuError> {
        let ticks = self.ticks.wait()?;
        let tick_seconds = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        let mut profile = lock(gpu.shared.profile.get_or_init(Profile::default));
        for (kernel, [start, end]) in self.kernels.into_iter().zip(ticks) {
            let total = profile.entry(kernel).or_default();
            total.runs += 1;
            total.seconds += end.saturating_sub(start) as f64 * tick_seconds;
        }
        Ok(())
    }
}
