// Marches the camera's rays: opacity, glow and the six lights' direct light, free of noise, and the walks' starts.
//
// A ray steps a voxel at a time, and all is linear between its steps. For a cell, whose rays run along z from one
// plane of voxel centres to the next, that is exact.
// import bake/rays

// A ray ends when less than this of it is left: half a step of a half float below 1.
const SPENT = 0.00024;
// The two points of Gauss-Legendre quadrature.
const GAUSS = vec2f(0.21132487, 0.78867513);
// The soft light's optical depth, as a share of the true one.
const SOFTENING = 0.2;
const GOLDEN = 0x9e3779b9u;

struct Node {
    fields: vec4f,
    depths: Six,
}

struct Seen {
    direct: Six,
    soft: Six,
    glow: vec3f,
    normal: vec3f,
    distance: f32,
}

// How far into a step the ray has lost the share `lost` of what it had at the step's start.
fn way_into_step(lost: f32, before: f32, after: f32) -> f32 {
    let depth = select(-log(max(1.0 - lost, 1e-20)), lost * (1.0 + 0.5 * lost), lost < 0.01);
    return saturate(2.0 * depth / max(before + sqrt(max(before * before + 2.0 * (after - before) * depth, 0.0)), 1e-20));
}

// Adds what is seen at the share `t` of a step. `cosines` are those between the ray and the lights.
fn look(seen: ptr<function, Seen>, before: Node, after: Node, cosines: Six, t: f32, weight: f32) {
    let here = mix(before.fields, after.fields, t);
    let sag = 0.5 * (after.fields.x - before.fields.x) * t * (t - 1.0);
    let a = mix(before.depths.a, after.depths.a, t) - sag * cosines.a;
    let b = mix(before.depths.b, after.depths.b, t) - sag * cosines.b;
    let direct = transmitted(Six(a, b));
    let soft = transmitted(Six(SOFTENING * a, SOFTENING * b));
    let scattered = weight * smoke_share(here);
    (*seen).direct.a += scattered * direct.a;
    (*seen).direct.b += scattered * direct.b;
    (*seen).soft.a += scattered * soft.a;
    (*seen).soft.b += scattered * soft.b;
    (*seen).glow += weight * glow_of(here);
    (*seen).distance += weight * t;
}

fn normal_at(point: vec3f) -> vec3f {
    var fall = vec3f();
    for (var axis = 0; axis < 3; axis++) {
        let next = vec3f(vec3i(axis) == vec3i(0, 1, 2));
        fall += next * (fields_at(point - next).x - fields_at(point + next).x);
    }
    return fall / max(length(fall), 1e-12);
}

fn march(id: vec2u, with_normals: bool) {
    if !on_film(id) {
        return;
    }
    let ray = camera_ray(id);
    let heading = heading_along(ray.direction);
    let cosines = towards_lights(ray.direction);
    // Starts lie at even steps of opacity, so that each walk carries the same share of the picture.
    let jitter = unit_from(ray_number(id) * GOLDEN);
    var started = 0u;
    var seen = Seen();
    var opacity = 0.0;
    var before = Node(fields_at(ray.origin), Six());
    for (var along = 0.0; along < ray.length && opacity < 1.0 - SPENT; along += 1.0) {
        along += max(floor(empty_ahead(ray.origin + along * ray.direction, heading)) - 1.0, 0.0);
        let point = ray.origin + (along + 1.0) * ray.direction;
        let here = fields_at(point);
        let after = Node(here, depths_at(point, here));
        let depth = 0.5 * (before.fields.x + here.x);
        if depth > 0.0 {
            let lost = select(1.0 - exp(-depth), depth * (1.0 - 0.5 * depth), depth < 0.01);
            let weight = (1.0 - opacity) * lost;
            let first = way_into_step(GAUSS.x * lost, before.fields.x, here.x);
            let second = way_into_step(GAUSS.y * lost, before.fields.x, here.x);
            look(&seen, before, after, cosines, first, 0.5 * weight);
            look(&seen, before, after, cosines, second, 0.5 * weight);
            seen.distance += weight * along;
            if with_normals {
                seen.normal += weight * normal_at(point + (0.5 * (first + second) - 1.0) * ray.direction);
            }
            for (; started < film.starts; started++) {
                let beyond = (f32(started) + jitter) / f32(film.starts) - opacity;
                if beyond >= weight {
                    break;
                }
                let t = way_into_step(max(beyond, 0.0) / (1.0 - opacity), before.fields.x, here.x);
                let share = u32(255.0 * smoke_share(mix(before.fields, here, t)) + 0.5);
                starts[start_index(id, started)] = (max(u32((along + t) / START_UNIT), 1u) << 8u) | share;
            }
            opacity += weight;
        }
        before = after;
    }
    for (; started < film.starts; started++) {
        starts[start_index(id, started)] = 0u;
    }
    if opacity > 0.0 {
        let units = 1.0 / (RAY_UNIT * f32(film.rays * film.rays));
        let phases = lobes(ray.direction);
        add(id, OPACITY, units * opacity);
        add(id, DEPTH, units * seen.distance / film.reach);
        add_three(id, DIRECT, units * medium.albedo * phases.a * seen.direct.a);
        add_three(id, DIRECT + 3u, units * medium.albedo * phases.b * seen.direct.b);
        add_three(id, DIRECT + 6u, units * seen.glow);
        add_three(id, SOFT, units * seen.soft.a);
        add_three(id, SOFT + 3u, units * seen.soft.b);
        if with_normals {
            add_three(id, NORMAL, units * seen.normal);
        }
    }
}

@compute @workgroup_size(8, 8)
fn light(@builtin(global_invocation_id) id: vec3u) {
    march(id.xy, false);
}

@compute @workgroup_size(8, 8)
fn light_and_normals(@builtin(global_invocation_id) id: vec3u) {
    march(id.xy, true);
}
