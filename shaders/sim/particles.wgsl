// What both kinds of particle share: their numbering, their random traits and their birth.
//
// Particles are numbered in the order of birth and stored in a ring. All that is random about one follows from its
// number, so only its position and time of birth are stored.
// import sim/step
// import sim/emitter
// import sim/splat

struct ParticleParameters {
    colliders: PrimitiveRange,
    // Turns the emitter's own axes into the world's.
    rotation: mat3x4f,
    // The density, temperature and fuel of a particle.
    levels: vec3f,
    emitter: u32,
    // The numbers of those that may be alive, and the first of those born in this step.
    first: u32,
    first_newborn: u32,
    end: u32,
    capacity: u32,
    // In seconds: the part of the step that is taken, and the part of the step in which particles are born.
    during: vec2f,
    births: vec2f,
    seed: u32,
    life: f32,
    radius: f32,
    variation: f32,
    // In seconds.
    shutter: f32,
    // How many particles each one stands for.
    weight: f32,
    gravity: f32,
    drag: f32,
    // Ballistic: the cosines of the launch cone's inner and outer angle, the speed and its variation.
    launch: vec4f,
    jets: u32,
    // In radians.
    jet_width: f32,
    bounce: f32,
    // The share of a particle's velocity that the air takes on.
    inherit: f32,
    // Tracers: m/s of curl noise, one over its size, its phase, and the random walk in m/√s.
    swirl: vec4f,
    // Ballistic: in 1/m.
    drag_by_speed: f32,
    lumpiness: f32,
}

// Samples of the curves over a particle's life.
const LIFE_SAMPLES = 64u;
// Tries at a point inside the emitter's shape.
const BIRTH_TRIES = 12u;

var<uniform> particles: ParticleParameters;
// The size, the drawn density and the trail's strength.
var<storage> over_life: array<vec4f>;

// Three numbers from 0 to 1, for one of a particle's traits.
fn trait_of(number: u32, kind: u32) -> vec3f {
    let key = hash(hash(number ^ particles.seed) + kind * 0x9e3779b9u);
    return vec3f(unit_from(key), unit_from(hash(key + 1u)), unit_from(hash(key + 2u)));
}

// A few are full-sized, and most are small.
fn size_share(number: u32) -> f32 {
    let random = trait_of(number, 0u).x;
    return 1.0 - particles.variation * (1.0 - random * random * random);
}

fn life_of(number: u32) -> f32 {
    return particles.life * (1.0 - particles.variation * trait_of(number, 0u).y);
}

// The radius in metres, the drawn density and the trail's strength, at an age in seconds.
fn state_at(number: u32, age: f32) -> vec3f {
    let place = saturate(age / life_of(number)) * f32(LIFE_SAMPLES - 1u);
    let first = min(u32(place), LIFE_SAMPLES - 2u);
    let state = mix(over_life[first], over_life[first + 1u], place - f32(first));
    return vec3f(state.x * particles.radius * size_share(number), state.yz);
}

fn birth_time(number: u32) -> f32 {
    let share = (f32(number - particles.first_newborn) + 0.5) / f32(particles.end - particles.first_newborn);
    return mix(particles.births.x, particles.births.y, share);
}

fn is_newborn(number: u32) -> bool {
    return number - particles.first >= particles.first_newborn - particles.first;
}

struct Birthplace {
    position: vec3f,
    // Of the emitter's shape there.
    velocity: vec3f,
}

// By rejection sampling in one of the emitter's primitives, weighted by its noise. A shape too thin for that gets a
// Newton step on to its surface.
fn birthplace(number: u32, birth: f32) -> Birthplace {
    let range = emitters[particles.emitter].range;
    let primitive = min(range.first + u32(trait_of(number, 1u).x * f32(range.end - range.first)), range.end - 1u);
    let low = primitives[primitive].low;
    let size = primitives[primitive].high - low;
    let contrast = emitters[particles.emitter].contrast;
    var best = vec4f(low, FAR);
    for (var i = 0u; i < BIRTH_TRIES; i++) {
        let point = low + size * trait_of(number, 16u + i);
        let gap = max(primitive_distance(primitive, point), 0.0);
        if gap <= best.w {
            best = vec4f(point, gap);
        }
        let wanted = 1.0 + contrast * emitter_noise(particles.emitter, point).x;
        if gap == 0.0 && wanted > trait_of(number, 32u + i).x * (1.0 + contrast) {
            break;
        }
    }
    let position = best.xyz - best.w * primitive_normal(primitive, best.xyz, 0.01 * length(size));
    let velocity = primitive_velocity(primitive, position);
    // The shape is placed where it is at the step's end.
    return Birthplace(position - velocity * (particles.during.y - birth), velocity);
}

fn air_velocity(position: vec3f) -> vec3f {
    let place = (position - step.origin) / step.dx;
    return textureSampleLevel(centred_velocity, smooth_sampler, place / vec3f(step.mac_size), 0.0).xyz;
}

// Draws a particle into a frame, smeared over the shutter's time. `scale` multiplies its radius.
fn draw_particle(number: u32, position: vec3f, velocity: vec3f, age: f32, scale: f32, filament: u32) {
    let state = state_at(number, age) * vec3f(scale, 1.0, 1.0);
    if age >= 0.0 && age < life_of(number) && state.y > 0.0 {
        let streak = 0.5 * min(particles.shutter, 2.0 * age) * velocity;
        let levels = particles.levels * state.y;
        let values = SplatValues(levels.x * particles.weight, levels.yz, 0u);
        splat_tube(vec4f(position - streak, state.x), vec4f(position + streak, state.x), values, true, filament, hash(number));
    }
}
