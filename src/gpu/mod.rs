//! The device, and the one way in which compute work is recorded, submitted and read back.

mod adapter;
mod batch;
mod kernel;
pub mod layout;
mod profile;
mod readback;
mod resource;
pub mod shader;
mod shader_source;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use adapter::{device_descriptor, open_best};
pub use batch::Batch;
pub use kernel::Slots;
pub use profile::KernelTime;
pub use readback::Readback;
pub use resource::{Bind, BindingSet, Bindings, HALF4, Texture, Uniform};

/// Submissions that may be queued at once. More would only delay a cancel.
const IN_FLIGHT: usize = 4;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no graphics driver was found ({0}). Install your card's Vulkan, Metal or DirectX 12 driver; \
         on Linux without a GPU, install mesa-vulkan-drivers and libvulkan1"
    )]
    NoAdapter(String),
    #[error("the graphics driver would not start ({0}). Update it and try again")]
    Refused(String),
    #[error("the GPU ran out of memory. Lower the resolution or the cell size, or close other 3D programs")]
    OutOfMemory,
    #[error("the graphics device was lost ({0}). Try again; if it recurs, lower the resolution or update the driver")]
    Lost(String),
    #[error("the graphics driver reported an error: {0}")]
    Driver(String),
}

/// A device with its compiled kernels. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    shared: Arc<Shared>,
}

/// Gives a device to work that may need none, so that it is opened only then.
pub type OpenGpu<'a> = dyn Fn() -> anyhow::Result<Gpu> + Sync + 'a;

struct Shared {
    info: wgpu::AdapterInfo,
    kernels: kernel::Library,
    /// Bound to any shader variable called `smooth_sampler`: linear, clamped to the edge.
    smooth_sampler: wgpu::Sampler,
    /// The first error. Those after it are its consequences.
    fault: Arc<OnceLock<GpuError>>,
    in_flight: Mutex<VecDeque<wgpu::SubmissionIndex>>,
    profile: OnceLock<profile::Profile>,
}

impl Gpu {
    /// Opens the fastest adapter that works, or the software one where there is no GPU.
    pub fn open() -> Result<Self, GpuError> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.backends &= wgpu::Backends::PRIMARY;
        let backends = descriptor.backends;
        let (_, device, queue) =
            open_best(pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends)))?;
        Ok(Self::wrap(device, queue))
    }

    /// Adopts a device made elsewhere, such as the window's, and takes over its error handlers.
    pub fn wrap(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let fault = Arc::new(OnceLock::new());
        let on_error = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Driver(other.to_string()),
            });
        }));
        let on_loss = Arc::clone(&fault);
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| GpuError::Lost(if message.is_empty() { format!("{reason:?}") } else { message }));
        });
        let smooth_sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("smooth"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let shared = Shared {
            info: device.adapter_info(),
            kernels: kernel::Library::default(),
            smooth_sampler,
            fault,
            in_flight: Mutex::default(),
            profile: OnceLock::new(),
        };
        Self { device, queue, shared: Arc::new(shared) }
    }

    pub fn name(&self) -> &str {
        &self.shared.info.name
    }

    /// Whether the shaders run on the processor (lavapipe, WARP).
    pub fn is_software(&self) -> bool {
        self.shared.info.device_type == wgpu::DeviceType::Cpu
    }

    /// The first error that the device has met. After one, the device must be opened again.
    pub fn check(&self) -> Result<(), GpuError> {
        self.shared.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Blocks until all submitted work is done.
    pub fn finish(&self) -> Result<(), GpuError> {
        self.wait_for(None)
    }

    fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), GpuError> {
        self.guard(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }))?
            .map_err(|error| GpuError::Lost(error.to_string()))?;
        Ok(())
    }

    /// Runs one of the wgpu calls that panic on a lost device.
    fn guard<T>(&self, call: impl FnOnce() -> T) -> Result<T, GpuError> {
        self.check()?;
        let outcome = catch_unwind(AssertUnwindSafe(call));
        self.check()?;
        outcome.map_err(|_| self.shared.fault.get_or_init(|| GpuError::Lost("the driver stopped".into())).clone())
    }

    fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex, GpuError> {
        let index = self.guard(|| self.queue.submit([encoder.finish()]))?;
        let oldest = {
            let mut in_flight = lock(&self.shared.in_flight);
            in_flight.push_back(index.clone());
            if in_flight.len() > IN_FLIGHT { in_flight.pop_front() } else { None }
        };
        if oldest.is_some() {
            self.wait_for(oldest)?;
        }
        Ok(index)
    }
}

/// Locks a mutex whose content stays valid even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One device for all unit tests, so that each kernel is compiled once.
#[cfg(test)]
pub fn for_tests() -> Gpu {
    static GPU: OnceLock<Gpu> = OnceLock::new();
    GPU.get_or_init(|| Gpu::open().unwrap()).clone()
}
