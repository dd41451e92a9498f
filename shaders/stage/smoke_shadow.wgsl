// The smoke's shadow for each lamp: its opacity, and its depth times that. Each card turns about its own up to face
// the lamp, so that its shadow is never a line.
// import stage/smoke_view
// import stage/sprite

var smoke_shadows: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let lamp = scene.lamps[id.z];
    if (lamp.flags & CASTS_SHADOWS) == 0u {
        return;
    }
    let seen = smoke_view(lamp);
    let texel = 2.0 * seen.extent / f32(textureDimensions(smoke_shadows).x);
    let place = (vec2f(id.xy) + 0.5) * texel - seen.extent;
    let is_sun = lamp.kind == SUN;
    let bend = min(0.25 * dot(place, place), 1.0);
    let origin = select(lamp.position, view.effect_centre + seen.axes * vec3f(place, 0.0), is_sun);
    let heading = seen.axes * select(vec3f(place * sqrt(1.0 - bend), 1.0 - 2.0 * bend), vec3f(0.0, 0.0, 1.0), is_sun);
    let blur = select(1.0, 3.0, (lamp.flags & SOFT_SHADOWS) != 0u) * texel * f32(textureDimensions(sheet_a).x) / sprite.grid.x;

    var hidden = vec2f(0.0);
    for (var number = 0u; number < view.card_count && hidden.x < 0.998; number++) {
        let card = cards[number];
        let line = card.centre - origin;
        let along = dot(line, heading);
        let depth = select(dot(line, line) / max(along, 1e-6), along, is_sun);
        let offset = depth * heading - line;
        if 4.0 * dot(offset, offset) > card.width * card.width + card.height * card.height {
            continue;
        }
        let facing = select(normalize(line), heading, is_sun);
        let sideways = cross(facing, card.up) + 1e-4 * card.right;
        let right = normalize(sideways);
        let squash = max(length(sideways), view.shadow_squash);
        let in_cell = 0.5 + vec2f(dot(offset, right) / card.width, dot(offset, cross(facing, right)) / (card.height * squash));
        if all(in_cell > vec2f(0.0)) && all(in_cell < vec2f(1.0)) {
            let taps = taps_at(card.frame, in_cell, max(log2(blur * select(depth, 1.0, is_sun) / card.width), 0.0));
            hidden += (1.0 - hidden.x) * opacity(blended(sheet_a, taps).a, card.fade) * vec2f(1.0, depth);
        }
    }
    textureStore(smoke_shadows, id, vec4f(hidden, 0.0, 0.0));
}
