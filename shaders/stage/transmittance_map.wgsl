// The smoke's shadow, as a transmittance map for each light. It holds opacity, and depth times that. Each card turns
// about its own up to face the light, so that its shadow is never a line.
// import stage/transmittance_view
// import stage/sprite

var transmittance_maps: texture_storage_3d<rgba16float, write>;

// Glow is judged at this many texels across a cell. Finer, it would leave an outline of each flame on the ground.
const GLOW_TEXELS = 16.0;

// One of a light's rays. A sun's are parallel, and a lamp's all start at it.
struct LightRay {
    origin: vec3f,
    direction: vec3f,
    is_parallel: bool,
}

// Where a ray passes the plane that faces the light through a point: the offset from that point, and the depth.
fn crossing(ray: LightRay, point: vec3f) -> vec4f {
    let line = point - ray.origin;
    let along = dot(line, ray.direction);
    let depth = select(dot(line, line) / max(along, 1e-6), along, ray.is_parallel);
    return vec4f(depth * ray.direction - line, depth);
}

// The axes of a card that has turned about its up to face the light, and the share of its height that the light sees.
struct Facing {
    right: vec3f,
    down: vec3f,
    squash: f32,
}

fn facing_light(ray: LightRay, point: vec3f, right: vec3f, up: vec3f) -> Facing {
    let forward = select(normalize(point - ray.origin), ray.direction, ray.is_parallel);
    let sideways = cross(forward, up) + 1e-4 * right;
    let across = normalize(sideways);
    return Facing(across, cross(forward, across), max(length(sideways), view.shadow_squash));
}

// Where a ray meets a card that turns about its middle: the place in the cell, and the depth.
fn hit_on_floating(ray: LightRay, card: Quad) -> vec3f {
    let hit = crossing(ray, card.centre);
    if 4.0 * dot(hit.xyz, hit.xyz) > card.width * card.width + card.height * card.height {
        return vec3f(-1.0);
    }
    let facing = facing_light(ray, card.centre, card.right, card.up);
    let offset = vec2f(dot(hit.xyz, facing.right), dot(hit.xyz, facing.down) / facing.squash);
    return vec3f(0.5 + offset / vec2f(card.width, card.height), hit.w);
}

// The same for a standing card. It is upright and turns about its foot, so that the shadow starts there.
fn hit_on_standing(ray: LightRay, card: Quad) -> vec3f {
    let height = max(view.effect_centre.y - view.foot.y, 0.01);
    let middle = view.foot + vec3f(0.0, height, 0.0);
    let hit = crossing(ray, middle);
    let facing = facing_light(ray, middle, card.right, vec3f(0.0, 1.0, 0.0));
    // A lamp sees the lower half in perspective, so that half is fitted to the ray through the foot.
    let to_foot = LightRay(ray.origin, normalize(view.foot - ray.origin), false);
    let foot_squash = clamp(dot(crossing(to_foot, middle).xyz, facing.down) / height, view.shadow_squash, 2.0);
    let down = dot(hit.xyz, facing.down);
    let squash = select(facing.squash, foot_squash, down > 0.0 && !ray.is_parallel);
    // A light behind the card must not mirror it: smoke that leans one way has a shadow that does too.
    let side = select(-1.0, 1.0, dot(facing.right, card.right) >= 0.0);
    let from_foot = vec2f(side * dot(hit.xyz, facing.right), down / squash - height);
    let centre = vec2f(dot(card.centre - view.foot, card.right), -dot(card.centre - view.foot, card.up));
    return vec3f(0.5 + (from_foot - centre) / vec2f(card.width, card.height), hit.w);
}

// The opacity that casts a shadow.
fn shadowing_opacity(read_at: SpriteTaps, level: f32, fade: f32) -> f32 {
    let a = texel_at(sheet_a, read_at, level);
    if sprite.emission_mode == EMISSION_OFF || a.a <= 0.0 {
        return opacity(sprite, a.a, fade);
    }
    let blurred = max(level, log2(f32(textureDimensions(sheet_a).x) / (sprite.grid.x * GLOW_TEXELS)));
    return opacity(sprite, a.a, fade) * shadowing(smoke_at(read_at, blurred, texel_at(sheet_a, read_at, blurred), 1.0));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let light = scene.lights[id.z];
    if (light.flags & CASTS_SHADOWS) == 0u {
        return;
    }
    let seen = transmittance_view(light);
    let texel = 2.0 * seen.extent / f32(textureDimensions(transmittance_maps).x);
    let place = (vec2f(id.xy) + 0.5) * texel - seen.extent;
    let is_sun = light.kind == SUN;
    let bend = min(0.25 * dot(place, place), 1.0);
    let origin = select(light.position, view.effect_centre + seen.axes * vec3f(place, 0.0), is_sun);
    let unprojected = vec3f(place * sqrt(1.0 - bend), 1.0 - 2.0 * bend);
    let direction = seen.axes * select(unprojected, vec3f(0.0, 0.0, 1.0), is_sun);
    let ray = LightRay(origin, direction, is_sun);
    let blur_texels = select(1.0, 3.0, (light.flags & SOFT_SHADOWS) != 0u);
    let blur = blur_texels * texel;

    var hidden = vec2f(0.0);
    for (var number = 0u; number < view.card_count && hidden.x < 0.998; number++) {
        let card = cards[number];
        var hit: vec3f;
        if view.stands != 0u {
            hit = hit_on_standing(ray, card);
        } else {
            hit = hit_on_floating(ray, card);
        }
        if all(hit.xy > vec2f(0.0)) && all(hit.xy < vec2f(1.0)) {
            let frames = frames_at(card.frame, card.next_frame, card.early_card, card.late_card);
            let level = level_for(frames, blur * select(hit.z, 1.0, is_sun));
            let read_at = taps_at(frames, corner(frames, hit.xy), level);
            hidden += (1.0 - hidden.x) * shadowing_opacity(read_at, level, card.fade) * vec2f(1.0, hit.z);
        }
    }
    textureStore(transmittance_maps, id, vec4f(hidden, 0.0, 0.0));
}
