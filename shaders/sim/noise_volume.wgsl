// A modelled volume: a smooth union of lobes, carved by octaves of round billows.
// import common/noise

struct NoiseParameters {
    origin: vec3f,
    voxel: f32,
    size: vec3u,
    lobes: u32,
    // How far the billows have drifted, in metres.
    drifted: vec3f,
    phase: f32,
    billow_size: f32,
    billow_depth: f32,
    octaves: u32,
    softness: f32,
    wisps: f32,
    density: f32,
    // The height of the flat underside, and the width of the blend between lobes, in metres.
    base: f32,
    blend: f32,
    seed: u32,
}

var<uniform> model: NoiseParameters;
// Centre and radius.
var<storage> lobes: array<vec4f>;
// The density's factor in each layer of voxels.
var<storage> profile: array<f32>;
var scalars_out: texture_storage_3d<rgba16float, write>;

fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
    let near = max(width - abs(a - b), 0.0) / width;
    return min(a, b) - 0.25 * width * near * near;
}

// The density's factor at a height in metres.
fn profile_at(height: f32) -> f32 {
    let layer = clamp((height - model.origin.y) / model.voxel - 0.5, 0.0, f32(model.size.y - 1u));
    return mix(profile[u32(layer)], profile[min(u32(layer) + 1u, model.size.y - 1u)], fract(layer));
}

fn density_at(at: vec3f) -> f32 {
    var gap = 1e9;
    for (var i = 0u; i < model.lobes; i++) {
        gap = smooth_min(gap, distance(at, lobes[i].xyz) - lobes[i].w, model.blend);
    }
    let depth = model.billow_depth * model.billow_size;
    let edge = max(model.softness, 1.5 * model.voxel);
    if gap > depth + edge + model.wisps * model.billow_size {
        return 0.0;
    }
    let pattern = (at - model.drifted) / model.billow_size;
    // Bending the pattern hides the cellular noise's straight edges.
    var place = pattern + 0.25 * noise(pattern * 1.3, model.phase, model.seed + 7u);
    var height = depth;
    var voxels_across = model.billow_size / model.voxel;
    var carved = 0.0;
    for (var octave = 0u; octave < model.octaves; octave++) {
        let spacing = cell_noise(place, model.phase, model.seed + octave);
        // Squaring gives domes; 0.28 is its mean. Those as small as a voxel would only shimmer.
        carved += height * saturate(voxels_across - 1.0) * (spacing * spacing - 0.28);
        place = ASKEW * place * 2.2;
        voxels_across /= 2.2;
        height *= 0.47;
    }
    let underside = 1.0 - smoothstep(0.0, 1.5 * model.billow_size, at.y - model.base);
    let fray = rough_noise(pattern * vec3f(2.5, 4.0, 2.5), model.phase, model.seed + 9u).x;
    let wisp = model.wisps * model.billow_size * (0.15 + 0.85 * underside);
    let surface = -smooth_min(-(gap + carved), at.y - model.base - 0.35 * carved, model.blend) + 0.35 * wisp * fray;
    let inside = saturate(0.5 - surface / (edge + wisp));
    // The wisps lift the profile in patches, or it would cut the underside level.
    let lift = model.wisps * model.billow_size * max(0.25 + 0.6 * noise(pattern * 0.8, model.phase, model.seed + 11u).x + 0.15 * fray, 0.0);
    return model.density * profile_at(at.y - lift) * inside * inside * (3.0 - 2.0 * inside);
}

@compute @workgroup_size(8, 8, 2)
fn main(@builtin(global_invocation_id) voxel: vec3u) {
    if all(voxel < model.size) {
        textureStore(scalars_out, voxel, vec4f(density_at(model.origin + (vec3f(voxel) + 0.5) * model.voxel), 0.0, 0.0, 0.0));
    }
}
