//! Does one piece of GPU work for each cell, with a few in flight. It can be left at any cell and taken up again.

use std::collections::VecDeque;

use anyhow::Result;

use super::takes::Takes;
use crate::bake::Pending;
use crate::cancel::Cancel;
use crate::volume::Frame;

/// Cells queued on the GPU while an earlier one is read back.
const CELLS_AHEAD: usize = 2;

/// It starts at the cell `first`, and the others follow in a ring.
pub struct CellQueue<T> {
    count: usize,
    first: usize,
    finished: usize,
    in_flight: VecDeque<Pending<T>>,
    /// In the order in which they finished.
    results: Vec<T>,
}

impl<T: 'static> CellQueue<T> {
    pub fn new(count: usize, first: usize) -> Self {
        Self { count, first: first % count, finished: 0, in_flight: VecDeque::new(), results: Vec::new() }
    }

    pub fn is_complete(&self) -> bool {
        self.finished == self.count
    }

    pub fn share_done(&self) -> f32 {
        self.finished as f32 / self.count as f32
    }

    /// Fills the queue by calling `start` with cells and their volumes, and waits for one result. Returns its cell,
    /// or None if all were finished already.
    pub fn finish_next(
        &mut self,
        volumes: &mut Takes,
        cancel: &Cancel,
        mut start: impl FnMut(usize, &Frame) -> Result<Pending<T>>,
    ) -> Result<Option<usize>> {
        let (first, count) = (self.first, self.count);
        let cell_at = |turn: usize| (first + turn) % count;
        for turn in self.finished + self.in_flight.len()..count.min(self.finished + CELLS_AHEAD + 1) {
            cancel.check()?;
            let volume = volumes.of_cell(cell_at(turn), (turn + 1..count).map(cell_at), cancel)?;
            self.in_flight.push_back(start(cell_at(turn), &volume)?);
        }
        let Some(oldest) = self.in_flight.pop_front() else { return Ok(None) };
        // After a failure, the work behind it must not be taken for this cell's.
        let result = oldest.wait().inspect_err(|_| self.in_flight.clear())?;
        self.results.push(result);
        self.finished += 1;
        Ok(Some(cell_at(self.finished - 1)))
    }

    /// In the order in which they finished.
    pub fn results(&self) -> &[T] {
        &self.results
    }

    /// Takes the results of a complete queue, in the order of their cells.
    pub fn take_results(&mut self) -> Vec<T> {
        let mut results = std::mem::take(&mut self.results);
        results.rotate_right(self.first);
        results
    }
}
