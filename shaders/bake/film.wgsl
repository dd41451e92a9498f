// The patch of the picture that is being traced, and the sums that its pixels collect.

struct Film {
    // From (x, y, 1), in pixels from the picture's top left corner, to a ray's origin and direction in the medium.
    origins: mat4x4f,
    directions: mat4x4f,
    corner: vec2u,
    size: vec2u,
    // The part of the patch that is kept, from its corner. The rest only feeds the filter.
    kept_corner: vec2u,
    kept_size: vec2u,
    // Along a pixel's side.
    rays: u32,
    // The points on an opaque ray from which walks set out. A thinner ray has fewer.
    starts: u32,
    // The side of the filter's tiles, in pixels.
    tile: u32,
    // The unit in which depth is summed, in voxels: about as far as a ray can run.
    reach: f32,
    // Metres towards the camera where the rays enter, and after `reach`.
    depth_range: vec2f,
    // Multiply the glow that is seen directly, and that which is scattered.
    glow_gains: vec2f,
}

var<uniform> film: Film;

// The sums of a pixel. They are whole numbers, so the order in which threads add to them changes nothing.
// These are premultiplied means over its rays, in `RAY_UNIT`s. Light is the six maps, then the glow's three colours.
const OPACITY = 0u;
const DEPTH = 1u;
const DIRECT = 2u;
// The six lights as if the smoke were thinner on their way. It looks much like scattered light, and has no noise.
const SOFT = 11u;
const NORMAL = 17u;
// These are totals over its walks, in `WALK_UNIT`s.
const WALKS = 20u;
const SCATTERED = 21u;

const LIGHTS = 9u;
const RAY_UNIT = 1.0 / 16777216.0;
const WALK_UNIT = 1.0 / 16384.0;

fn sum_index(pixel: vec2u, channel: u32) -> u32 {
    return (channel * film.size.y + pixel.y) * film.size.x + pixel.x;
}
