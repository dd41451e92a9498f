// What one frame shows: the camera, the background and the cards.

// Pixels along a tile's side.
const TILE = 16u;
// In cards. Nothing nearer is drawn.
const NEAR = 0.01;

struct ViewParameters {
    eye: vec3f,
    exposure: f32,
    // One card ahead: from one pixel to the next, and the picture's top left corner.
    pixel_right: vec3f,
    card_count: u32,
    pixel_down: vec3f,
    // The solids that the camera can see.
    visible: u32,
    corner: vec3f,
    background: u32,
    top: vec3f,
    sky_turn: f32,
    horizon: vec3f,
    sky_intensity: f32,
    // A sphere that holds the effect at all times.
    effect_centre: vec3f,
    effect_radius: f32,
    subtractive_colour: vec3f,
    softness: f32,
    tiles: vec2u,
    // A tile has a word of bits for the solids, then words for the cards.
    tile_words: u32,
    mipmaps: u32,
    ground_reach: f32,
    ground_grid: f32,
    shadow_distance: f32,
    // Multiplies the probes' linear terms on the smoke.
    probe_contrast: f32,
    smoke_casts: u32,
    smoke_receives: u32,
    // The least that a card's shadow is foreshortened to. At 1 it is a ball's.
    shadow_squash: f32,
    // How far a standing card reaches below its foot.
    skirt: f32,
    // Where a standing card meets the ground. For any other effect, its middle.
    foot: vec3f,
    // Whether the effect is one card that stands on its pivot.
    stands: u32,
    // The cut-out's edges in a quad's unit square: dot(line.xyz, (u, v, 1)) is negative outside. Unused ones are 0.
    cutout: array<vec4f, 8>,
}

struct Quad {
    centre: vec3f,
    frame: f32,
    right: vec3f,
    width: f32,
    up: vec3f,
    height: f32,
    // Away from the viewer.
    back: vec3f,
    fade: f32,
    // What `frame` blends into, within its clip.
    next_frame: f32,
    // Of both frames: size, then offset from the pivot. The quad holds them both.
    early_card: vec4f,
    late_card: vec4f,
}

// A probe's constant and linear terms at a card's corner, the latter along the card's own axes.
struct CornerLight {
    constant: vec3f,
    // A bit for each light from which a solid may hide some of the card.
    occluded_lights: u32,
    linear: mat3x3f,
    occlusion: vec4f,
}

var<uniform> view: ViewParameters;
// Nearest first.
var<storage> cards: array<Quad>;

fn in_cutout(in_quad: vec2f) -> bool {
    var least = 0.0;
    for (var edge = 0u; edge < 8u; edge++) {
        least = min(least, dot(view.cutout[edge].xyz, vec3f(in_quad, 1.0)));
    }
    return least == 0.0;
}

// Through a place in the picture, and one card deep: so a distance along it is a depth.
fn direction_at(place: vec2f) -> vec3f {
    return view.corner + place.x * view.pixel_right + place.y * view.pixel_down;
}
