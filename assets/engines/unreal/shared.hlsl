// Only a Niagara sprite has a size.
bool is_sprite = SpriteSize.x > 0.0;
float3 to_eye = is_sprite ? SpriteToEye : MeshToEye;
// Centimetres for each metre of the effect.
float2 scale = 100.0 * (is_sprite ? SpriteSize / @true_size@ : length(LocalUp).xx);

// The card lies in the camera's plane. A sprite's rotation turns it clockwise.
float2 roll = float2(cos(SpriteRotation.x), sin(SpriteRotation.x));
float3x3 axes = float3x3(
    roll.x * ResolvedView.ViewRight - roll.y * ResolvedView.ViewUp,
    roll.y * ResolvedView.ViewRight + roll.x * ResolvedView.ViewUp,
    ResolvedView.ViewForward);

// The effect's own space is right-handed, and its front is the actor's +X.
float3 front = normalize(LocalFront);
float3 top = normalize(LocalUp);
float3 own_to_eye = float3(dot(to_eye, cross(front, top)), dot(to_eye, top), dot(to_eye, front));

float random = frac(SpriteRandom + Variation);
float start = RandomStart * frac(61.0 * random);
float by_clock = frac(start + Seconds / @duration@);
bool loops = @loops@;
float phase = is_sprite ? (loops ? by_clock : lerp(start, 1.0, SpriteAge)) : by_clock;
phase = Autoplay > 0.5 ? phase : Progress;
float motion_scale = @motion_scale@;

@structs@
};

// A Custom node is a function's body, so further functions must be members of a struct.
struct SixwayNode {
@functions@

SixwayMaterial node_material(float motion_scale) {
    SixwayMaterial material = sixway_material();
    material.motion_scale = motion_scale;
    return material;
}

SixwayFrames node_frames(float motion_scale, float random, float3 to_eye, float phase) {
    return sixway_play(node_material(motion_scale), sixway_clip(random, to_eye), phase);
}
