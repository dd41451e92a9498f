// How the lights see the stage. The main sun has layer 0 of the shadow map; the others share layer 1.

struct ShadowView {
    to_clip: mat4x4f,
    // Its square of the layer, as shares of the layer's side.
    corner: vec2f,
    side: f32,
    lamp: u32,
    // In cards.
    depth_bias: f32,
    normal_bias: f32,
    pancakes: u32,
}

struct ShadowViews {
    views: array<ShadowView, 96>,
    // For each lamp, four to a vector: its first view, or -1. A point or area light has six, along +x, -x, +y and so on.
    first: array<vec4i, 4>,
}

var<uniform> shadow_views: ShadowViews;
