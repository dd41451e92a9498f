//! The grid, the framing and what the cells hold.

use glam::{UVec2, Vec2};

use super::schema::{choice, section};

section! {
    pub struct FlipbookSettings as "Flipbook" {
        /// Columns and rows of cells in the whole sheet. When automatic it is 8 by 8, or a cell for each VDB file up to 64.
        /// It grows where that would leave an atlas's seeds, or the views, under 16 frames each.
        grid: Option<UVec2> = None => range(1.0, 64.0).usual(1.0, 16.0).initially("(8, 8)").main();
        /// The sheet's width and height. The cells follow from it and the grid, whatever size they are given.
        /// When automatic, it follows from the cells.
        sheet: Option<UVec2> = None => unit("px").range(8.0, 16384.0).usual(256.0, 4096.0).initially("(1024, 1024)").main();
        /// A cell's width and height. When automatic, it suits the graphics card and the effect's proportions.
        cell: Option<UVec2> = None => unit("px").range(8.0, 4096.0).usual(32.0, 512.0).initially("(256, 256)").main();
        /// How many seeds share the sheet, from the preset's own upward. Each particle picks one. VDB files have no seeds.
        atlas: u32 = 1 => unit("seeds").range(1.0, 64.0).usual(1.0, 8.0);
        /// How many camera yaws share the sheet, evenly round the effect. The nearest one is shown.
        views: u32 = 1 => range(1.0, 64.0).usual(1.0, 16.0);
        /// How many light paths are traced.
        quality: Quality = Quality::Final => main();
        /// Where the effect is seen from.
        camera: Camera = Camera::default();
        /// What part of the world a cell shows.
        framing: Framing = Framing::default() => main();
        /// The empty rim inside each cell, which keeps neighbours from bleeding in.
        /// When automatic, a 32nd of the cell's longer side, or a 128th under zoom, and at least 2.
        margin: Option<u32> = None => unit("px").range(0.0, 512.0).usual(0.0, 32.0).initially("8");
        /// Also make motion vectors, with which an engine plays the flipbook smoothly in slow motion.
        motion: bool = false => main();
    }

    /// An orthographic camera. With both angles at 0 it stands on +z.
    pub struct Camera {
        /// Carries the camera around the effect, towards +x.
        yaw: f32 = 0.0 => unit("°").range(-360.0, 360.0).usual(-180.0, 180.0).main();
        /// Raises the camera, to look down on the effect.
        pitch: f32 = 0.0 => unit("°").range(-90.0, 90.0).main();
    }

    pub struct AutoFraming {
        /// The point of the card that stays put in the engine.
        pivot: Pivot = Pivot::Centre => main();
        /// Fit each frame to its cell in width and height, and export the card's size over time. A loop keeps one card.
        /// When automatic, it is on where only sixway's own shaders will play the sheets.
        zoom: Option<bool> = None => initially("true");
    }

    pub struct ManualFraming {
        /// The point of the world in the middle of the cell, as the camera sees it.
        centre: Vec2 = Vec2::new(0.0, 2.0) => unit("m").usual(-10.0, 10.0).main();
        /// How much of the world the cell spans from side to side.
        width: f32 = 4.0 => unit("m").range(1e-6, 1e6).usual(0.5, 30.0).main();
        /// Fade the smoke out towards the margin. Without this the cell is exactly this window, with no margin.
        fade: bool = true;
    }
}

choice! {
    #[derive(Copy, Eq)]
    pub enum Quality {
        /// As accurate as a path tracer.
        Final,
        /// Quick, with slightly blotchy indirect light.
        Draft,
    }

    pub enum Framing {
        /// Fit all that is ever seen.
        Auto(AutoFraming),
        /// Show a given window.
        Manual(ManualFraming),
    }

    #[derive(Copy, Eq)]
    pub enum Pivot {
        /// The middle of the card, for puffs that are spawned and turned.
        Centre,
        /// The foot of the effect, for those that stand on the ground.
        Base,
    }
}

impl FlipbookSettings {
    /// The camera of each view.
    pub fn cameras(&self) -> Vec<Camera> {
        let turned = |view: u32| self.camera.yaw + 360.0 * view as f32 / self.views as f32;
        (0..self.views.max(1)).map(|view| Camera { yaw: turned(view), ..self.camera.clone() }).collect()
    }
}

impl Camera {
    /// Turns camera space (x right, y up, z towards the camera) into the world.
    pub fn rotation(&self) -> glam::Quat {
        glam::Quat::from_euler(glam::EulerRot::YXZ, self.yaw.to_radians(), -self.pitch.to_radians(), 0.0)
    }
}
