// The camera's rays, and what the march hands to the walks.
// import bake/film
// import bake/medium
// import common/random

var<storage, read_write> sums: array<atomic<i32>>;
// Start by start, for every ray: the distance along it in `START_UNIT`s, then a byte for the smoke's share there.
// 0 follows a ray's last start.
var<storage, read_write> starts: array<u32>;

const START_UNIT = 1.0 / 2048.0;

struct Ray {
    // Where it enters the medium.
    origin: vec3f,
    direction: vec3f,
    length: f32,
}

fn on_film(ray: vec2u) -> bool {
    return all(ray < film.size * film.rays);
}

fn camera_ray(ray: vec2u) -> Ray {
    let point = vec4f((vec2f(film.corner * film.rays + ray) + 0.5) / f32(film.rays), 1.0, 0.0);
    let origin = (film.origins * point).xyz;
    let heading = heading_along(normalize((film.directions * point).xyz));
    let near = ((1.0 - heading.rising) * vec3f(medium.size) - origin) * heading.inverse;
    let far = (heading.rising * vec3f(medium.size) - origin) * heading.inverse;
    // Whole steps from the origin, so that neighbouring rays sample alike.
    let entry = floor(max(max(near.x, near.y), max(near.z, 0.0)));
    return Ray(origin + entry * heading.direction, heading.direction, min(far.x, min(far.y, far.z)) - entry);
}

// Numbers the picture's rays along a Z curve, so that those near each other take neighbouring samples of a sequence.
fn ray_number(ray: vec2u) -> u32 {
    var bits = film.corner * film.rays + ray;
    bits = (bits | (bits << vec2u(8u))) & vec2u(0x00ff00ffu);
    bits = (bits | (bits << vec2u(4u))) & vec2u(0x0f0f0f0fu);
    bits = (bits | (bits << vec2u(2u))) & vec2u(0x33333333u);
    bits = (bits | (bits << vec2u(1u))) & vec2u(0x55555555u);
    return bits.x | (bits.y << 1u);
}

fn start_index(ray: vec2u, start: u32) -> u32 {
    return number_in(vec3u(film.size * film.rays, film.starts), vec3u(ray, start));
}

fn add(ray: vec2u, channel: u32, units: f32) {
    atomicAdd(&sums[sum_index(ray / film.rays, channel)], i32(round(units)));
}

fn add_three(ray: vec2u, channel: u32, units: vec3f) {
    add(ray, channel, units.x);
    add(ray, channel + 1u, units.y);
    add(ray, channel + 2u, units.z);
}
