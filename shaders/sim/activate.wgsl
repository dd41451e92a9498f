// Lists the bricks that matter can reach in this step. All others hold zeros in every matter texture.
// import sim/step
// import sim/emitter
// import volume/list

struct Activation {
    // In bricks.
    reach: i32,
    sources: u32,
}

struct GrowingList {
    groups: array<atomic<u32>, 3>,
    count: atomic<u32>,
    numbers: array<u32>,
}

var<uniform> activation: Activation;
var<storage> occupied: array<u32>;
var<storage, read_write> was_wanted: array<u32>;
var<storage, read_write> list_out: GrowingList;

fn overlaps(low: vec3f, high: vec3f, brick: vec3u) -> bool {
    let side = f32(BRICK) * tick.voxel;
    return holds(low - side, high, tick.origin + vec3f(brick) * side);
}

fn is_emitted_into(brick: vec3u) -> bool {
    for (var source = 0u; source < activation.sources; source++) {
        let outline = sources[source].outline;
        let end = select(0u, outline.end, overlaps(outline.low, outline.high, brick));
        for (var i = outline.first; i < end; i++) {
            if overlaps(stamps[i].low, stamps[i].high, brick) {
                return true;
            }
        }
    }
    return false;
}

@compute @workgroup_size(4, 4, 4)
fn main(@builtin(global_invocation_id) brick: vec3u) {
    let bricks = (tick.voxels + BRICK - 1u) / BRICK;
    if any(brick >= bricks) {
        return;
    }
    let low = vec3u(max(vec3i(brick) - activation.reach, vec3i(0)));
    let span = min(brick + u32(activation.reach) + 1u, bricks) - low;
    var wanted = u32(is_emitted_into(brick));
    for (var i = 0u; i < span.x * span.y * span.z && wanted == 0u; i++) {
        wanted = occupied[number_in(bricks, low + place_in(span, i))];
    }
    let number = number_in(bricks, brick);
    // A brick stays for one more step, which overwrites what it left in the spare textures.
    if (wanted | was_wanted[number]) != 0u {
        let place = atomicAdd(&list_out.count, 1u);
        list_out.numbers[place] = number;
        atomicMax(&list_out.groups[0], min(place + 1u, LIST_ROW));
        atomicMax(&list_out.groups[1], place / LIST_ROW + 1u);
        atomicMax(&list_out.groups[2], 1u);
    }
    was_wanted[number] = wanted;
}
