// From the sheets' texels to light, as Unity's six-way material does it.
// import shading/material
// import shading/tables

// The colour whose absorption squares the maps.
const ABSORPTION_BASE = 0.2;
// Fire's own light, for each unit of opacity, from which it begins to make up for the light that it stops, and at which
// it has. Soot in the firelight stays under the first.
const GLOWING = vec2f(0.05, 0.35);

/// One pixel of smoke, ready to be lit.
struct SpriteSmoke {
    // Lit from the right, top and back.
    positive: vec3f,
    // Lit from the left, bottom and front.
    negative: vec3f,
    colour: vec3f,
    exponent: vec3f,
    // Where colour absorption clips. 0 without absorption.
    peak: f32,
    glow: vec3f,
    alpha: f32,
    // What premultiplies its light.
    cover: f32,
}

fn power(base: vec3f, exponent: vec3f) -> vec3f {
    return exp2(exponent * log2(max(base, vec3f(1e-20))));
}

fn opacity(material: SpriteMaterial, stored: f32, fade: f32) -> f32 {
    if material.remaps_alpha != 0u {
        return saturate(alpha_curve(stored * fade));
    }
    return saturate(stored * fade);
}

fn remapped(material: SpriteMaterial, maps: vec3f, stored_opacity: f32) -> vec3f {
    let cover = select(1.0, stored_opacity + 1e-4, material.premultiplied != 0u);
    var value = maps / cover;
    if material.clips_range != 0u {
        value = saturate((value - material.range_in.x) / (material.range_in.y - material.range_in.x));
    }
    if material.remap == REMAP_CURVE {
        value = vec3f(map_curve(value.x), map_curve(value.y), map_curve(value.z));
    } else if material.gamma != 1.0 {
        let pivot = vec3f(material.pivot);
        let dark = pivot * power(min(value / pivot, vec3f(1.0)), vec3f(material.gamma));
        let pale = 1.0 - (1.0 - pivot) * power(min((1.0 - value) / (1.0 - pivot), vec3f(1.0)), vec3f(material.gamma));
        value = mix(pale, dark, step(value, pivot));
    }
    return cover * max(material.range_out.x + value * (material.range_out.y - material.range_out.x), vec3f(0.0));
}

/// Of the blended texels of Lightmap A, Lightmap B and the emission sheet. The particle's colour tints, and its alpha fades.
fn smoke(material: SpriteMaterial, a: vec4f, b: vec4f, emitted: vec3f, particle: vec4f) -> SpriteSmoke {
    let alpha = opacity(material, a.a, particle.a);
    var positive = a.rgb;
    var negative = b.rgb;
    if material.remap != REMAP_OFF {
        positive = remapped(material, a.rgb, a.a);
        negative = remapped(material, b.rgb, a.a);
    }

    var colour = material.colour * particle.rgb;
    let exponent = 1.0 + log2(clamp(colour, vec3f(1e-5), vec3f(1.0))) / log2(ABSORPTION_BASE);
    var peak = 0.0;
    if material.absorption >= 0.0 {
        peak = 1.0 + material.absorption * (radians(180.0) - 1.0);
        // The exponent has taken all of the colour up to white.
        colour = max(colour, vec3f(1.0));
    }

    var cover = alpha;
    if material.premultiplied != 0u {
        // This blend mode does not scale colour by alpha, so a fade must darken it.
        positive *= particle.a;
        negative *= particle.a;
        peak *= select(1.0, alpha, alpha > 0.0);
        cover = select(0.0, 1.0, alpha > 0.0);
    }

    var fire = vec3f(0.0);
    if material.emission_mode == EMISSION_GRADIENT {
        fire = gradient(b.a * material.channel_scale);
    } else if material.emission_mode == EMISSION_MAP {
        fire = emitted;
    }
    let glow = fire * material.glow * (material.emission * alpha);
    return SpriteSmoke(positive, negative, colour, exponent, peak, glow, alpha, cover);
}

/// With absorption the colour is an exponent: shadows take the tint, and highlights stay pale.
fn tinted(pixel: SpriteSmoke, value: f32) -> vec3f {
    if pixel.peak == 0.0 {
        return pixel.colour * value;
    }
    return pixel.colour * pixel.peak * power(vec3f(saturate(value / pixel.peak)), pixel.exponent);
}

/// Under a light that makes a white wall white. The unit vector points at it: x right, y up, z away from the viewer.
fn direct(pixel: SpriteSmoke, towards: vec3f) -> vec3f {
    let ahead = max(towards, vec3f(0.0));
    let behind = min(towards, vec3f(0.0));
    return tinted(pixel, dot(ahead * ahead, pixel.positive) + dot(behind * behind, pixel.negative));
}

fn ambient_along(pixel: SpriteSmoke, positive: f32, negative: f32, even: vec3f, along: vec3f) -> vec3f {
    return tinted(pixel, positive) * (even + along) + tinted(pixel, negative) * (even - along);
}

/// Under a light probe: its constant term, and its linear terms along the card's axes. An even, white sky is 1, 0, 0, 0.
fn ambient(pixel: SpriteSmoke, even: vec3f, along_right: vec3f, along_up: vec3f, along_back: vec3f) -> vec3f {
    let x = ambient_along(pixel, pixel.positive.x, pixel.negative.x, even, along_right);
    let y = ambient_along(pixel, pixel.positive.y, pixel.negative.y, even, along_up);
    let z = ambient_along(pixel, pixel.positive.z, pixel.negative.z, even, along_back);
    return max(2.0 / 3.0 * (x + y + z), vec3f(0.0));
}

/// Premultiplied, with the fire: what is added to the picture, and the share of the picture that is hidden.
fn composed(pixel: SpriteSmoke, lights: vec3f) -> vec4f {
    return vec4f((lights + pixel.glow) * pixel.cover, pixel.alpha);
}

/// The share of its opacity that casts a shadow. Flame gives more light than it stops, so it casts none.
fn shadowing(pixel: SpriteSmoke) -> f32 {
    let fire = composed(pixel, vec3f(0.0));
    return 1.0 - smoothstep(GLOWING.x, GLOWING.y, max(fire.r, max(fire.g, fire.b)) / max(fire.a, 1e-4));
}

/// The share that is shown of a soft particle in front of a surface. All three are lengths along the view.
fn soft(surface_depth: f32, own_depth: f32, fade_depth: f32) -> f32 {
    return saturate((surface_depth - own_depth) / max(fade_depth, 1e-6));
}
