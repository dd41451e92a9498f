// From a particle's vertex streams to a pixel of smoke. It needs no pipeline's library.

#define SPRITE_LOOPS @loops@
#define SPRITE_HAS_MOTION @has_motion@
#define SPRITE_HAS_EMISSION_SHEET @has_emission_sheet@
#define SPRITE_IS_SRGB @is_srgb@
#define SPRITE_HAS_MIPMAPS @has_mipmaps@
// The Start Size at which the effect has its true size.
#define SPRITE_TRUE_SIZE @true_size@

Texture2D _SixwayA;
Texture2D _SixwayB;
Texture2D _SixwayMotion;
Texture2D _SixwayEmission;
SamplerState sampler_SixwayA;
SamplerState sampler_SixwayB;
SamplerState sampler_SixwayMotion;
SamplerState sampler_SixwayEmission;

float4 _Color;
float _UseAbsorption;
float _Absorption;
float _FireStrength;
float _MotionScale;
float _Softness;
float _RandomStart;
float _FaceCamera;
float _CastShadows;
float _ReceiveShadows;

// The renderer's Custom Vertex Streams, in their order.
struct SpriteStreams {
    float4 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float4 colour : COLOR;
    // UV, Size.xy
    float4 uv_size : TEXCOORD0;
    // Center, AgePercent
    float4 centre_age : TEXCOORD1;
    // StableRandom.xy, InverseStartLifetime
    float3 random_rate : TEXCOORD2;
};

// All in world space.
struct SpriteVaryings {
    float3 position : TEXCOORD0;
    float4 in_cells : TEXCOORD1;
    // The fourth is the depth over which it fades into a surface.
    nointerpolation float4 cells : TEXCOORD2;
    nointerpolation float4 colour : TEXCOORD3;
    nointerpolation float3 right : TEXCOORD4;
    nointerpolation float3 back : TEXCOORD5;
    // Its shadow is cast from a card through this point that faces the light. The fourth is that card's size.
    nointerpolation float4 middle : TEXCOORD6;
};

// Unity's Gamma colour space hands over sRGB codes, and blends them.
float3 sprite_to_linear(float3 colour) {
#ifdef UNITY_COLORSPACE_GAMMA
    return sixway_from_srgb(float4(colour, 1.0)).rgb;
#else
    return colour;
#endif
}

float4 sprite_to_target(float4 premultiplied) {
#ifdef UNITY_COLORSPACE_GAMMA
    return float4(sixway_to_srgb(premultiplied.rgb / max(premultiplied.a, 1e-4)), 1.0) * premultiplied.a;
#else
    return premultiplied;
#endif
}

SixwayMaterial sprite_material() {
    SixwayMaterial material = sixway_material();
    material.colour = sprite_to_linear(_Color.rgb);
    material.absorption = _UseAbsorption > 0.5 ? _Absorption : -1.0;
    material.emission = _FireStrength;
    material.motion_scale = SPRITE_HAS_MOTION ? _MotionScale : 0.0;
    return material;
}

// The horizontal direction to the right of one who looks along `back`.
float3 sprite_level_right(float3 back) {
    float3 right = float3(back.z, 0.0, -back.x);
    return dot(right, right) > 1e-8 ? normalize(right) : float3(1.0, 0.0, 0.0);
}

// `roll` is the cosine and sine of an anticlockwise turn.
float2 sprite_rolled(float2 place, float2 roll) {
    return place.x * roll + place.y * float2(-roll.y, roll.x);
}

// Moves a corner of the particle's mesh to its place on the frame's card. `to_eye` starts at the pivot.
// For a shadow, `to_eye` points at the light, and `view` is not used.
SpriteVaryings sprite_corner(SpriteStreams streams, float4x4 to_world, float4x4 view, float3 to_eye, bool is_shadow) {
    float3 pivot = mul(to_world, float4(streams.centre_age.xyz, 1.0)).xyz;
    float3 right = normalize(mul((float3x3)to_world, streams.tangent.xyz));
    float3 back = -normalize(mul((float3x3)to_world, streams.normal));
    float3 level_right = sprite_level_right(back);
    float2 roll = float2(dot(right, level_right), dot(right, cross(back, level_right)));

    // The mesh lies in a unit square about the pivot. So a corner's distance tells the scale, a Transform's included.
    float2 size = streams.uv_size.zw;
    float reach = distance(mul(to_world, float4(streams.position.xyz, 1.0)).xyz, pivot);
    float2 scale = abs(size) * reach / max(length((streams.uv_size.xy - 0.5) * size) * SPRITE_TRUE_SIZE, 1e-12);

    // The effect's own space is right-handed, with its front on the side of the mesh's normal.
    float3 front = cross(float3(0.0, 1.0, 0.0), level_right);
    int shown = sixway_clip(streams.random_rate.x, float3(dot(to_eye, level_right), to_eye.y, dot(to_eye, front)));
    float start = _RandomStart * streams.random_rate.y;
#if SPRITE_LOOPS
    float phase = start + streams.centre_age.w / max(streams.random_rate.z * sixway_duration(shown), 1e-12);
#else
    float phase = lerp(start, 1.0, streams.centre_age.w);
#endif
    SixwayFrames frames = sixway_play(sprite_material(), shown, phase);
    float2 place = sixway_corner(frames, float2(streams.uv_size.x, 1.0 - streams.uv_size.y));

    if (_FaceCamera > 0.5) {
        right = normalize(roll.x * view[0].xyz + roll.y * view[1].xyz);
        back = -normalize(view[2].xyz);
    }
    float height = sprite_rolled(frames.quad.zw * scale, roll).y;
    float largest_scale = max(scale.x, scale.y);

    SpriteVaryings sprite;
    sprite.position = pivot + place.x * scale.x * right + place.y * scale.y * cross(back, right);
    sprite.in_cells = sixway_in_cells(frames, place);
    sprite.cells = float4(frames.cells, _Softness * largest_scale);
    sprite.colour = float4(sprite_to_linear(streams.colour.rgb), streams.colour.a * _Color.a);
    sprite.right = right;
    sprite.back = back;
    sprite.middle = float4(pivot + float3(0.0, height, 0.0), max(frames.quad.x, frames.quad.y) * largest_scale);
    if (is_shadow) {
        float3 along = -normalize(to_eye);
        float3 across = sprite_level_right(along);
        float2 from_middle = sprite_rolled(place * scale, roll) - float2(0.0, height);
        sprite.position = sprite.middle.xyz + _CastShadows * (from_middle.x * across + from_middle.y * cross(along, across));
    }
    return sprite;
}

// The point that `to_eye` starts from for a shadow, so that the card faces a lamp from its middle.
float3 sprite_middle(SpriteStreams streams, float4x4 to_world) {
    return sprite_corner(streams, to_world, to_world, float3(0.0, 0.0, -1.0), true).middle.xyz;
}

// Unity's v runs upward.
float4 sprite_texel(Texture2D sheet, SamplerState filtering, float2 place) {
#if SPRITE_HAS_MIPMAPS
    return sheet.Sample(filtering, float2(place.x, 1.0 - place.y));
#else
    return sheet.SampleLevel(filtering, float2(place.x, 1.0 - place.y), 0.0);
#endif
}

float4 sprite_blended(SixwayMaterial material, SixwayTaps taps, Texture2D sheet, SamplerState filtering) {
    float4 early = sprite_texel(sheet, filtering, taps.early);
    float4 late = sprite_texel(sheet, filtering, taps.late);
#if SPRITE_IS_SRGB
    early.rgb = sprite_to_linear(early.rgb);
    late.rgb = sprite_to_linear(late.rgb);
#endif
    return sixway_blended(material, taps, early, late);
}

SixwaySmoke sprite_smoke(SpriteVaryings sprite) {
    SixwayMaterial material = sprite_material();
    SixwayTaps taps = sixway_taps(material, sprite.cells.xyz, sprite.in_cells);
#if SPRITE_HAS_MOTION
    float2 early_code = sprite_texel(_SixwayMotion, sampler_SixwayMotion, taps.early).rg;
    float2 late_code = sprite_texel(_SixwayMotion, sampler_SixwayMotion, taps.late).rg;
    taps = sixway_moved(material, taps, early_code, late_code);
#endif
    float3 emitted = float3(0.0, 0.0, 0.0);
#if SPRITE_HAS_EMISSION_SHEET
    emitted = sprite_blended(material, taps, _SixwayEmission, sampler_SixwayEmission).rgb;
#endif
    float4 a = sprite_blended(material, taps, _SixwayA, sampler_SixwayA);
    float4 b = sprite_blended(material, taps, _SixwayB, sampler_SixwayB);
    return sixway_smoke(material, a, b, emitted, sprite.colour);
}

// Its rows are the card's right, up and back.
float3x3 sprite_axes(SpriteVaryings sprite) {
    return float3x3(sprite.right, cross(sprite.back, sprite.right), sprite.back);
}

float3 sprite_direct(SpriteVaryings sprite, SixwaySmoke smoke, float3 to_light, float3 light) {
    return sixway_direct(smoke, mul(sprite_axes(sprite), to_light)) * sprite_to_linear(light);
}

// Each is a probe's linear terms and then its constant term, for one colour.
float3 sprite_ambient(SpriteVaryings sprite, SixwaySmoke smoke, float4 red, float4 green, float4 blue) {
    // A probe is convolved with a cosine, which leaves two thirds of its linear terms.
    float3x3 along = 1.5 * mul(sprite_axes(sprite), transpose(float3x3(red.xyz, green.xyz, blue.xyz)));
    return sixway_ambient(smoke, float3(red.w, green.w, blue.w), along[0], along[1], along[2]);
}

// Both depths are in metres along the view.
float sprite_soft(SpriteVaryings sprite, float surface_depth, float own_depth) {
    // This pixel has passed the depth test. So a surface well in front of it means that the camera has no depth texture.
    bool is_known = surface_depth > own_depth - sprite.cells.w;
    return is_known && sprite.cells.w > 0.0 ? sixway_soft(surface_depth, own_depth, sprite.cells.w) : 1.0;
}

// A shadow map holds no opacity, so thin smoke covers a share of its texels, by a 4 x 4 Bayer matrix.
void sprite_dither(SpriteVaryings sprite, float2 texel) {
    float4 odd = fmod(floor(texel.xyxy * float4(1.0, 1.0, 0.5, 0.5)), 2.0);
    float2 ranks = 2.0 * abs(odd.xz - odd.yw) + odd.yw;
    SixwaySmoke smoke = sprite_smoke(sprite);
    clip(smoke.alpha * sixway_shadowing(smoke) - (4.0 * ranks.x + ranks.y + 0.5) / 16.0);
}
