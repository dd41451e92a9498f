// From a point on a particle to the places in the sheets that it shows.
// import shading/material

/// The two frames that a particle shows. A card is its width and height, then its centre's offset from the pivot.
struct SpriteFrames {
    // The early cell, the late cell, and the late one's share.
    cells: vec3f,
    early_card: vec4f,
    late_card: vec4f,
    // The card that is drawn. It holds both of the others.
    quad: vec4f,
}

/// The two places that a pixel blends, from the sheet's top left corner.
struct SpriteTaps {
    early: vec2f,
    late: vec2f,
    share: f32,
    // For each: 1 within its cell, and 0 beyond it.
    inside: vec2f,
}

fn frames_between(material: SpriteMaterial, cells: vec3f, early_card: vec4f, late_card: vec4f) -> SpriteFrames {
    let share = select(0.0, cells.z, material.blends_frames != 0u);
    let low = min(early_card.zw - 0.5 * early_card.xy, late_card.zw - 0.5 * late_card.xy);
    let high = max(early_card.zw + 0.5 * early_card.xy, late_card.zw + 0.5 * late_card.xy);
    // Motion vectors lead from cell to cell, so they hold the change of card already.
    let moves = material.motion_scale != 0.0;
    let between = mix(early_card, late_card, share);
    return SpriteFrames(
        vec3f(cells.xy, share),
        select(early_card, between, moves),
        select(late_card, between, moves),
        vec4f(high - low, 0.5 * (low + high)),
    );
}

/// Right and up from the pivot, for a place that runs from 0 to 1 from the card's top left corner.
fn on_card(card: vec4f, place: vec2f) -> vec2f {
    return card.zw + (place - 0.5) * vec2f(card.x, -card.y);
}

/// The same on the quad that is drawn.
fn corner(frames: SpriteFrames, place: vec2f) -> vec2f {
    return on_card(frames.quad, place);
}

fn in_card(card: vec4f, from_pivot: vec2f) -> vec2f {
    return 0.5 + (from_pivot - card.zw) / vec2f(card.x, -card.y);
}

/// Where a point lies in the early and the late cell. It can be interpolated across the quad.
fn in_cells(frames: SpriteFrames, from_pivot: vec2f) -> vec4f {
    return vec4f(in_card(frames.early_card, from_pivot), in_card(frames.late_card, from_pivot));
}

fn in_sheet(columns_rows: vec2f, cell: f32, place: vec2f) -> vec2f {
    // An interpolator can leave a whole number a little off.
    let whole = floor(cell + 0.5);
    let row = floor((whole + 0.5) / columns_rows.x);
    return (vec2f(whole - row * columns_rows.x, row) + saturate(place)) / columns_rows;
}

fn within_cell(place: vec2f) -> f32 {
    return step(max(abs(place.x - 0.5), abs(place.y - 0.5)), 0.5001);
}

fn taps(material: SpriteMaterial, cells: vec3f, places: vec4f) -> SpriteTaps {
    return SpriteTaps(
        in_sheet(material.grid, cells.x, places.xy),
        in_sheet(material.grid, cells.y, places.zw),
        cells.z,
        vec2f(within_cell(places.xy), within_cell(places.zw)),
    );
}

/// Follows the motion sheet's red and green at both taps. Green is upward, and the sheet's rows run downward.
fn moved(material: SpriteMaterial, still: SpriteTaps, early_code: vec2f, late_code: vec2f) -> SpriteTaps {
    let reach = vec2f(material.motion_scale, -material.motion_scale) / material.grid;
    return SpriteTaps(
        still.early - still.share * reach * (2.0 * early_code - 1.0),
        still.late + (1.0 - still.share) * reach * (2.0 * late_code - 1.0),
        still.share,
        still.inside,
    );
}

/// Of a sheet's linear texels at both taps. Beyond its cell a frame is empty, but straight colour is kept.
fn blended(material: SpriteMaterial, read_at: SpriteTaps, early: vec4f, late: vec4f) -> vec4f {
    let shares = vec2f(1.0 - read_at.share, read_at.share);
    let seen = shares * read_at.inside;
    let weights = select(shares, seen, material.premultiplied != 0u);
    return vec4f(weights.x * early.rgb + weights.y * late.rgb, seen.x * early.a + seen.y * late.a);
}
