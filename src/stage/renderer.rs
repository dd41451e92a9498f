//! Draws the stage off screen.

use anyhow::{Result, ensure};
use glam::{UVec2, UVec3, Vec4};

use super::effect::{self, Quad};
use super::lightmapper::{BakedLighting, LightmapperInputs, Probe};
use super::post_process::RenderTargets;
use super::scene::{SOLIDS, SceneBuilder};
use super::shadow_map::ShadowMap;
use super::shadow_views::{ShadowPlan, ShadowViews};
use super::sky::Sky;
use super::view::{CornerLight, ViewParameters};
use super::{GpuSheets, Moment, OrbitCamera};
use crate::cell::{Half4, widen};
use crate::gpu::{Bindings, Gpu, HALF4, Texture};
use crate::picture::Picture;
use crate::preset::material::Material;
use crate::preset::stage::{EffectKind, LIGHT_LIMIT, LightMode, PARTICLE_LIMIT, Stage};
use crate::shading::{MaterialTables, SpriteMaterial};

/// Pixels along either side of the picture. Every device has textures this large.
pub const PICTURE_LIMIT: u32 = 8192;
/// Texels along each side of a light's transmittance map.
const TRANSMITTANCE_MAP_SIDE: u32 = 256;

/// Whether the picture depends on `Moment::seconds`.
pub fn is_animated(stage: &Stage) -> bool {
    let mut live = stage.lights.iter().filter(|light| light.enabled && light.mode != LightMode::Baked);
    matches!(stage.effect.kind, EffectKind::Particles(_)) || live.any(|light| light.orbit != 0.0 || light.flicker > 0.0)
}

/// Keeps what can be kept from frame to frame: the baked light, the shadow maps and the targets.
pub struct Renderer {
    /// Go on showing the baked light that there is, even where it is out of date.
    pub holds_bake: bool,
    gpu: Gpu,
    tables: MaterialTables,
    sky: Sky,
    baked: Option<BakedLighting>,
    bakes: u64,
    shadow_map: ShadowMap,
    shadow_views: wgpu::Buffer,
    transmittance_maps: Texture,
    cards: wgpu::Buffer,
    corner_lights: wgpu::Buffer,
    solid_probes: wgpu::Buffer,
    tiles: wgpu::Buffer,
    targets: RenderTargets,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let buffer = |label, count: usize, bytes: usize| gpu.buffer(label, (count * bytes) as u64);
        let transmittance_size = UVec2::splat(TRANSMITTANCE_MAP_SIDE).extend(LIGHT_LIMIT as u32);
        let renderer = Self {
            holds_bake: false,
            gpu: gpu.clone(),
            tables: MaterialTables::new(gpu),
            sky: Sky::new(gpu),
            baked: None,
            bakes: 0,
            shadow_map: ShadowMap::new(gpu)?,
            shadow_views: buffer("shadow views", 1, size_of::<ShadowViews>()),
            transmittance_maps: gpu.texture_3d("transmittance maps", transmittance_size, HALF4),
            cards: buffer("cards", PARTICLE_LIMIT as usize, size_of::<Quad>()),
            corner_lights: buffer("corner lights", 4 * PARTICLE_LIMIT as usize, size_of::<CornerLight>()),
            solid_probes: buffer("solid probes", SOLIDS as usize, size_of::<Probe>()),
            tiles: gpu.buffer("tiles", 0),
            targets: RenderTargets::new(gpu, UVec2::ONE),
        };
        gpu.prepare(&["stage/"]);
        gpu.check()?;
        Ok(renderer)
    }

    /// How often the lightmap and the probes have been baked. Only a change to something static adds to it.
    pub fn bakes(&self) -> u64 {
        self.bakes
    }

    /// Queues one frame, and returns the picture: sRGB codes in `Rgba8Unorm`. It is the same texture until the size
    /// changes. The sheets must be on this renderer's device.
    pub fn render(
        &mut self,
        sheets: &GpuSheets,
        stage: &Stage,
        material: &Material,
        moment: Moment,
        size: UVec2,
    ) -> Result<&Texture> {
        ensure!(
            size.min_element() >= 1 && size.max_element() <= PICTURE_LIMIT,
            "cannot draw the stage at {} by {} pixels: each side must be from 1 to {PICTURE_LIMIT}",
            size.x,
            size.y
        );
        let gpu = &self.gpu;
        self.sky.update(gpu, &stage.ambient)?;
        self.tables.update(&sheets.metadata.encoding, material);
        let builder = SceneBuilder::new(stage, material.pipeline);
        let static_scene = builder.baked();
        let inputs = LightmapperInputs::new(stage, &static_scene);
        let baked = match self.baked.take().filter(|baked| self.holds_bake || baked.inputs == inputs) {
            Some(baked) => baked,
            None => {
                self.bakes += 1;
                BakedLighting::new(gpu, inputs, &static_scene, &self.sky)?
            }
        };
        let baked = self.baked.insert(baked);

        let camera = OrbitCamera::new(&stage.camera, size.as_vec2());
        let layout = effect::lay_out(&stage.effect, &sheets.metadata, material, &camera, moment);
        let scene = builder.live(moment.seconds, layout.fire);
        let plan = ShadowPlan::new(&builder, &scene, &stage.shadows, &camera);
        let view = ViewParameters::new(stage, material, &camera, &layout, &scene);
        gpu.queue.write_buffer(&self.cards, 0, bytemuck::cast_slice(&layout.quads));
        gpu.queue.write_buffer(&self.shadow_views, 0, bytemuck::bytes_of(&plan.views));
        let tile_words = view.tiles.extend(view.tile_words);
        let tile_bytes = 4 * u64::from(tile_words.element_product());
        if self.tiles.size() < tile_bytes {
            self.tiles = gpu.buffer("tiles", tile_bytes);
        }
        if self.targets.shown.size().truncate() != size {
            self.targets = RenderTargets::new(gpu, size);
        }

        let mut batch = gpu.batch();
        let settings: &Bindings = &[
            ("scene", &batch.uniform(&scene)),
            ("view", &batch.uniform(&view)),
            ("sprite", &batch.uniform(&SpriteMaterial::new(&sheets.metadata.encoding, material))),
            ("probe_layout", &batch.uniform(&baked.layout)),
            ("shadow_views", &self.shadow_views),
        ];
        self.shadow_map.draw(&mut batch, &plan, &builder.props, stage.shadows.resolution, settings)?;
        let resources: &Bindings = &[
            ("cards", &self.cards),
            ("corner_lights", &self.corner_lights),
            ("solid_probes", &self.solid_probes),
            ("tiles", &self.tiles),
            ("probes", &baked.probes),
            ("places", &baked.places),
            ("bricks", &baked.bricks),
            ("lightmap", &baked.lightmap),
            ("sky", &self.sky.seen),
            ("sky_sampler", &self.sky.sampler),
            ("shadow_map", &self.shadow_map.view),
            ("shadow_sampler", &self.shadow_map.sampler),
            ("transmittance_maps", &self.transmittance_maps),
            ("picture", &self.targets.linear),
        ];
        let bindings = [settings, resources, &self.tables.bindings(), &sheets.bindings()].concat();
        batch.run("stage/probe_blending", UVec3::new(SOLIDS + 4 * view.card_count, 1, 1), &bindings);
        batch.run("stage/tile_culling", tile_words, &bindings);
        if stage.effect.cast_shadows && scene.present != 0 {
            batch.run("stage/transmittance_map", self.transmittance_maps.size().with_z(scene.light_count), &bindings);
        }
        batch.run("stage/draw", size.extend(1), &bindings);
        self.targets.post_process(&mut batch, stage);
        batch.submit()?;
        Ok(&self.targets.shown)
    }

    /// The last frame as it is shown: sRGB codes, all opaque.
    pub fn read(&self) -> Result<Picture<[u8; 4]>> {
        self.fetch(&self.targets.shown)
    }

    /// The last frame in linear light: after the exposure, and before bloom and tone mapping.
    pub fn read_linear(&self) -> Result<Picture<Vec4>> {
        Ok(self.fetch::<Half4>(&self.targets.linear)?.map(|&texel| widen(texel)))
    }

    fn fetch<T: bytemuck::Pod>(&self, texture: &Texture) -> Result<Picture<T>> {
        let mut batch = self.gpu.batch();
        let readback = batch.read_texture(texture);
        batch.submit()?;
        Ok(Picture { size: texture.size().truncate(), pixels: readback.wait()? })
    }
}
