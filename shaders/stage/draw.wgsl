// Draws the stage in one pass. Solids are traced at four points of each pixel; then the cards of the pixel's tile are
// laid over them from front to back, until nothing shows through.
// import stage/chart
// import stage/probe
// import stage/shadow_views
// import stage/sky
// import stage/transmittance_view
// import stage/sprite

const BACKGROUND_GRADIENT = 0u;
const BACKGROUND_SKY = 1u;
const BACKGROUND_CHECKER = 2u;
// What shows through less than this is left out: a quarter of an 8-bit step.
const HIDDEN = 0.001;
const SMOKE_TAPS = 8u;
// Turns by the golden angle.
const GOLDEN_TURN = mat2x2f(-0.73737, 0.67549, -0.67549, -0.73737);

var<storage> tiles: array<u32>;
var<storage> corner_lights: array<CornerLight>;
var<storage> solid_probes: array<Probe>;
var lightmap: texture_2d<f32>;
var shadow_map: texture_depth_2d_array;
var shadow_sampler: sampler_comparison;
var transmittance_maps: texture_3d<f32>;
var picture: texture_storage_2d<rgba16float, write>;

// The share of a light that gets past the solids, by percentage-closer filtering of its shadow map (Reeves, Salesin and
// Cook, 1987). A soft shadow takes `soft_taps` taps each way, under a tent filter.
fn shadow_map_visibility(number: u32, point: vec3f, soft_taps: u32) -> f32 {
    let first = shadow_views.first[number];
    if first < 0 {
        return 1.0;
    }
    let kind = scene.lights[number].kind;
    let line = point - scene.lights[number].position;
    let axis = major_axis(line);
    let face = i32(2.0 * axis.y + 4.0 * axis.z) + i32(dot(axis, line) < 0.0);
    let shadow_view = shadow_views.views[first + select(face, 0, kind == SUN || kind == SPOT)];
    let clip = shadow_view.to_clip * vec4f(point, 1.0);
    let place = clip.xyz / clip.w;
    if any(place <= vec3f(shadow_view.low, -1.0)) || any(place >= vec3f(shadow_view.high, 1.0)) {
        return 1.0;
    }
    let taps = select(1u, soft_taps, (scene.lights[number].flags & SOFT_SHADOWS) != 0u);
    let texel = 1.0 / f32(textureDimensions(shadow_map).x);
    let middle = shadow_view.corner + shadow_view.side * (0.5 + vec2f(0.5, -0.5) * place.xy);
    let reach = 0.5 * f32(taps - 1u);
    var sum = vec2f(0.0);
    for (var y = -reach; y <= reach; y += 1.0) {
        for (var x = -reach; x <= reach; x += 1.0) {
            let tap = middle + texel * vec2f(x, y);
            let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, tap, i32(kind != SUN), place.z);
            sum += (reach + 1.0 - abs(x)) * (reach + 1.0 - abs(y)) * vec2f(lit, 1.0);
        }
    }
    return sum.x / sum.y;
}

// Nothing lies behind the ground, so the smoke's depth matters only for props.
fn smoke_transmittance(number: u32, point: vec3f, is_ground: bool) -> f32 {
    let place = in_transmittance_map(scene.lights[number], point);
    if view.smoke_casts == 0u || any(abs(place.xy) >= vec2f(1.0)) {
        return 1.0;
    }
    let layer = (f32(number) + 0.5) / f32(textureDimensions(transmittance_maps).z);
    // A soft shadow blurs with the distance from the effect's foot, as a light with a size makes it.
    let is_soft = (scene.lights[number].flags & SOFT_SHADOWS) != 0u;
    let blur = f32(is_soft) * 0.02 * saturate(distance(point.xz, view.foot.xz) / view.effect_radius);
    var hidden = vec2f(0.0);
    var spoke = vec2f(blur, 0.0);
    for (var tap = 0u; tap < SMOKE_TAPS; tap++) {
        let across = 0.5 + 0.5 * place.xy + spoke * sqrt((f32(tap) + 0.5) / f32(SMOKE_TAPS));
        let texel = textureSampleLevel(transmittance_maps, smooth_sampler, vec3f(across, layer), 0.0);
        hidden += texel.xy / f32(SMOKE_TAPS);
        spoke = GOLDEN_TURN * spoke;
    }
    let behind = saturate(0.5 + 4.0 * (place.z - hidden.y / max(hidden.x, 1e-4)) / view.effect_radius);
    return 1.0 - hidden.x * select(behind, 1.0, is_ground);
}

// Live shadows fade over the last tenth of their distance.
fn shadow_fade(point: vec3f) -> f32 {
    return saturate(10.0 - 10.0 * distance(point, view.eye) / view.shadow_distance);
}

// The share of a mixed light that the probes let through.
fn probe_visibility(light: GpuLight, occlusion: vec4f) -> f32 {
    return 1.0 - light.shadow_strength * dot(light.channel, 1.0 - occlusion);
}

fn shade_card(number: u32, pixel: SpriteSmoke, in_cell: vec2f, point: vec3f) -> vec4f {
    var constant = vec3f(0.0);
    var linear = mat3x3f();
    var occlusion = vec4f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let weights = select(1.0 - in_cell, in_cell, vec2<bool>((corner & 1u) != 0u, corner >= 2u));
        let probe = corner_lights[4u * number + corner];
        let weight = weights.x * weights.y;
        constant += weight * probe.constant;
        linear += weight * probe.linear;
        occlusion += weight * probe.occlusion;
    }
    var lit = ambient(pixel, constant, linear[0], linear[1], linear[2]);
    let axes = mat3x3f(cards[number].right, cards[number].up, cards[number].back);
    let reach = f32(view.smoke_receives) * shadow_fade(point);
    let occluded_lights = select(0u, corner_lights[4u * number].occluded_lights, reach > 0.0);
    for (var light_number = 0u; light_number < scene.light_count; light_number++) {
        let light = scene.lights[light_number];
        let incident = incident_light(light, point);
        if (light.flags & LIGHTS_SMOKE) == 0u || all(incident.colour == vec3f(0.0)) {
            continue;
        }
        var share = select(1.0, probe_visibility(light, occlusion), view.smoke_receives != 0u);
        if ((occluded_lights >> light_number) & 1u) != 0u {
            let visibility = shadow_map_visibility(light_number, point, 2u);
            share = min(share, mix(1.0, visibility, reach * light.shadow_strength));
        }
        lit += direct(pixel, incident.towards * axes) * incident.colour * share;
    }
    return composed(pixel, lit);
}

fn background(place: vec2f) -> vec3f {
    let direction = normalize(direction_at(place));
    if view.background == BACKGROUND_SKY {
        return view.sky_intensity * sky_light(direction, view.sky_turn);
    }
    let square = vec2u(place) / 16u;
    let rise = 1.0 - exp(-9.0 * max(direction.y, 0.0));
    let checker = f32((square.x ^ square.y) & 1u);
    return mix(view.horizon, view.top, select(rise, checker, view.background == BACKGROUND_CHECKER));
}

// URP's specular term, for a surface that reflects 4% head on.
fn specular(normal: vec3f, towards: vec3f, to_eye: vec3f, roughness: f32) -> f32 {
    let halfway = normalize(towards + to_eye);
    let n_dot_h = saturate(dot(normal, halfway));
    let l_dot_h = saturate(dot(towards, halfway));
    let squared = roughness * roughness;
    let distribution = n_dot_h * n_dot_h * (squared - 1.0) + 1.00001;
    return 0.04 * squared / (distribution * distribution * max(0.1, l_dot_h * l_dot_h) * (4.0 * roughness + 2.0));
}

// How much of a pixel the ground's lines cover.
fn grid_lines(point: vec3f, direction: vec3f, depth: f32) -> f32 {
    let across = view.pixel_right.xz - direction.xz * view.pixel_right.y / direction.y;
    let along = view.pixel_down.xz - direction.xz * view.pixel_down.y / direction.y;
    let footprint = max(depth * (abs(across) + abs(along)), vec2f(0.003));
    let lines = saturate(1.0 - 0.25 * abs(fract(4.0 * point.xz + 0.5) - 0.5) / footprint) * 0.003 / footprint;
    return max(lines.x, lines.y);
}

fn shade_solid(number: u32, place: vec2f, depth: f32) -> vec3f {
    let solid = scene.solids[number];
    let direction = direction_at(place);
    let point = view.eye + depth * direction;
    let object_point = (solid.world_to_object * vec4f(point, 1.0)).xyz;
    let object_direction = (solid.world_to_object * vec4f(direction, 0.0)).xyz;
    let object_normal = normal_in_object(solid.shape, object_point, object_direction);
    let normal = normal_in_world(number, object_normal);
    let chart = chart_of(number, object_point, object_normal);
    let in_chart = in_lightmap(chart, vec2f(0.0), textureDimensions(lightmap));
    var baked = textureSampleLevel(lightmap, smooth_sampler, in_chart, 0.0).rgb;
    var occlusion = vec4f(1.0);
    if solid.is_static == 0u {
        baked = evaluate_probe(solid_probes[number], normal);
        occlusion = select(occlusion, solid_probes[number].occlusion, solid.receives_shadows != 0u);
    }
    var colour = solid.colour;
    if number == GROUND && view.ground_grid > 0.0 {
        colour *= 1.0 + 4.0 * view.ground_grid * grid_lines(point, direction, depth);
    }
    let reach = f32(solid.receives_shadows) * shadow_fade(point);
    var live = vec3f(0.0);
    for (var light_number = 0u; light_number < scene.light_count; light_number++) {
        let light = scene.lights[light_number];
        let incident = incident_light(light, point);
        let irradiance = incident.colour * saturate(dot(normal, incident.towards));
        if all(irradiance == vec3f(0.0)) {
            continue;
        }
        var shadow = 0.0;
        if reach > 0.0 && (light.flags & CASTS_SHADOWS) != 0u {
            let past_solids = shadow_map_visibility(light_number, point, 4u);
            shadow = reach * (1.0 - past_solids * smoke_transmittance(light_number, point, number == GROUND));
        }
        if solid.is_static != 0u && (light.flags & IN_LIGHTMAP) != 0u {
            // Subtractive mode: the main sun's live shadow takes back the light that was baked.
            let shaded = max(baked - irradiance * shadow, view.subtractive_colour);
            baked = min(baked, mix(baked, shaded, light.shadow_strength));
        } else {
            let share = min(1.0 - light.shadow_strength * shadow, probe_visibility(light, occlusion));
            let gloss = specular(normal, incident.towards, -normalize(direction), solid.roughness);
            live += irradiance * share * (colour + gloss);
        }
    }
    return colour * baked + live;
}

fn haze(point: vec3f) -> f32 {
    let far = length(point.xz) / view.ground_reach;
    return 1.0 - 1.0 / (1.0 + 4.0 * far * far * far);
}

fn soft_samples(surfaces: vec4f, depth: f32) -> vec4f {
    let fade = view.softness;
    let first_two = vec2f(soft(surfaces.x, depth, fade), soft(surfaces.y, depth, fade));
    return vec4f(first_two, soft(surfaces.z, depth, fade), soft(surfaces.w, depth, fade));
}

// The rotated grid of four-sample anti-aliasing.
fn sample_place(pixel: vec2u, number: u32) -> vec2f {
    return vec2f(pixel) + (vec2f(vec2u((0x2031u >> (4u * number)) & 3u, number)) + 0.5) / 4.0;
}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    if any(id.xy >= textureDimensions(picture)) {
        return;
    }
    // From the workgroup, so that compilers see that all its threads read the same cards.
    let tile = (group.y * 4u / TILE * view.tiles.x + group.x) * view.tile_words;
    var depths = vec4f(FAR);
    var solids = vec4u(NOTHING);
    for (var number = 0u; number < 4u; number++) {
        let hit = trace(view.eye, direction_at(sample_place(id.xy, number)), tiles[tile], false);
        let is_this = vec4u(number) == vec4u(0u, 1u, 2u, 3u);
        depths = select(depths, vec4f(hit.distance), is_this);
        solids = select(solids, vec4u(hit.solid), is_this);
    }
    // A standing card lies over the ground: a soft fade there would lift it off its shadow.
    let over_ground = (solids == vec4u(GROUND)) & vec4<bool>(view.stands != 0u);
    let hiding = select(depths, vec4f(FAR), over_ground);
    let deepest = max(max(hiding.x, hiding.y), max(hiding.z, hiding.w));

    let direction = direction_at(vec2f(id.xy) + 0.5);
    let pixel_width = f32(view.mipmaps) * length(view.pixel_right);
    var sum = vec3f(0.0);
    // The share of the pixel that each sample still has.
    var through = vec4f(0.25);
    var is_hidden = false;
    for (var word = 1u; word < view.tile_words && !is_hidden; word++) {
        for (var left = tiles[tile + word]; left != 0u && !is_hidden; left &= left - 1u) {
            let number = 32u * (word - 1u) + firstTrailingBit(left);
            let card = cards[number];
            let line = card.centre - view.eye;
            let depth = dot(line, card.back) / dot(direction, card.back);
            let offset = depth * direction - line;
            let in_cell = 0.5 + vec2f(dot(offset, card.right) / card.width, -dot(offset, card.up) / card.height);
            let inside = all(in_cell > vec2f(0.0)) && all(in_cell < vec2f(1.0)) && depth > NEAR && depth < deepest;
            if !inside || !in_cutout(in_cell) {
                continue;
            }
            let frames = frames_at(card.frame, card.next_frame, card.early_card, card.late_card);
            let level = level_for(frames, pixel_width * depth);
            let read_at = taps_at(frames, corner(frames, in_cell), level);
            let a = texel_at(sheet_a, read_at, level);
            if opacity(sprite, a.a, card.fade) > 0.0 {
                let point = view.eye + depth * direction;
                let lit_at = vec3f(point.x, select(point.y, max(point.y, 0.0), view.stands != 0u), point.z);
                let layer = shade_card(number, smoke_at(read_at, level, a, card.fade), in_cell, lit_at);
                // It fades only where it has been moved down into the ground.
                let unburied = saturate(1.0 + (point.y + view.skirt) / view.softness);
                let shown = select(soft_samples(depths, depth), vec4f(unburied), over_ground);
                sum += layer.rgb * dot(through, shown);
                through *= 1.0 - layer.a * shown;
                is_hidden = dot(through, vec4f(1.0)) < HIDDEN;
            }
        }
    }

    // Samples on one surface are shaded once. Where the pixel holds a crease, each is shaded.
    let behind = background(vec2f(id.xy) + 0.5);
    let is_flat = solids.x == GROUND || solids.x == NOTHING;
    let is_smooth = all(solids == solids.xxxx) && (is_flat || !holds_crease(id.xy, solids.x, depths));
    for (var number = 0u; number < select(4u, 1u, is_smooth); number++) {
        let share = select(through[number], dot(through, vec4f(1.0)), is_smooth);
        var colour = behind;
        if solids[number] != NOTHING && share > 0.25 * HIDDEN {
            let place = select(sample_place(id.xy, number), vec2f(id.xy) + 0.5, is_smooth);
            let depth = select(depths[number], 1.0 / dot(1.0 / depths, vec4f(0.25)), is_smooth);
            let faded = select(0.0, haze(view.eye + depth * direction_at(place)), solids[number] == GROUND);
            colour = mix(shade_solid(solids[number], place, depth), behind, faded);
        }
        sum += share * colour;
    }
    textureStore(picture, id.xy, vec4f(min(view.exposure * sum, vec3f(6e4)), 1.0));
}

fn holds_crease(pixel: vec2u, solid: u32, depths: vec4f) -> bool {
    var sum = vec3f(0.0);
    for (var number = 0u; number < 4u; number++) {
        let point = view.eye + depths[number] * direction_at(sample_place(pixel, number));
        let object_point = (scene.solids[solid].world_to_object * vec4f(point, 1.0)).xyz;
        sum += normalize(normal_in_object(scene.solids[solid].shape, object_point, vec3f(1.0)));
    }
    return length(sum) < 3.9;
}
