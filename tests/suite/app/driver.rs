//! Works the real app through its widgets, with no display.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Pos2};
use egui_kittest::kittest::{By, NodeT, Queryable, by};
use egui_kittest::{Harness, Node};
use sixway::app::{App, Freshness, OpenGpu, Startup, wgpu_setup};
use sixway::gpu::Gpu;
use tempfile::TempDir;

/// A puff that bakes in a moment.
pub const TINY: &str = "(resolution: 16, source: Simulation(size: (2, 2, 2), emitters: [(body: (shape: Sphere(radius: 0.5), \
    position: (0, 0.9, 0)))]), sequence: (duration: 0.2, ending: 0), look: (extinction: 12), \
    flipbook: (grid: (2, 1), cell: (24, 24), quality: Draft), \
    stage: (shadows: (resolution: 256), baking: (resolution: 64, rays: 16)))";
/// Far longer than anything takes on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Driver {
    pub harness: Harness<'static, App>,
    /// Holds the app's home, and the test's files.
    pub folder: Arc<TempDir>,
    pub window_device: wgpu::Device,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

/// A folder that holds `tiny.ron`.
pub fn folder() -> Arc<TempDir> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tiny.ron"), TINY).unwrap();
    Arc::new(folder)
}

/// One device for all workers, so that each kernel is compiled once.
pub fn shared_gpu() -> OpenGpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());
    Box::new(|| Ok(GPU.clone()))
}

impl Driver {
    /// On the tiny preset, paused, and at a quarter of the pixels along each side, which spares the software adapter.
    pub fn start() -> Self {
        Self::start_in(folder(), shared_gpu(), 0.25)
    }

    pub fn start_in(folder: Arc<TempDir>, open_gpu: OpenGpu, scale: f32) -> Self {
        let startup =
            Startup { home: folder.path().join("home"), file: Some(folder.path().join("tiny.ron")), open_gpu };
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_pixels_per_point(scale).with_step_dt(0.1);
        let builder =
            builder.with_os(egui::os::OperatingSystem::Nix).with_render_cursor(false).wgpu_setup(wgpu_setup());
        let mut device = None;
        let harness = builder.build_eframe(|creation| {
            device = creation.wgpu_render_state.as_ref().map(|state| state.device.clone());
            App::new(creation, startup).unwrap()
        });
        let mut driver = Self { harness, folder, window_device: device.unwrap() };
        driver.key(Modifiers::NONE, Key::Home);
        driver
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn wait_until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        self.wait_until_drawn(what, |driver| done(driver));
    }

    /// The condition may render the window.
    pub fn wait_until_drawn(&mut self, what: &str, done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}. On show: {:?}", self.texts());
            std::thread::sleep(Duration::from_millis(20));
            self.harness.step();
        }
        // What has just appeared takes a frame to find its size.
        self.harness.run_steps(2);
    }

    fn texts(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        nodes.filter_map(|node| node.label().or(node.value())).collect()
    }

    pub fn wait_for_bake(&mut self) {
        self.wait_until("the bake", |driver| driver.app().freshness() == Freshness::Final);
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |driver| driver.shows(text));
    }

    /// The match that lies on top: a dialog's rather than a panel's.
    fn find<'a>(&'a self, filter: By<'a>) -> Node<'a> {
        self.harness.get_all(filter).last().unwrap()
    }

    pub fn named<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.find(by().label(label))
    }

    pub fn click(&mut self, label: &str) {
        self.named(label).click();
        self.harness.run_steps(3);
        self.harness.check_accessibility();
    }

    /// For a menu's item, whose label also holds its keys.
    pub fn click_containing(&mut self, text: &str) {
        self.find(by().label_contains(text)).click();
        self.harness.run_steps(3);
    }

    /// Each click takes one frame, so that the second comes soon enough.
    pub fn double_click(&mut self, pos: Pos2) {
        self.harness.hover_at(pos);
        self.harness.run_steps(8);
        for _ in 0..2 {
            let button = |pressed| egui::Event::PointerButton {
                pos,
                button: egui::PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            };
            self.harness.input_mut().events.extend([true, false].map(button));
            self.harness.step();
        }
        self.harness.run_steps(3);
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(3);
    }

    /// Replaces what a text or number field holds.
    pub fn enter(&mut self, label: &str, text: &str) {
        let is_field = |role| matches!(role, egui::Role::TextInput | egui::Role::SpinButton);
        self.find(by().label(label).predicate(move |node| is_field(node.role()))).focus();
        self.harness.step();
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.key(Modifiers::NONE, Key::Enter);
    }

    /// Overrides an automatic setting.
    pub fn set(&mut self, setting: &str, fields: &[&str], text: &str) {
        self.click(&format!("Set {setting}"));
        for field in fields {
            self.enter(field, text);
        }
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        for step in 1..=4u8 {
            self.harness.hover_at(from.lerp(to, f32::from(step) / 4.0));
        }
        self.harness.drop_at(to);
        self.harness.run_steps(2);
    }

    pub fn drop_file(&mut self, name: &str) {
        let dropped = Arc::new(Dropped(self.path(name)));
        self.harness.input_mut().dropped_files.push(dropped);
        self.harness.run_steps(3);
    }

    /// Fills in an open dialog's folder and name.
    pub fn choose_place(&mut self, folder: &str, name: &str) {
        self.enter("Name", name);
        self.enter("Folder", self.path(folder).to_str().unwrap());
    }

    /// Through the dialog, which it then closes.
    pub fn export(&mut self, folder: &str, name: &str) {
        self.click("Export");
        self.choose_place(folder, name);
        self.click("Export files");
        self.wait_for("Copy folder path");
        self.click("Done");
    }
}
