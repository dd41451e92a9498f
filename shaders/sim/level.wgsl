// One level of the pressure solve. Values are stored in blocks of 2×2×2 cells, x fastest, and a block is one cell of
// the next coarser level. Pressure is scaled so that its difference across a face is the change of velocity there.
// import common/grid

struct Level {
    cells: vec3u,
    // Which blocks of the chequerboard a relaxation updates.
    colour: u32,
    // The width of the last cell along each axis, which is below 1 where a finer level had an odd size.
    last_width: vec3f,
    open_low: vec3f,
    open_high: vec3f,
}

var<uniform> level: Level;
// How far the three low faces of each cell are clear of colliders, on a grid one larger than the level's.
var<storage> openness: array<u32>;

fn blocks_of(cells: vec3u) -> vec3u {
    return (cells + 1u) / 2u;
}

fn slot_of(cells: vec3u, cell: vec3u) -> u32 {
    return 8u * number_in(blocks_of(cells), cell / 2u) + number_in(vec3u(2u), cell % 2u);
}

// Along each axis; 0 outside the grid.
fn widths_of(cell: vec3i) -> vec3f {
    let last = vec3i(level.cells) - 1;
    return select(select(vec3f(1.0), level.last_width, cell == last), vec3f(0.0), (cell < vec3i(0)) | (cell > last));
}

// One over the distance between the pressures on the two sides of each low face. An open wall has pressure 0 on it.
fn nearness_of(cell: vec3i) -> vec3f {
    let open = select(select(vec3f(1.0), level.open_high, cell == vec3i(level.cells)), level.open_low, cell == vec3i(0));
    let span = widths_of(cell - 1) + widths_of(cell);
    return select(vec3f(0.0), 2.0 * open / max(span, vec3f(1e-6)), span > vec3f(0.0));
}

// `obstructed` is a constant in each entry point, so that a solve without colliders reads nothing here.
fn openness_of(cell: vec3i, obstructed: bool) -> vec3f {
    if obstructed {
        return unpack4x8unorm(openness[number_in(level.cells + 1u, min(vec3u(cell), level.cells))]).xyz;
    }
    return vec3f(1.0);
}
