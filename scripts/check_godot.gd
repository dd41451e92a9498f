# For check_godot.py: draws each shot with instances of the exported scene, and stores the floats in pictures.bin.
extends SceneTree


func _initialize() -> void:
	var pictures := FileAccess.open("res://pictures.bin", FileAccess.WRITE)
	for shot: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://shots.json")):
		var viewport := SubViewport.new()
		viewport.size = Vector2i(shot.side, shot.side)
		viewport.use_hdr_2d = true
		viewport.own_world_3d = true
		viewport.positional_shadow_atlas_size = 4096
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		# Nothing may depend on where the effect is in the world.
		var world := Node3D.new()
		world.transform = Transform3D(Basis(Vector3.UP, 2.0), Vector3(3, 1, -2))
		viewport.add_child(world)
		var smokes: Array = shot.particles.map(smoke_of.bind(shot))
		for node: Node in smokes + shot.lights.map(light_of) + shot.boxes.map(box_of) + [camera_of(shot)]:
			world.add_child(node)
		root.add_child(viewport)

		await RenderingServer.frame_post_draw
		for smoke: GPUParticles3D in smokes:
			smoke.speed_scale = 0.0
		for frame in 2:
			await RenderingServer.frame_post_draw
		var picture := viewport.get_texture().get_image()
		picture.convert(Image.FORMAT_RGBAF)
		pictures.store_buffer(picture.get_data())
		viewport.free()
	pictures.close()
	quit()


func smoke_of(particle: Dictionary, shot: Dictionary) -> GPUParticles3D:
	var smoke: GPUParticles3D = load("res://smoke/" + shot.stem + ".tscn").instantiate()
	smoke.position = vector(particle.position)
	smoke.scale = Vector3.ONE * shot.size
	var process: ParticleProcessMaterial = smoke.process_material.duplicate()
	process.angle = Vector2.ONE * -shot.rotation
	process.color = Color(colour(shot.tint), shot.opacity)
	process.anim_offset = Vector2.ONE * particle.variation
	smoke.process_material = process
	# A frame lasts a second, so the first takes the particle to its moment.
	smoke.speed_scale = particle.seconds
	if shot.looping:
		# A loop plays by the clock, which cannot be set.
		var material: ShaderMaterial = smoke.draw_pass_1.surface_get_material(0).duplicate()
		material.set_shader_parameter("autoplay", false)
		material.set_shader_parameter("progress", particle.seconds / shot.duration)
		material.set_shader_parameter("variation", particle.variation)
		process.anim_offset = Vector2.ZERO
		smoke.material_override = material
	return smoke


func light_of(values: Dictionary) -> Light3D:
	var light: Light3D = {"Directional": DirectionalLight3D, "Point": OmniLight3D, "Spot": SpotLight3D}[values.kind].new()
	light.transform = facing_origin(values.position)
	light.light_color = colour(values.colour)
	light.light_energy = values.intensity
	light.shadow_enabled = values.shadows
	light.set_param(Light3D.PARAM_RANGE, values.range)
	light.set_param(Light3D.PARAM_SHADOW_MAX_DISTANCE, 10.0)
	# The inverse square, and a cone that is even but for its rim.
	light.set_param(Light3D.PARAM_ATTENUATION, 2.0)
	light.set_param(Light3D.PARAM_SPOT_ANGLE, 80.0)
	light.set_param(Light3D.PARAM_SPOT_ATTENUATION, 0.1)
	return light


func box_of(values: Dictionary) -> MeshInstance3D:
	var box := MeshInstance3D.new()
	box.mesh = BoxMesh.new()
	box.mesh.size = vector(values.size)
	box.position = vector(values.position)
	box.rotation_degrees.y = values.yaw
	box.material_override = StandardMaterial3D.new()
	box.material_override.albedo_color = Color.BLACK
	box.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	return box


func camera_of(shot: Dictionary) -> Camera3D:
	var camera := Camera3D.new()
	camera.set_perspective(shot.field_of_view, 0.1, 20.0)
	camera.transform = facing_origin(shot.eye)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = colour([shot.background, shot.background, shot.background])
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = colour(shot.ambient)
	if shot.sky:
		var panorama := Image.create(128, 64, false, Image.FORMAT_RGBF)
		for half in 2:
			panorama.fill_rect(Rect2i(0, 32 * half, 128, 32), colour(shot.sky[half]).srgb_to_linear())
		camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_SKY
		camera.environment.sky = Sky.new()
		camera.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
		camera.environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
		camera.environment.sky.sky_material = PanoramaSkyMaterial.new()
		camera.environment.sky.sky_material.panorama = ImageTexture.create_from_image(panorama)
	return camera


func facing_origin(position: Array) -> Transform3D:
	var up := Vector3.UP if position[0] != 0.0 or position[2] != 0.0 else Vector3.BACK
	return Transform3D(Basis.looking_at(-vector(position), up), vector(position))


func vector(parts: Array) -> Vector3:
	return Vector3(parts[0], parts[1], parts[2])


# Godot's colours are sRGB.
func colour(linear: Array) -> Color:
	return Color(linear[0], linear[1], linear[2]).linear_to_srgb()
