// Ray marching, for all that can be had without noise: opacity, depth, normals, the glow that is seen directly, and
// single scattering from the six lights. It also marks the points from which bake/path_tracer goes on.
//
// A ray steps a voxel at a time, and extinction is linear between its steps. For a cell, whose rays run along z from
// one plane of voxel centres to the next, that is exact. Each step is integrated over the opacity that it adds and not
// over its length, so two quadrature points are enough however dense the voxel is.
// import bake/camera_rays
// import bake/phase_function

// Past this optical depth, transmittance is under half a step of a half float below 1.
const OPAQUE = 8.335;
// The two points of Gauss-Legendre quadrature, from 0 to 1.
const GAUSS = vec2f(0.21132487, 0.78867513);
// The soft light's optical depth, as a share of the true one.
const SOFTENING = 0.2;
// Below this, 1 - exp(-x) and its inverse lose their digits, and a series takes over.
const SERIES_LIMIT = 0.01;

// The medium at one end of a step.
struct StepEnd {
    properties: vec4f,
    optical_depth: PerLight,
}

// Integrals along a ray, over its opacity.
struct Integrals {
    direct: PerLight,
    soft: PerLight,
    glow: vec3f,
    normal: vec3f,
    distance: f32,
}

fn opacity_of(optical_depth: f32) -> f32 {
    return select(1.0 - exp(-optical_depth), optical_depth * (1.0 - 0.5 * optical_depth), optical_depth < SERIES_LIMIT);
}

// How far into a step, from 0 to 1, the ray has lost the share `lost` of what it had at the step's start. `before` and
// `after` are the extinction at the step's ends, so optical depth is a quadratic, which this solves.
fn invert_opacity(lost: f32, before: f32, after: f32) -> f32 {
    let optical_depth = select(-log(max(1.0 - lost, 1e-20)), lost * (1.0 + 0.5 * lost), lost < SERIES_LIMIT);
    let discriminant = before * before + 2.0 * (after - before) * optical_depth;
    return saturate(2.0 * optical_depth / max(before + sqrt(max(discriminant, 0.0)), 1e-20));
}

// Adds the quadrature point at the share `t` of a step. `cosines` are those between the ray and the lights.
fn accumulate(sum: ptr<function, Integrals>, before: StepEnd, after: StepEnd, cosines: PerLight, t: f32, weight: f32) {
    let here = mix(before.properties, after.properties, t);
    // As in `optical_depth_at`: from the chord down to the parabola.
    let sag = 0.5 * (after.properties.x - before.properties.x) * t * (t - 1.0);
    let a = mix(before.optical_depth.a, after.optical_depth.a, t) - sag * cosines.a;
    let b = mix(before.optical_depth.b, after.optical_depth.b, t) - sag * cosines.b;
    let direct = transmittance(PerLight(a, b));
    let soft = transmittance(PerLight(SOFTENING * a, SOFTENING * b));
    let smoke_weight = weight * smoke_share(here);
    (*sum).direct.a += smoke_weight * direct.a;
    (*sum).direct.b += smoke_weight * direct.b;
    (*sum).soft.a += smoke_weight * soft.a;
    (*sum).soft.b += smoke_weight * soft.b;
    (*sum).glow += weight * glow_of(here);
    (*sum).distance += weight * t;
}

// The direction in which extinction falls, by central differences.
fn normal_at(point: vec3f) -> vec3f {
    var fall = vec3f();
    for (var axis = 0; axis < 3; axis++) {
        let next = vec3f(vec3i(axis) == vec3i(0, 1, 2));
        fall += next * (properties_at(point - next).x - properties_at(point + next).x);
    }
    return fall / max(length(fall), 1e-12);
}

fn march(id: vec2u, with_normals: bool) {
    if !on_film(id) {
        return;
    }
    let ray = camera_ray(id);
    let traversal = traversal_along(ray.direction);
    let cosines = towards_lights(ray.direction);
    // Starts are stratified over opacity, so that each path carries the same share of the picture.
    let jitter = unit_from(morton_index(id) * GOLDEN_RATIO_BITS);
    var start = 0u;
    var sum = Integrals();
    var opacity = 0.0;
    var whole_depth = 0.0;
    var before = StepEnd(properties_at(ray.origin), PerLight());
    for (var along = 0.0; along < ray.length && whole_depth < OPAQUE * max(medium.shadow_density, 1.0); along += 1.0) {
        let empty_steps = floor(empty_ahead(ray.origin + along * ray.direction, traversal));
        along += max(empty_steps - 1.0, 0.0);
        let point = ray.origin + (along + 1.0) * ray.direction;
        let here = properties_at(point);
        let after = StepEnd(here, optical_depth_at(point, here));
        let optical_depth = 0.5 * (before.properties.x + here.x);
        if optical_depth > 0.0 && whole_depth < OPAQUE {
            let lost = opacity_of(optical_depth);
            let added_opacity = (1.0 - opacity) * lost;
            let first = invert_opacity(GAUSS.x * lost, before.properties.x, here.x);
            let second = invert_opacity(GAUSS.y * lost, before.properties.x, here.x);
            accumulate(&sum, before, after, cosines, first, 0.5 * added_opacity);
            accumulate(&sum, before, after, cosines, second, 0.5 * added_opacity);
            sum.distance += added_opacity * along;
            if with_normals {
                sum.normal += added_opacity * normal_at(point + (0.5 * (first + second) - 1.0) * ray.direction);
            }
            for (; start < film.starts_per_ray; start++) {
                let opacity_to_go = (f32(start) + jitter) / f32(film.starts_per_ray) - opacity;
                if opacity_to_go >= added_opacity {
                    break;
                }
                let t = invert_opacity(max(opacity_to_go, 0.0) / (1.0 - opacity), before.properties.x, here.x);
                let share = smoke_share(mix(before.properties, here, t));
                path_starts[start_index(id, start)] = pack_start(along + t, share);
            }
            opacity += added_opacity;
        }
        whole_depth += optical_depth;
        before = after;
    }
    for (; start < film.starts_per_ray; start++) {
        path_starts[start_index(id, start)] = 0u;
    }
    if opacity > 0.0 {
        let shown_share = opacity_of(whole_depth / medium.shadow_density) / opacity;
        let units = shown_share / (RAY_UNIT * f32(film.rays_across * film.rays_across));
        let phase = phase_to_lights(ray.direction);
        add_to_film(id, OPACITY, units * opacity);
        add_to_film(id, DEPTH, units * sum.distance / film.depth_unit);
        add_three_to_film(id, DIRECT, units * medium.albedo * phase.a * sum.direct.a);
        add_three_to_film(id, DIRECT + 3u, units * medium.albedo * phase.b * sum.direct.b);
        add_three_to_film(id, DIRECT + MAPS, units * sum.glow);
        add_three_to_film(id, SOFT, units * sum.soft.a);
        add_three_to_film(id, SOFT + 3u, units * sum.soft.b);
        if with_normals {
            add_three_to_film(id, NORMAL, units * sum.normal);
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
