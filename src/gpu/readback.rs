//! Copies results to main memory without stalling the queue.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock, mpsc};

use bytemuck::Pod;

use super::{Batch, Gpu, GpuError, Texture};

/// Names a batch's submission, once it has one.
pub(super) type Ticket = Arc<OnceLock<wgpu::SubmissionIndex>>;

/// Data on its way from the GPU. Submit its batch, queue more work, then `wait`.
pub struct Readback<T> {
    gpu: Gpu,
    staging: wgpu::Buffer,
    ticket: Ticket,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
    /// The bytes that count in each row, and the distance between rows.
    row: (usize, usize),
    item: PhantomData<T>,
}

impl Batch {
    /// Reads a whole buffer as it is at this point of the batch.
    pub fn read_buffer<T: Pod>(&mut self, buffer: &wgpu::Buffer) -> Readback<T> {
        let readback = self.readback(buffer.size() as usize, buffer.size() as usize, 1);
        self.copy(buffer, &readback.staging);
        readback
    }

    /// Reads a whole texture, x fastest, as it is at this point of the batch.
    pub fn read_texture<T: Pod>(&mut self, texture: &Texture) -> Readback<T> {
        let size = texture.size();
        let row = size.x * texture.texel_bytes();
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let readback = self.readback(row as usize, stride as usize, (size.y * size.z) as usize);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: Some(size.y) };
        let target = wgpu::TexelCopyBufferInfo { buffer: &readback.staging, layout };
        self.encoder().copy_texture_to_buffer(texture.raw.as_image_copy(), target, texture.raw.size());
        readback
    }

    fn readback<T>(&mut self, row: usize, stride: usize, rows: usize) -> Readback<T> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = self.gpu.raw_buffer("readback", (stride * rows) as u64, usage);
        let (sender, mapped) = mpsc::channel();
        self.encoder().map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        let (gpu, ticket) = (self.gpu.clone(), self.ticket.clone());
        Readback { gpu, staging, ticket, mapped, row: (row, stride), item: PhantomData }
    }
}

impl<T: Pod> Readback<T> {
    /// Blocks until its own batch is done, and no longer.
    pub fn wait(self) -> Result<Vec<T>, GpuError> {
        let lost = |cause: &dyn std::fmt::Display| GpuError::Lost(cause.to_string());
        let index = self.ticket.get().ok_or_else(|| GpuError::Driver("a readback was never submitted".into()))?;
        self.gpu.wait_for(Some(index.clone()))?;
        self.mapped.recv().map_err(|error| lost(&error))?.map_err(|error| lost(&error))?;
        let bytes = self.staging.get_mapped_range(..).map_err(|error| lost(&error))?;
        let (row, stride) = self.row;
        let row_items = row / size_of::<T>();
        let mut items = vec![T::zeroed(); bytes.len() / stride * row_items];
        for (to, from) in items.chunks_exact_mut(row_items).zip(bytes.chunks_exact(stride)) {
            bytemuck::cast_slice_mut(to).copy_from_slice(&from[..row_items * size_of::<T>()]);
        }
        Ok(items)
    }
}
