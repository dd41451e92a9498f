//! The multigrid solve that keeps the air's volume.

use glam::{UVec3, Vec3};

use super::grid::Grid;
use crate::gpu::{Batch, Bind, Gpu, Uniform};
use crate::gpu_struct;

gpu_struct! {
    struct Level in "sim/level" {
        cells: UVec3,
        colour: u32,
        last_width: Vec3,
        _first_padding: u32,
        open_low: Vec3,
        _second_padding: u32,
        open_high: Vec3,
        _third_padding: u32,
    }
}

pub struct Tier {
    level: Level,
    pub pressure: wgpu::Buffer,
    pub inflow: wgpu::Buffer,
    pub openness: wgpu::Buffer,
}

pub struct Pressure {
    /// Finest first. The last is a single block.
    tiers: Vec<Tier>,
    /// Relaxation, restriction and prolongation.
    kernels: [&'static str; 3],
}

impl Tier {
    fn blocks(&self) -> UVec3 {
        (self.level.cells + 1) / 2
    }

    pub fn uniform(&self, batch: &mut Batch, colour: u32) -> Uniform {
        batch.uniform(&Level { colour, ..self.level })
    }

    fn bindings<'a>(&'a self, level: &'a Uniform, coarse: &'a Tier) -> [(&'static str, &'a dyn Bind); 7] {
        [
            ("level", level),
            ("pressure", &self.pressure),
            ("inflow", &self.inflow),
            ("openness", &self.openness),
            ("coarse_pressure", &coarse.pressure),
            ("coarse_inflow", &coarse.inflow),
            ("coarse_openness", &coarse.openness),
        ]
    }
}

impl Pressure {
    pub fn new(gpu: &Gpu, grid: &Grid, obstructed: bool) -> Self {
        let finest = grid.cells.size;
        let widths = (0..).map(|depth| 1 << depth).take_while(|&width| width < finest.max_element());
        let tier = |width: u32| {
            let cells = (finest + width - 1) / width;
            let last_width = (finest - (cells - 1) * width).as_vec3() / width as f32;
            let [open_low, open_high] = grid.open;
            let bytes = 32 * u64::from(((cells + 1) / 2).element_product());
            Tier {
                level: Level { cells, last_width, open_low, open_high, ..bytemuck::Zeroable::zeroed() },
                pressure: gpu.buffer("pressure", bytes),
                inflow: gpu.buffer("inflow", bytes),
                openness: gpu
                    .buffer("openness", if obstructed { 4 * u64::from((cells + 1).element_product()) } else { 0 }),
            }
        };
        let kernels = if obstructed {
            [
                "sim/multigrid:relax_obstructed",
                "sim/multigrid:restrict_residual_obstructed",
                "sim/multigrid:prolong_obstructed",
            ]
        } else {
            ["sim/multigrid:relax", "sim/multigrid:restrict_residual", "sim/multigrid:prolong"]
        };
        Self { tiers: widths.map(tier).collect(), kernels }
    }

    pub fn finest(&self) -> &Tier {
        &self.tiers[0]
    }

    /// Hands the finest level's openness down to the others.
    pub fn coarsen_openness(&self, batch: &mut Batch) {
        for [fine, coarse] in self.tiers.array_windows() {
            let level = fine.uniform(batch, 0);
            batch.run("sim/multigrid:coarsen_openness", fine.blocks() + 1, &fine.bindings(&level, coarse));
        }
    }

    /// Improves the finest level's pressure by V-cycles.
    pub fn solve(&self, batch: &mut Batch, cycles: u32) {
        let levels: Vec<_> = self.tiers.iter().map(|tier| [0, 1].map(|colour| tier.uniform(batch, colour))).collect();
        for _ in 0..cycles {
            self.cycle(batch, &self.tiers, &levels);
        }
    }

    fn cycle(&self, batch: &mut Batch, tiers: &[Tier], levels: &[[Uniform; 2]]) {
        let ([tier, coarser @ ..], [colours, coarser_levels @ ..]) = (tiers, levels) else { return };
        let [relax, restrict, prolong] = self.kernels;
        let blocks = tier.blocks();
        let sweep = |batch: &mut Batch| {
            for level in colours {
                batch.run(relax, blocks.with_x(blocks.x.div_ceil(2)), &tier.bindings(level, tier));
            }
        };
        sweep(batch);
        if let Some(coarse) = coarser.first() {
            batch.run(restrict, blocks, &tier.bindings(&colours[0], coarse));
            self.cycle(batch, coarser, coarser_levels);
            batch.run(prolong, blocks, &tier.bindings(&colours[0], coarse));
            sweep(batch);
        }
    }
}
