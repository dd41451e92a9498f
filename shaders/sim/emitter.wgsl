// How strongly an emitter acts at a point.
// import sim/stamp
// import common/noise

struct Source {
    outline: Outline,
    // Density, temperature and fuel.
    levels: vec3f,
    expansion: f32,
    velocity: vec3f,
    outward: f32,
    centre: vec3f,
    inherit: f32,
    // The share of the way to the emitter's velocity that the air goes in this step.
    grip: f32,
    softness: f32,
    frequency: f32,
    contrast: f32,
    roughness: f32,
    gusts: f32,
    phase: f32,
    seed: u32,
}

var<storage> sources: array<Source>;

struct Touch {
    cover: f32,
    stamp: u32,
    noise: vec3f,
}

fn touch_of(index: u32, at: vec3f, width: f32) -> Touch {
    let nearest = nearest_stamp(sources[index].outline, at);
    let edge = max(width, sources[index].softness);
    let roughness = sources[index].roughness;
    if nearest.distance > edge + roughness {
        return Touch(0.0, nearest.stamp, vec3f(0.0));
    }
    let pattern = (at - sources[index].centre) * sources[index].frequency;
    let noise = clamp(rough_noise(pattern, sources[index].phase, sources[index].seed), vec3f(-1.0), vec3f(1.0));
    return Touch(coverage(nearest.distance - roughness * noise.z, edge) * stamps[nearest.stamp].amount, nearest.stamp, noise);
}

// Multipliers around 1 for smoke, heat and fuel.
fn patches_of(index: u32, touch: Touch) -> vec3f {
    return max(1.0 + sources[index].contrast * vec3f(touch.noise.xy, 0.6 * touch.noise.y - 0.6 * touch.noise.x), vec3f(0.0));
}
