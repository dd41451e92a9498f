// Particles that ride the flow, and are drawn into frames as density. Unlike the grid they do not blur, so they keep
// thin sheets and filaments.
// import sim/particles

// The time of birth of one that a collider has swallowed.
const SWALLOWED = -1e9;

// The position at the step's start, and the time of birth.
var<storage, read_write> tracers: array<vec4f>;

fn tracer_velocity(position: vec3f) -> vec3f {
    let swirl = particles.swirl.x * curl_noise(position * particles.swirl.y, particles.swirl.z, particles.seed);
    return air_velocity(position) + swirl - vec3f(0.0, particles.gravity, 0.0);
}

// The position at the end of the part of the step that is taken, and the velocity there: by Ralston's third-order
// Runge-Kutta method (Bridson, appendix A), with a random walk.
fn advected(number: u32, tracer: vec4f) -> mat2x3f {
    let time = max(particles.during.y - max(particles.during.x, tracer.w), 0.0);
    let first = tracer_velocity(tracer.xyz);
    let second = tracer_velocity(tracer.xyz + 0.5 * time * first);
    let third = tracer_velocity(tracer.xyz + 0.75 * time * second);
    // Each part has a variance of 1.
    let random = sqrt(12.0) * (trait_of(number, bitcast<u32>(particles.during.x) | 64u) - 0.5);
    let walk = particles.swirl.w * random * time * inverseSqrt(step.dt);
    var position = tracer.xyz + time * (2.0 * first + 3.0 * second + 4.0 * third) / 9.0 + walk;
    if step.open_low.y == 0.0 {
        position.y = step.origin.y + abs(position.y - step.origin.y);
    }
    return mat2x3f(position, third);
}

@compute @workgroup_size(64)
fn spawn(@builtin(global_invocation_id) id: vec3u) {
    if id.x < particles.end - particles.first_newborn {
        let number = particles.first_newborn + id.x;
        let birth = birth_time(number);
        tracers[number % particles.capacity] = vec4f(birthplace(number, birth).position, birth);
    }
}

@compute @workgroup_size(64)
fn advect(@builtin(global_invocation_id) id: vec3u) {
    if id.x < particles.end - particles.first {
        let number = particles.first + id.x;
        let tracer = tracers[number % particles.capacity];
        let position = advected(number, tracer)[0];
        let is_swallowed = nearest_primitive(particles.colliders, position).distance < 0.0;
        tracers[number % particles.capacity] = vec4f(position, select(tracer.w, SWALLOWED, is_swallowed));
    }
}

@compute @workgroup_size(64)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if id.x < particles.end - particles.first {
        let number = particles.first + id.x;
        let tracer = tracers[number % particles.capacity];
        let now = advected(number, tracer);
        draw_particle(number, now[0], now[1], particles.during.y - tracer.w, 1.0, id.y);
    }
}
