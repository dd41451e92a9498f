// Divides the medium into aligned cubes, each as large as its majorant allows. Walks cross one in a step.
// import bake/medium

// Regions have 1, 2, 4, 8 or 16 blocks a side.
const LEVELS = 5u;
// The most optical depth that the majorant may give to the side of a region of several blocks.
const THICKEST_REGION = 3.0;

// Level by level, the bits of the highest extinction in each cube. The bits of positive floats sort as they do.
var<storage, read_write> peaks: array<atomic<u32>>;
var<storage, read_write> chosen: array<u32>;

fn peak_index(block: vec3u, level: u32) -> u32 {
    return number_in(medium.blocks, vec3u(0u, 0u, level * medium.blocks.z) + (block >> vec3u(level)));
}

// Each thread takes one slice of a block, with the rim of one voxel that interpolation reaches into.
@compute @workgroup_size(4, 4, 4)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= vec3u(medium.blocks.xy, medium.size.z)) {
        return;
    }
    let low = max(id.xy * medium.block, vec2u(1u)) - 1u;
    let high = min((id.xy + 1u) * medium.block + 1u, medium.size.xy);
    var peak = 0.0;
    for (var y = low.y; y < high.y; y++) {
        for (var x = low.x; x < high.x; x++) {
            peak = max(peak, textureLoad(fields, vec3u(x, y, id.z), 0).x);
        }
    }
    if peak > 0.0 {
        atomicMax(&peaks[peak_index(vec3u(id.xy, (max(id.z, 1u) - 1u) / medium.block), 0u)], bitcast<u32>(peak));
        let above = min(id.z + 1u, medium.size.z - 1u);
        atomicMax(&peaks[peak_index(vec3u(id.xy, above / medium.block), 0u)], bitcast<u32>(peak));
    }
}

@compute @workgroup_size(4, 4, 4)
fn spread(@builtin(global_invocation_id) block: vec3u) {
    if any(block >= medium.blocks) {
        return;
    }
    let peak = atomicLoad(&peaks[peak_index(block, 0u)]);
    for (var level = 1u; level < LEVELS && peak != 0u; level++) {
        atomicMax(&peaks[peak_index(block, level)], peak);
    }
}

@compute @workgroup_size(4, 4, 4)
fn choose(@builtin(global_invocation_id) block: vec3u) {
    if any(block >= medium.blocks) {
        return;
    }
    var region = 0u;
    var empty_side = 0u;
    for (var level = 0u; level < LEVELS; level++) {
        let peak = bitcast<f32>(atomicLoad(&peaks[peak_index(block, level)]));
        let side = medium.block << level;
        if level == 0u || peak * f32(side) <= THICKEST_REGION {
            region = pack2x16float(vec2f(peak, 0.0)) | (side << 16u);
        }
        if peak == 0.0 {
            empty_side = side;
        }
    }
    chosen[number_in(medium.blocks, block)] = region | (empty_side << 24u);
}
