// Writes the bricks of a sparse frame. An invocation writes two voxels that lie side by side along x.
// import common/grid

struct Storing {
    size: vec3u,
    channels: u32,
    count: u32,
}

// Bricks in a row of the dispatch.
const STORE_ROW = 64u;

var<uniform> storing: Storing;
var<storage> stored_bricks: array<u32>;
var<storage, read_write> voxels_out: array<u32>;

struct Pair {
    // The brick's place among the stored ones, and the pair's number in the brick.
    place: u32,
    number: u32,
    // The first of the two.
    voxel: vec3u,
}

fn pair_of(id: vec3u) -> Pair {
    let place = min(id.z * STORE_ROW + id.y, storing.count - 1u);
    let brick = place_in((storing.size + BRICK - 1u) / BRICK, stored_bricks[place]);
    return Pair(place, id.x, brick * BRICK + place_in(vec3u(BRICK), 2u * id.x));
}

fn store_pair(id: vec3u, pair: Pair, first: vec3f, second: vec3f) {
    let inside = vec2f(f32(all(pair.voxel < storing.size)), f32(all(pair.voxel + vec3u(1u, 0u, 0u) < storing.size)));
    let channels = select(0u, storing.channels, id.z * STORE_ROW + id.y < storing.count);
    for (var channel = 0u; channel < channels; channel++) {
        let word = (pair.place * storing.channels + channel) * (BRICK_VOXELS / 2u) + pair.number;
        voxels_out[word] = pack2x16float(vec2f(first[channel], second[channel]) * inside);
    }
}
