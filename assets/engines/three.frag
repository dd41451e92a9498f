#define LAMBERT
#include <common>
#include <packing>
#include <envmap_common_pars_fragment>
#include <envmap_physical_pars_fragment>
#include <fog_pars_fragment>
#include <lights_pars_begin>
#include <shadowmap_pars_fragment>
#include <logdepthbuf_pars_fragment>
#include <clipping_planes_pars_fragment>

uniform sampler2D lightmap_a, lightmap_b, emission_map, motion_map;
uniform highp sampler2D scene_depth;
uniform mat4 projectionMatrix;
uniform vec3 base_colour;
uniform float absorption, emission_strength, fade, softness;
uniform bool use_absorption, has_scene_depth;
flat varying vec3 shown_cells;
flat varying vec4 particle_colour;
flat varying vec2 sprite_right;
flat varying float sprite_scale;
varying vec4 cell_places;
varying vec4 clip_position;
varying vec3 vViewPosition;

// The card's right, up and back, in view space.
mat3 card_axes() {
	return mat3(sprite_right, 0.0, -sprite_right.y, sprite_right.x, 0.0, 0.0, 0.0, -1.0);
}

// three.js's own chunks go through its lights. Macros tell them which kinds are wanted, and what to do with each.
#define RE_IndirectDiffuse
vec3 irradiance_at(vec3 normal) {
	#include <lights_fragment_begin>
	#include <lights_fragment_maps>
	return irradiance;
}
#undef RE_IndirectDiffuse

vec3 ambient_light(SixwaySmoke pixel) {
	mat3 axes = card_axes();
	mat3 ahead = mat3(irradiance_at(axes[0]), irradiance_at(axes[1]), irradiance_at(axes[2]));
	mat3 behind = mat3(irradiance_at(-axes[0]), irradiance_at(-axes[1]), irradiance_at(-axes[2]));
	// Half the difference is the linear term, and irradiance holds two thirds of it.
	mat3 along = 0.75 * (ahead - behind);
	return sixway_ambient(pixel, (ahead + behind) * vec3(1.0 / 6.0), along[0], along[1], along[2]);
}

#if NUM_RECT_AREA_LIGHTS > 0
// As a disc of its area, seen along the line to its middle.
vec3 rectangle_light(SixwaySmoke pixel, RectAreaLight source) {
	vec3 to_light = source.position + vViewPosition, area = 4.0 * cross(source.halfWidth, source.halfHeight);
	vec3 towards = normalize(to_light);
	float solid_angle = max(dot(area, towards), 0.0) / (dot(to_light, to_light) + length(area) * RECIPROCAL_PI);
	return source.color * solid_angle * sixway_direct(pixel, towards * card_axes());
}
#endif

#define RE_Direct(source, a, b, c, d, e, f) sum += source.color * sixway_direct(pixel, source.direction * card_axes())
#define RE_Direct_RectArea(source, a, b, c, d, e, f) sum += rectangle_light(pixel, source)
vec3 direct_light(SixwaySmoke pixel) {
	vec3 normal = vec3(0.0, 0.0, 1.0), sum = vec3(0.0);
	#include <lights_fragment_begin>
	return sum;
}

// Along the view, to what the scene's depth texture holds at this pixel.
float surface_depth() {
	float depth = texture(scene_depth, 0.5 + 0.5 * clip_position.xy / clip_position.w).r;
	#ifndef USE_REVERSED_DEPTH_BUFFER
	depth = 2.0 * depth - 1.0;
	#endif
	return (projectionMatrix[3].z - depth * projectionMatrix[3].w) / (projectionMatrix[2].z - depth * projectionMatrix[2].w);
}

void main() {
	vec4 diffuseColor = vec4(1.0);
	#include <clipping_planes_fragment>
	#include <logdepthbuf_fragment>
	SixwayMaterial look = sixway_material();
	look.colour = base_colour;
	look.absorption = use_absorption ? absorption : -1.0;
	look.emission = emission_strength;

	SixwayTaps taps = sixway_taps(look, shown_cells, cell_places);
	#ifdef READS_MOTION
	taps = sixway_moved(look, taps, texture(motion_map, taps.early).rg, texture(motion_map, taps.late).rg);
	#endif
	vec4 a = sixway_blended(look, taps, texture(lightmap_a, taps.early), texture(lightmap_a, taps.late));
	vec4 b = sixway_blended(look, taps, texture(lightmap_b, taps.early), texture(lightmap_b, taps.late));
	vec4 emitted = vec4(0.0);
	#ifdef READS_EMISSION
	emitted = sixway_blended(look, taps, texture(emission_map, taps.early), texture(emission_map, taps.late));
	#endif
	SixwaySmoke pixel = sixway_smoke(look, a, b, emitted.rgb, particle_colour * vec4(1.0, 1.0, 1.0, fade));

	// In three.js, a light of intensity pi makes a white wall white.
	vec4 result = sixway_composed(pixel, (ambient_light(pixel) + direct_light(pixel)) * RECIPROCAL_PI);
	float shown = has_scene_depth ? sixway_soft(surface_depth(), vViewPosition.z, softness * sprite_scale) : 1.0;
	// Tone mapping, the colour space and fog all take straight colour.
	gl_FragColor = vec4(result.rgb / max(result.a, 0.0001), result.a * shown);
	#include <tonemapping_fragment>
	#include <colorspace_fragment>
	#include <fog_fragment>
	#include <premultiplied_alpha_fragment>
}
