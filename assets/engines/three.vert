#include <common>
#include <fog_pars_vertex>
#include <shadowmap_pars_vertex>
#include <logdepthbuf_pars_vertex>
#include <clipping_planes_pars_vertex>

// Three texels for each particle, the furthest first: position and size; colour and opacity; seconds, variation and rotation.
uniform highp sampler2D particles;
uniform float rotation;
flat varying vec3 shown_cells;
flat varying vec4 particle_colour;
flat varying vec2 sprite_right;
flat varying float sprite_scale;
varying vec4 cell_places;
varying vec4 clip_position;
varying vec3 vViewPosition;

vec4 particle_data(int part) {
	int index = 3 * gl_InstanceID + part, width = textureSize(particles, 0).x;
	return texelFetch(particles, ivec2(index % width, index / width), 0);
}

void main() {
	vec4 placed = particle_data(0), playing = particle_data(2);
	vec3 pivot = (modelViewMatrix * vec4(placed.xyz, 1.0)).xyz;
	vec3 to_eye = isOrthographic ? vec3(0.0, 0.0, 1.0) : -pivot;
	int number = sixway_clip(playing.y, to_eye * mat3(modelViewMatrix));
	SixwayFrames frames = sixway_play(sixway_material(), number, playing.x / sixway_duration(number));
	vec2 corner = sixway_corner(frames, uv);

	shown_cells = frames.cells;
	cell_places = sixway_in_cells(frames, corner);
	particle_colour = particle_data(1);
	sprite_right = vec2(cos(rotation + playing.z), sin(rotation + playing.z));
	sprite_scale = placed.w * length(modelMatrix[0].xyz);
	vec2 turned = corner.x * sprite_right + corner.y * vec2(-sprite_right.y, sprite_right.x);

	// The chunks below read these names.
	vec4 mvPosition = vec4(pivot + vec3(sprite_scale * turned, 0.0), 1.0);
	vec4 worldPosition = vec4((mvPosition.xyz - viewMatrix[3].xyz) * mat3(viewMatrix), 1.0);
	vec3 transformedNormal = vec3(0.0, 0.0, 1.0);
	vViewPosition = -mvPosition.xyz;
	gl_Position = clip_position = projectionMatrix * mvPosition;
	#include <logdepthbuf_vertex>
	#include <clipping_planes_vertex>
	#include <shadowmap_vertex>
	#include <fog_vertex>
}
