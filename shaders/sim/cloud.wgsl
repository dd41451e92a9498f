// A modelled volume: a smooth union of lobes, carved by octaves of round billows.
// import common/noise

struct Cloud {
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

var<uniform> cloud: Cloud;
// Centre and radius.
var<storage> lobes: array<vec4f>;
var matter_out: texture_storage_3d<rgba16float, write>;

fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
    let near = max(width - abs(a - b), 0.0) / width;
    return min(a, b) - 0.25 * width * near * near;
}

fn density_at(at: vec3f) -> f32 {
    var gap = 1e9;
    for (var i = 0u; i < cloud.lobes; i++) {
        gap = smooth_min(gap, distance(at, lobes[i].xyz) - lobes[i].w, cloud.blend);
    }
    let depth = cloud.billow_depth * cloud.billow_size;
    let edge = max(cloud.softness, 1.5 * cloud.voxel);
    if gap > depth + edge + cloud.wisps * cloud.billow_size {
        return 0.0;
    }
    let pattern = (at - cloud.drifted) / cloud.billow_size;
    // Bending the pattern hides its cells' straight edges.
    var place = pattern + 0.25 * noise(pattern * 1.3, cloud.phase, cloud.seed + 7u);
    var height = depth;
    var voxels_across = cloud.billow_size / cloud.voxel;
    var carved = 0.0;
    for (var octave = 0u; octave < cloud.octaves; octave++) {
        let spacing = cell_noise(place, cloud.phase, cloud.seed + octave);
        // Squaring gives domes; 0.28 is its mean. Those as small as a voxel would only shimmer.
        carved += height * saturate(voxels_across - 1.0) * (spacing * spacing - 0.28);
        place = ASKEW * place * 2.2;
        voxels_across /= 2.2;
        height *= 0.47;
    }
    let underside = 1.0 - smoothstep(0.0, 1.5 * cloud.billow_size, at.y - cloud.base);
    let fray = rough_noise(pattern * vec3f(2.5, 4.0, 2.5), cloud.phase, cloud.seed + 9u).x;
    let wisp = cloud.wisps * cloud.billow_size * (0.15 + 0.85 * underside);
    let surface = -smooth_min(-(gap + carved), at.y - cloud.base - 0.35 * carved, cloud.blend) + 0.35 * wisp * fray;
    let inside = saturate(0.5 - surface / (edge + wisp));
    return cloud.density * inside * inside * (3.0 - 2.0 * inside);
}

@compute @workgroup_size(8, 8, 2)
fn main(@builtin(global_invocation_id) voxel: vec3u) {
    if all(voxel < cloud.size) {
        textureStore(matter_out, voxel, vec4f(density_at(cloud.origin + (vec3f(voxel) + 0.5) * cloud.voxel), 0.0, 0.0, 0.0));
    }
}
