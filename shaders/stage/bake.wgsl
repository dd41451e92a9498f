// Bakes the lightmap and the probes, by rays against the static objects. Each round of `bounce` reads the light that
// left the surfaces in the round before.
// import stage/chart
// import stage/probe
// import stage/sky

// Keeps a ray clear of the surface that it leaves, in cards.
const LIFT = 0.002;
// The radius of a lamp with soft shadows, in cards, and of such a sun, in radians.
const SOFT_RADIUS = 0.02;
const SHADOW_RAYS = 8u;
const AMBIENT_RAYS = 1024u;
const GOLDEN_TURN = 0.618034;

struct Work {
    // The first row or probe of this dispatch.
    first: u32,
    rays: u32,
    sky_turn: f32,
    sky_intensity: f32,
}

var<uniform> work: Work;
var smooth_sampler: sampler;
var leaving: texture_2d<f32>;
var arriving: texture_2d<f32>;
var new_leaving: texture_storage_2d<rgba16float, write>;
var new_arriving: texture_storage_2d<rgba16float, write>;
var lightmap: texture_storage_2d<rgba16float, write>;
// w is 0 for the ambient probe, which sees nothing but the sky.
var<storage> places: array<vec4f>;
var<storage, read_write> probes: array<Probe>;

fn finite_half(light: vec3f) -> vec4f {
    return vec4f(min(light, vec3f(6e4)), 1.0);
}

// Moves a point that is buried in a prop out by the shortest way above ground, so that neither light nor darkness
// leaks from inside.
fn dug_out(start: vec3f, among: u32) -> vec3f {
    var point = start;
    for (var left = among & ~1u; left != 0u; left &= left - 1u) {
        let solid = scene.solids[firstTrailingBit(left)];
        let own = (solid.inward * vec4f(point, 1.0)).xyz;
        let curved = select(vec3f(0.0), vec3f(1.0, f32(solid.shape == SPHERE), 1.0), solid.shape != BOX);
        if solid.shape == PANEL || any(abs(own) >= vec3f(1.0)) || length(own * curved) >= 1.0 {
            continue;
        }
        var shortest = vec3f(FAR);
        for (var axis = 0u; axis < 3u; axis++) {
            let along = select(on_face(2u * axis, vec2f(0.0), 1.0), curved, curved[axis] > 0.0);
            let outward = own * along + 1e-4 * along;
            let way = (solid.outward * vec4f(normalize(outward) - outward, 0.0)).xyz;
            let lifted = way * (1.0 + LIFT / max(length(way), 1e-6));
            if length(lifted) < length(shortest) && point.y + lifted.y > min(point.y, 0.0) {
                shortest = lifted;
            }
        }
        point += select(vec3f(0.0), shortest, shortest.x < FAR);
    }
    return point;
}

fn incoming(origin: vec3f, direction: vec3f, among: u32) -> vec3f {
    let hit = trace(origin, direction, among, false);
    if hit.solid == NOTHING {
        return work.sky_intensity * sky_light(direction, work.sky_turn);
    }
    let inward = scene.solids[hit.solid].inward;
    let point = (inward * vec4f(origin + hit.distance * direction, 1.0)).xyz;
    let normal = own_normal(scene.solids[hit.solid].shape, point, (inward * vec4f(direction, 0.0)).xyz);
    let place = in_lightmap(chart_of(hit.solid, point, normal), vec2f(0.0), textureDimensions(leaving));
    return textureSampleLevel(leaving, smooth_sampler, place, 0.0).rgb;
}

// The `number`th of `count` points spread evenly over the unit square.
fn spread_point(number: u32, count: u32) -> vec2f {
    return vec2f((f32(number) + 0.5) / f32(count), fract(0.5 + f32(number) * GOLDEN_TURN));
}

// 1 if a point sees the `number`th of several points on a lamp.
fn sees(lamp: Lamp, point: vec3f, number: u32) -> f32 {
    if (lamp.flags & CASTS_SHADOWS) == 0u {
        return 1.0;
    }
    let reach = vec2f(lamp.half_width, lamp.half_height) + select(0.0, SOFT_RADIUS, (lamp.flags & SOFT_SHADOWS) != 0u);
    let across = reach * (2.0 * spread_point(number, SHADOW_RAYS) - 1.0);
    let line = select(lamp.position - point, lamp.back, lamp.kind == SUN) + across.x * lamp.right + across.y * lamp.up;
    return f32(trace(point, line, scene.casters, true).distance >= select(1.0, FAR, lamp.kind == SUN));
}

// The mean direct light over a texel, from the lamps that have all of `flags`.
fn direct_light(texel: vec2u, size: vec2u, flags: u32) -> vec3f {
    var sum = vec3f(0.0);
    for (var number = 0u; number < scene.lamp_count; number++) {
        let lamp = scene.lamps[number];
        for (var ray = 0u; ray < SHADOW_RAYS && (lamp.flags & flags) == flags; ray++) {
            // Shuffled, so that the place in the texel and the place on the lamp do not move together.
            let spot = spot_at(vec2f(texel) + spread_point(3u * ray % SHADOW_RAYS, SHADOW_RAYS), size);
            let point = dug_out(spot.point + LIFT * spot.normal, scene.present);
            let light = arrival(lamp, select(point, spot.point, distance(point, spot.point) < 2.0 * LIFT));
            sum += light.colour * saturate(dot(spot.normal, light.towards)) * sees(lamp, point, ray);
        }
    }
    return sum / f32(SHADOW_RAYS);
}

@compute @workgroup_size(8, 8)
fn bounce(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(new_leaving);
    let texel = id.xy + vec2u(0u, work.first);
    let spot = spot_at(vec2f(texel) + 0.5, size);
    if any(texel >= size) || ((scene.present >> spot.solid) & 1u) == 0u {
        return;
    }
    let origin = dug_out(spot.point + LIFT * spot.normal, scene.present);
    let axes = axes_facing(spot.normal);
    // Neighbours turn their rays by different amounts, so the blur in `finish` evens them out.
    let turn = fract(dot(vec2f(texel), vec2f(0.754878, 0.56984)));
    var light = vec3f(0.0);
    for (var ray = 0u; ray < work.rays; ray++) {
        let even = spread_point(ray, work.rays);
        let angle = 2.0 * PI * (even.y + turn);
        let direction = axes * vec3f(sqrt(even.x) * vec2f(cos(angle), sin(angle)), sqrt(1.0 - even.x));
        light += incoming(origin, direction, scene.present) / f32(work.rays);
    }
    textureStore(new_arriving, texel, finite_half(light));
    textureStore(new_leaving, texel, finite_half(scene.solids[spot.solid].colour * (light + direct_light(texel, size, 0u))));
}

// Adds the baked direct light to the bounced light, which is coarser.
@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(lightmap);
    let texel = id.xy + vec2u(0u, work.first);
    let spot = spot_at(vec2f(texel) + 0.5, size);
    if any(texel >= size) || ((scene.present >> spot.solid) & 1u) == 0u {
        return;
    }
    var light = direct_light(texel, size, IN_LIGHTMAP);
    for (var tap = 0u; tap < 9u; tap++) {
        let shift = 0.7 * (vec2f(vec2u(tap % 3u, tap / 3u)) - 1.0);
        let place = in_lightmap(spot.chart, shift, textureDimensions(arriving));
        light += textureSampleLevel(arriving, smooth_sampler, place, 0.0).rgb / 9.0;
    }
    textureStore(lightmap, texel, finite_half(light));
}

@compute @workgroup_size(1, 32)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    let number = work.first + id.y;
    if number >= arrayLength(&places) {
        return;
    }
    let is_ambient = places[number].w == 0.0;
    let among = select(scene.present, 0u, is_ambient);
    let origin = dug_out(places[number].xyz, among);
    let rays = select(work.rays & ~1u, AMBIENT_RAYS, is_ambient);
    var probe = Probe();
    for (var ray = 0u; ray < rays; ray++) {
        // Opposite rays come in pairs, so that even light has no direction at all.
        let even = spread_point(ray / 2u, rays / 2u);
        let ring = sqrt(1.0 - even.x * even.x) * vec2f(cos(2.0 * PI * even.y), sin(2.0 * PI * even.y));
        let direction = select(1.0, -1.0, ray % 2u == 1u) * vec3f(ring.x, even.x, ring.y);
        probe = plus(probe, probe_of(direction, incoming(origin, direction, among)), 4.0 / f32(rays));
    }
    probe.occlusion = vec4f(1.0);
    for (var lamp_number = 0u; lamp_number < scene.lamp_count && !is_ambient; lamp_number++) {
        let lamp = scene.lamps[lamp_number];
        var seen = 0.0;
        for (var ray = 0u; ray < SHADOW_RAYS; ray++) {
            seen += sees(lamp, origin, ray) / f32(SHADOW_RAYS);
        }
        probe.occlusion -= lamp.channel * (1.0 - seen);
        let light = arrival(lamp, origin);
        probe = plus(probe, probe_of(light.towards, light.colour), select(0.0, seen, (lamp.flags & IN_PROBES) != 0u));
    }
    probes[number] = probe;
}
