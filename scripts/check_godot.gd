# For check_godot.py: draws one cell pixel for pixel under each sun, and stores the floats in pictures.bin.
extends SceneTree


func _initialize() -> void:
	var check: Dictionary = read_json("res://check.json")
	var manifest: Dictionary = read_json("res://" + check.stem + ".json")
	var material: ShaderMaterial = load("res://" + check.stem + ".tres")
	material.set_shader_parameter("autoplay", false)

	var viewport := SubViewport.new()
	viewport.size = material.get_shader_parameter("lightmap_a").get_size() / Vector2(manifest.columns, manifest.rows)
	viewport.use_hdr_2d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(viewport)

	var card: Dictionary = manifest.cards[0]
	var smoke := MeshInstance3D.new()
	smoke.mesh = QuadMesh.new()
	smoke.material_override = material
	smoke.extra_cull_margin = card.size.max()
	var camera := Camera3D.new()
	camera.set_orthogonal(card.size[1], 1.0, 3.0)
	camera.position = Vector3(card.offset[0], card.offset[1], 2.0)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(check.background, check.background, check.background).linear_to_srgb()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var sun := DirectionalLight3D.new()
	for node in [smoke, camera, sun]:
		viewport.add_child(node)

	var pictures := FileAccess.open("res://pictures.bin", FileAccess.WRITE)
	for frame: float in check.frames:
		# Through the clock, so that the time curve is checked too.
		var seconds := lerpf(manifest.times[floori(frame)], manifest.times[ceili(frame)], fmod(frame, 1.0))
		material.set_shader_parameter("progress", seconds / manifest.duration)
		for towards: Array in check.suns:
			sun.basis = Basis.looking_at(-Vector3(towards[0], towards[1], towards[2]), Vector3.ONE)
			await process_frame
			await RenderingServer.frame_post_draw
			var picture := viewport.get_texture().get_image()
			picture.convert(Image.FORMAT_RGBAF)
			pictures.store_buffer(picture.get_data())
	pictures.close()
	quit()


func read_json(path: String) -> Dictionary:
	return JSON.parse_string(FileAccess.get_file_as_string(path))
