// The flat preview: one cell or the whole sheet under one sun, pixel for pixel.
// import stage/sprite

struct FlatPreview {
    // Towards the sun: x right, y up, z away from the viewer.
    towards: vec3f,
    intensity: f32,
    size: vec2u,
    // Below 0 for the whole sheet.
    frame: f32,
    first_row: u32,
    // What `frame` blends into, within its clip.
    next_frame: f32,
    early_card: vec4f,
    late_card: vec4f,
}

var<uniform> preview: FlatPreview;
var strip: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(strip)) {
        return;
    }
    let place = (vec2f(id.xy + vec2u(0u, preview.first_row)) + 0.5) / vec2f(preview.size);
    var read_at = SpriteTaps(place, place, 0.0, vec2f(1.0));
    if preview.frame >= 0.0 {
        // Between two frames, the picture shows the card that lies between theirs.
        let frames = frames_at(preview.frame, preview.next_frame, preview.early_card, preview.late_card);
        read_at = taps_at(frames, on_card(card_between(frames), place), 0.0);
    }
    let pixel = smoke_at(read_at, 0.0, texel_at(sheet_a, read_at, 0.0), 1.0);
    textureStore(strip, id.xy, composed(pixel, preview.intensity * direct(pixel, preview.towards)));
}
