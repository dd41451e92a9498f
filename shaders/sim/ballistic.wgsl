// Thrown particles. `fly` works out each one's path through a step, and the other kernels splat along that path.
// import sim/particles

// A step's path: two straight legs, which meet where it bounced. Each point is a position and a time.
struct Flight {
    start: vec4f,
    corner: vec4f,
    end: vec4f,
    // At the end; and the time of birth.
    velocity: vec4f,
}

struct Hit {
    // Of the way. Above 1 for a miss.
    share: f32,
    normal: vec3f,
    velocity: vec3f,
}

// In voxels: how close to a collider a particle comes, and how far apart its path is tested.
const CLEARANCE = 0.6;
const MOST_TESTS = 96.0;
// The share of its speed along a surface that a particle keeps in a bounce, at least.
const SLIDING = 0.5;
// The balls in a chunk, and its turns in a life.
const LUMPS = 4u;
const TUMBLES = 3.0;

var<storage, read_write> flights: array<Flight>;

fn cone_direction(random: vec2f) -> vec3f {
    let y = mix(particles.launch.x, particles.launch.y, random.x);
    let angle = 2.0 * PI * random.y;
    return vec3f(cos(angle), 0.0, sin(angle)) * sqrt(max(1.0 - y * y, 0.0)) + vec3f(0.0, y, 0.0);
}

// In the emitter's own axes. A jet's fast particles keep to its axis and its slow ones fan out, which makes a spike.
fn launch_velocity(number: u32) -> vec3f {
    let random = trait_of(number, 2u);
    let slowness = particles.launch.w * random.z;
    if particles.jets == 0u {
        return cone_direction(random.xy) * particles.launch.z * (1.0 - slowness);
    }
    let jet = hash(number) % particles.jets;
    let jostle = trait_of(jet, 3u);
    let axis = cone_direction(vec2f((f32(jet) + jostle.x) / f32(particles.jets), 0.381966 * f32(jet) + 0.2 * jostle.y));
    let scatter = trait_of(number, 4u) + trait_of(number, 5u) - 1.0;
    let direction = safe_normalize(axis + particles.jet_width * (0.15 + 1.7 * random.z) * scatter);
    return direction * particles.launch.z * (0.5 + 0.5 * jostle.z) * (1.0 - slowness);
}

fn newborn(number: u32) -> Flight {
    let birth = birth_time(number);
    let place = birthplace(number, birth);
    let emitter = emitters[particles.emitter];
    let thrown = vec4f(launch_velocity(number), 0.0) * particles.rotation;
    let blown = emitter.velocity + emitter.outward * safe_normalize(place.position - emitter.centre);
    let gust = emitter.gusts * emitter_noise(particles.emitter, place.position).yzx;
    let point = vec4f(place.position, birth);
    return Flight(point, point, point, vec4f(thrown + blown + gust + place.velocity, birth));
}

fn first_hit(start: vec3f, way: vec3f) -> Hit {
    var hit = Hit(2.0, vec3f(0.0, 1.0, 0.0), vec3f(0.0));
    let height = start.y - step.origin.y;
    if step.open_low.y == 0.0 && way.y < 0.0 && height + way.y < 0.0 {
        hit.share = saturate(height / -way.y);
    }
    let has_colliders = particles.colliders.first < particles.colliders.end;
    let tests = select(0.0, clamp(ceil(length(way) / (CLEARANCE * step.voxel)), 1.0, MOST_TESTS), has_colliders);
    for (var i = 0.0; i < tests && i / tests < hit.share; i += 1.0) {
        let point = start + way * (i / tests);
        let nearest = nearest_primitive(particles.colliders, point);
        if nearest.distance < max(CLEARANCE * step.voxel, length(way) / tests) {
            let normal = primitive_normal(nearest.primitive, point, 0.1 * step.voxel);
            let surface = primitive_velocity(nearest.primitive, point);
            if dot(way - surface * step.dt, normal) < 0.0 {
                return Hit(i / tests, normal, surface);
            }
        }
    }
    return hit;
}

// The way gone and the velocity after `time`, under gravity and linear drag towards the air's velocity.
fn coast(velocity: vec3f, air: vec3f, drag: f32, time: f32) -> mat2x3f {
    let acceleration = vec3f(0.0, -particles.gravity, 0.0) + drag * (air - velocity);
    let x = drag * time;
    // The closed forms cancel for small x, where their series do not.
    let gained = select((1.0 - exp(-x)) / x, 1.0 - x / 2.0, x < 0.02);
    let gone = select((1.0 - gained) / x, 0.5 - x / 6.0, x < 0.02);
    return mat2x3f(time * (velocity + acceleration * time * gone), velocity + acceleration * time * gained);
}

@compute @workgroup_size(64)
fn fly(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= particles.end - particles.first {
        return;
    }
    let number = particles.first + id.x;
    var before = flights[number % particles.capacity];
    if is_newborn(number) {
        before = newborn(number);
    }
    let start = before.end;
    let birth = before.velocity.w;
    let end_time = max(min(particles.during.y, birth + life_of(number)), start.w);
    // Small particles have more surface for their weight.
    let lightness = inverseSqrt(max(size_share(number), 0.01));
    let air = air_velocity(start.xyz);
    // Quadratic drag is taken as the linear drag that brakes as much in this step.
    let time = max(end_time - start.w, 1e-6);
    let braking = lightness * particles.drag_by_speed * distance(before.velocity.xyz, air) * time;
    let drag = lightness * particles.drag + log(1.0 + braking) / time;
    let free = coast(before.velocity.xyz, air, drag, end_time - start.w);
    let hit = first_hit(start.xyz, free[0]);

    let corner = start + vec4f(free[0], end_time - start.w) * min(hit.share, 1.0);
    var flight = Flight(start, corner, corner, vec4f(free[1], birth));
    if hit.share <= 1.0 {
        let arriving = mix(before.velocity.xyz, free[1], hit.share) - hit.velocity;
        let inward = dot(arriving, hit.normal) * hit.normal;
        let leaving = (arriving - inward) * mix(SLIDING, 1.0, particles.bounce) - inward * particles.bounce + hit.velocity;
        let bounced = coast(leaving, air, drag, end_time - corner.w);
        // A second hit in one step ends the way there.
        let second = first_hit(corner.xyz, bounced[0]);
        flight.end = vec4f(corner.xyz + bounced[0] * min(second.share, 1.0), end_time);
        flight.velocity = vec4f(select(bounced[1], leaving, second.share <= 1.0), birth);
    }
    flights[number % particles.capacity] = flight;
}

// Where a leg has got to at the end of the part of the step that is taken.
fn reached(start: vec4f, end: vec4f) -> vec4f {
    return mix(start, end, saturate((particles.during.y - start.w) / max(end.w - start.w, 1e-9)));
}

fn leg_velocity(start: vec4f, end: vec4f) -> vec3f {
    return (end.xyz - start.xyz) / max(end.w - start.w, 1e-6);
}

// `is_momentum` is a constant in each entry point.
fn splat_flight(id: vec3u, is_momentum: bool) {
    if id.x >= particles.end - particles.first {
        return;
    }
    let number = particles.first + id.x;
    let flight = flights[number % particles.capacity];
    for (var leg = 0u; leg < 2u; leg++) {
        let start = select(flight.start, flight.corner, leg == 1u);
        let end = reached(start, select(flight.corner, flight.end, leg == 1u));
        let first = state_at(number, start.w - flight.velocity.w);
        let last = state_at(number, end.w - flight.velocity.w);
        let strength = 0.5 * (first.z + last.z);
        if end.w > start.w && strength > 0.0 {
            var values = SplatValues(strength * particles.levels.x * particles.weight, strength * particles.levels.yz, 0u);
            if is_momentum {
                values = SplatValues(strength * particles.weight, vec2f(0.0), velocity_key(particles.inherit * leg_velocity(start, end)));
            }
            splat_tube(vec4f(start.xyz, first.x), vec4f(end.xyz, last.x), values, false, id.y, hash(number) + bitcast<u32>(start.w));
        }
    }
}

// Smoke, heat and fuel, on the scalar grid.
@compute @workgroup_size(64)
fn leave_trail(@builtin(global_invocation_id) id: vec3u) {
    splat_flight(id, false);
}

// The share of each MAC cell that was swept, and the velocity for its air.
@compute @workgroup_size(64)
fn leave_momentum(@builtin(global_invocation_id) id: vec3u) {
    splat_flight(id, true);
}

// One of the balls that make a chunk: its offset in metres, and its share of the radius.
fn lump_of(number: u32, lump: u32, age: f32) -> vec4f {
    let random = trait_of(number, 6u + lump);
    let axis = safe_normalize(trait_of(number, 10u) - 0.5);
    let arm = safe_normalize(cross(axis, random - 0.5));
    let angle = 2.0 * PI * TUMBLES * age / life_of(number);
    let offset = (arm * cos(angle) + cross(axis, arm) * sin(angle) + axis * (random.x - 0.5)) * state_at(number, age).x;
    return vec4f(0.75 * particles.lumpiness * offset, 1.0 - 0.16 * particles.lumpiness * f32(lump + 1u));
}

@compute @workgroup_size(64)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if id.x < particles.end - particles.first {
        let number = particles.first + id.x;
        let flight = flights[number % particles.capacity];
        let has_bounced = particles.during.y > flight.corner.w && flight.end.w > flight.corner.w;
        let start = select(flight.start, flight.corner, has_bounced);
        let end = select(flight.corner, flight.end, has_bounced);
        let age = particles.during.y - flight.velocity.w;
        for (var lump = 0u; lump < select(1u, LUMPS, particles.lumpiness > 0.0); lump++) {
            let part = lump_of(number, lump, age);
            draw_particle(number, reached(start, end).xyz + part.xyz, leg_velocity(start, end), age, part.w, id.y);
        }
    }
}
