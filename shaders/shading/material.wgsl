// The files `material`, `taps` and `smoke` are the one source of the sprite's shading: the stage and the lit sheet run
// them, and each engine gets a translation. So they keep to what src/shading/translate.rs knows, and their `///`
// comments are exported with them.

const REMAP_OFF = 0u;
const REMAP_CONTRAST = 1u;
const REMAP_CURVE = 2u;
const EMISSION_OFF = 0u;
const EMISSION_GRADIENT = 1u;
const EMISSION_MAP = 2u;

/// How the sheets are stored, and how they are to look. An absorption below 0 lets the colour multiply evenly.
struct SpriteMaterial {
    colour: vec3f,
    // The strength of colour absorption, from 0 to 1. Below 0, the colour multiplies evenly.
    absorption: f32,
    // The light that 1 stands for, in the gradient or the emission sheet.
    glow: vec3f,
    emission: f32,
    grid: vec2f,
    range_in: vec2f,
    range_out: vec2f,
    remap: u32,
    clips_range: u32,
    gamma: f32,
    pivot: f32,
    channel_scale: f32,
    remaps_alpha: u32,
    // The share of a cell travelled in one frame at full code value. At 0, frames are cross-faded.
    motion_scale: f32,
    blends_frames: u32,
    premultiplied: u32,
    emission_mode: u32,
}
