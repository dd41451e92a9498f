// A six-way lit flipbook. Its mesh faces the camera, and takes the effect's size in metres.
shader_type spatial;
render_mode blend_mix, depth_draw_never, cull_disabled, specular_disabled, skip_vertex_transform@shadows@;

@library@
uniform sampler2D lightmap_a : @decoding@@filter@, repeat_enable;
uniform sampler2D lightmap_b : @decoding@@filter@, repeat_enable;
uniform sampler2D emission_map : @decoding@@filter@, repeat_enable;
uniform sampler2D motion_map : @filter@, repeat_enable;
uniform sampler2D scene_depth : hint_depth_texture, filter_nearest;
uniform float motion_scale = 0.0;
uniform vec4 base_colour : source_color = vec4(1.0);
uniform bool use_absorption = true;
uniform float absorption : hint_range(0.0, 1.0) = 0.5;
uniform float emission_strength = 1.0;
// The metres over which it fades into a surface, at a scale of 1.
uniform float softness = @softness@;
// A particle plays a one-shot over its life, and anything else plays by the clock.
// Otherwise the moment is progress plus a particle's animation phase, from 0 to 1.
uniform bool autoplay = true;
uniform float progress : hint_range(0.0, 1.0) = 0.0;
// Picks one of an atlas's seeds. Under autoplay, a particle's Animation Offset is added.
uniform float variation : hint_range(0.0, 1.0) = 0.0;

const bool IS_LOOP = @looping@;
const bool SRGB_SHEETS = @srgb_sheets@;
const bool READS_MOTION = @reads_motion@;
const bool READS_EMISSION = @reads_emission@;

varying flat vec3 shown_cells;
varying flat vec2 sprite_right;
varying flat float sprite_scale;
varying vec4 cell_places;
varying vec3 smoke_positive;
varying vec3 smoke_negative;
varying vec3 smoke_colour;
varying vec3 smoke_exponent;
varying float smoke_peak;

// The Compatibility renderer hands sRGB over as it is, and takes ALBEDO and EMISSION in it.
// Before Godot 4.4, the built-in that says so cannot be read in a function of our own.
vec4 decoded(vec4 texel, bool is_srgb) {
	return is_srgb ? sixway_from_srgb(texel) : texel;
}

vec3 encoded(vec3 value, bool is_srgb) {
	return is_srgb ? sixway_to_srgb(value) : value;
}

void vertex() {
	SixwayMaterial look = sixway_material();
	look.motion_scale = motion_scale;
	vec3 pivot = MODELVIEW_MATRIX[3].xyz;
	vec3 to_eye = PROJECTION_MATRIX[2][3] == 0.0 ? vec3(0.0, 0.0, 1.0) : -pivot;
	// A particle's custom data is its angle, its age, its animation phase and its life. A mesh's is zero.
	float offset = autoplay ? INSTANCE_CUSTOM.z : 0.0;
	float pick = variation + offset;
	int number = sixway_clip(pick > 1.0 ? pick - 1.0 : pick, (vec4(to_eye, 0.0) * MODELVIEW_MATRIX).xyz);
	float phase = progress + INSTANCE_CUSTOM.z;
	if (autoplay) {
		// Any large factor keeps a loop's start apart from its seed.
		float by_clock = fract(TIME / sixway_duration(number) + 61.0 * offset);
		phase = IS_LOOP || INSTANCE_CUSTOM.w == 0.0 ? by_clock : INSTANCE_CUSTOM.y / INSTANCE_CUSTOM.w;
	}
	SixwayFrames frames = sixway_play(look, number, phase);

	vec2 corner = sixway_corner(frames, UV);
	vec2 right = vec2(cos(INSTANCE_CUSTOM.x), -sin(INSTANCE_CUSTOM.x));
	float scale = length(MODEL_MATRIX[0].xyz);
	shown_cells = frames.cells;
	cell_places = sixway_in_cells(frames, corner);
	sprite_right = right;
	sprite_scale = scale;
	VERTEX = pivot + scale * vec3(corner.x * right + corner.y * vec2(-right.y, right.x), 0.0);
	NORMAL = vec3(0.0, 0.0, 1.0);
}

void fragment() {
	SixwayMaterial look = sixway_material();
	look.colour = decoded(base_colour, OUTPUT_IS_SRGB).rgb;
	look.absorption = use_absorption ? absorption : -1.0;
	look.emission = emission_strength;
	look.motion_scale = motion_scale;

	SixwayTaps taps = sixway_taps(look, shown_cells, cell_places);
	if (READS_MOTION) {
		taps = sixway_moved(look, taps, texture(motion_map, taps.early).rg, texture(motion_map, taps.late).rg);
	}
	bool codes = SRGB_SHEETS && OUTPUT_IS_SRGB;
	vec4 a = sixway_blended(look, taps, decoded(texture(lightmap_a, taps.early), codes), decoded(texture(lightmap_a, taps.late), codes));
	vec4 b = sixway_blended(look, taps, decoded(texture(lightmap_b, taps.early), codes), decoded(texture(lightmap_b, taps.late), codes));
	vec4 emitted = vec4(0.0);
	if (READS_EMISSION) {
		emitted = sixway_blended(look, taps, decoded(texture(emission_map, taps.early), codes), decoded(texture(emission_map, taps.late), codes));
	}
	SixwaySmoke pixel = sixway_smoke(look, a, b, emitted.rgb, decoded(COLOR, OUTPUT_IS_SRGB));

	// Godot blends straight colour.
	float straighten = 1.0 / max(pixel.alpha, 0.0001);
	EMISSION = encoded(sixway_composed(pixel, vec3(0.0)).rgb * straighten, OUTPUT_IS_SRGB);
	pixel.colour *= pixel.cover * straighten;
	smoke_positive = pixel.positive;
	smoke_negative = pixel.negative;
	smoke_colour = pixel.colour;
	smoke_exponent = pixel.exponent;
	smoke_peak = pixel.peak;

	// Godot multiplies ambient and direct light by ALBEDO. It carries the ambient response, and light() divides by it.
	vec3 white = vec3(1.0);
	vec3 black = vec3(0.0);
	vec3 response = max(sixway_ambient(pixel, white, black, black, black), vec3(0.0001));
	ALBEDO = encoded(response, OUTPUT_IS_SRGB);
	// Ambient light comes for one normal only, so that leans towards the sides from which the pixel takes most.
	vec2 sides = vec2(sixway_ambient(pixel, white, white, black, black).g, sixway_ambient(pixel, white, black, white, black).g);
	vec2 lean = 1.5 * (max(sides, vec2(0.0001)) / response.g - 1.0);
	NORMAL = normalize(vec3(lean.x * sprite_right + lean.y * vec2(-sprite_right.y, sprite_right.x), sqrt(max(1.0 - dot(lean, lean), 0.01))));
	SPECULAR = 0.0;

	float depth = texture(scene_depth, SCREEN_UV).r;
	vec4 surface = INV_PROJECTION_MATRIX * vec4(2.0 * SCREEN_UV - 1.0, OUTPUT_IS_SRGB ? 2.0 * depth - 1.0 : depth, 1.0);
	ALPHA = pixel.alpha * (softness > 0.0 ? sixway_soft(-surface.z / surface.w, -VERTEX.z, softness * sprite_scale) : 1.0);
}

void light() {
	SixwaySmoke pixel;
	pixel.positive = smoke_positive;
	pixel.negative = smoke_negative;
	pixel.colour = smoke_colour;
	pixel.exponent = smoke_exponent;
	pixel.peak = smoke_peak;
	vec3 towards = vec3(dot(LIGHT.xy, sprite_right), dot(LIGHT.xy, vec2(-sprite_right.y, sprite_right.x)), -LIGHT.z);
	DIFFUSE_LIGHT += sixway_direct(pixel, towards) * LIGHT_COLOR * ATTENUATION / (PI * ALBEDO);
}
