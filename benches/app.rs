//! How quickly the app answers: `cargo bench --bench app [-- PRESET...]`, with built-in names or files.
//!
//! It drives the real app through its widgets, with no display, at 1920 by 1080 and 120 frames a second.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use egui::{Key, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use sixway::app::{App, Freshness, Startup, wgpu_setup};
use sixway::gpu::Gpu;

const FRAME: Duration = Duration::from_micros(8333);
const ROUNDS: u8 = 7;
const PATIENCE: Duration = Duration::from_secs(600);

struct Window {
    harness: Harness<'static, App>,
    /// Milliseconds that the interface's thread took for each frame: layout, the stage's commands and tessellation.
    frames: Vec<f64>,
}

impl Window {
    fn frame(&mut self) {
        let start = Instant::now();
        self.harness.step();
        self.harness.ctx.tessellate(self.harness.output().shapes.clone(), 1.0);
        self.frames.push(milliseconds(start));
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }

    /// Milliseconds from `start` until the running source, one cell, all cells and the final flipbook show an edit.
    fn watch(&mut self, start: Instant) -> Result<Vec<f64>> {
        self.frame();
        let reach = |freshness| {
            while self.harness.state().freshness() < freshness {
                ensure!(start.elapsed() < PATIENCE, "the bake does not end");
                self.frame();
            }
            Ok(milliseconds(start))
        };
        [Freshness::Running, Freshness::OneCell, Freshness::Draft, Freshness::Final].into_iter().map(reach).collect()
    }

    fn time_edits(&mut self, title: &str, field: &str, value: impl Fn(f64) -> f64) -> Result<()> {
        let mut rounds = Vec::new();
        for round in 0..ROUNDS {
            self.harness
                .query_by_role_and_label(Role::SpinButton, field)
                .context("no such field")?
                .set_value_accesskit(value(round.into()));
            rounds.push(self.watch(Instant::now())?);
        }
        report(title, &[0, 1, 2, 3].map(|stage| quantile(rounds.iter().map(|round| round[stage]).collect(), 0.5)));
        Ok(())
    }

    /// Until every tile of the dialog has its picture.
    fn time_variations(&mut self) -> Result<()> {
        let start = Instant::now();
        self.harness.key_press(Key::V);
        self.harness.run_steps(3);
        while self.harness.root().children_recursive().any(|node| node.accesskit_node().data().is_busy()) {
            ensure!(start.elapsed() < PATIENCE, "the variations do not come");
            self.frame();
        }
        report("eight variations", &[milliseconds(start)]);
        Ok(())
    }
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

fn report(title: &str, delays: &[f64]) {
    println!("  {title:<30}{}", delays.iter().map(|delay| format!("{delay:>9.0}")).collect::<String>());
}

fn main() -> Result<()> {
    let given: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("{}. Milliseconds; an edit's are the median of {ROUNDS}.", Gpu::open()?.name());
    for preset in if given.is_empty() { vec!["chimney".into(), "explosion".into()] } else { given } {
        println!("{preset:<32}{:>9}{:>9}{:>9}{:>9}", "seen", "one cell", "playing", "final");
        let (home, start) = (tempfile::tempdir()?, Instant::now());
        let startup =
            Startup { home: home.path().to_owned(), file: Some(preset.into()), open_gpu: Box::new(Gpu::open) };
        let builder =
            Harness::builder().with_size([1920.0, 1080.0]).with_step_dt(FRAME.as_secs_f32()).wgpu_setup(wgpu_setup());
        let harness = builder.build_eframe(|creation| App::new(creation, startup).expect("the app starts"));
        let mut window = Window { harness, frames: Vec::new() };
        report("start", &window.watch(start)?);
        window.frames.clear();
        window.time_edits("change of simulation (seed)", "Seed", |round| 100.0 + round)?;
        window.harness.get_by_role_and_label(Role::TreeItem, "Look").click();
        window.harness.run_steps(2);
        window.time_edits("change of look (albedo)", "Albedo", |round| 0.71 + 0.01 * round)?;
        window.harness.key_press(Key::Space);
        window.harness.run_steps(2);
        window.time_edits("the same, paused", "Albedo", |round| 0.61 + 0.01 * round)?;
        window.time_edits("change of density (sharpen)", "Sharpen", |round| 0.11 + 0.01 * round)?;
        let [median, high, worst] = [0.5, 0.99, 1.0].map(|share| quantile(window.frames.clone(), share));
        println!(
            "  interface frame during these bakes: median {median:.1}, 99th percentile {high:.1}, worst {worst:.1}"
        );
        window.time_variations()?;
    }
    Ok(())
}
