class_name Battlefield
extends Node3D
## Draws a match in 3D. The match fills every MultiMesh itself, so nothing here loops over units.

var game: PhalanxMatch
var camera: MapCamera
var terrain: Terrain
var effects: Effects
var types: Dictionary[String, Dictionary] = {}
var meshes: Dictionary[String, Mesh] = {}

var _armies: Dictionary[String, MultiMesh] = {}
var _overlays: Array[MultiMesh] = []
var _fog: ImageTexture


func _init(shown: PhalanxMatch) -> void:
	game = shown
	camera = MapCamera.new(game)
	terrain = Terrain.new(game)
	for type: Dictionary in game.get_types():
		types[type.name] = type
		meshes[type.name] = Models.mesh_of(type.name, type.kind == "unit")
		_armies[type.name] = _add_instances(meshes[type.name], Models.SHADER)
	var ring := PlaneMesh.new()
	ring.size = Vector2(1.4, 1.4)
	_overlays.append(_add_instances(ring, preload("res://shaders/ring.gdshader")))
	_overlays.append(_add_instances(QuadMesh.new(), preload("res://shaders/health.gdshader")))
	effects = Effects.new(self)
	for child: Node in [camera, terrain, effects, make_sun(), make_sky()]:
		add_child(child)
	_fog = ImageTexture.create_from_image(game.get_fog_image())
	RenderingServer.global_shader_parameter_set("fog_texture", _fog)
	RenderingServer.global_shader_parameter_set("map_size", Vector2(game.get_map_size()))
	game.view_changed.connect(_update_fog)


static func make_sun() -> DirectionalLight3D:
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, -40, 0)
	sun.light_color = Color("fff0d4")
	sun.light_energy = 0.5
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = 70
	return sun


static func make_sky() -> WorldEnvironment:
	var sky := WorldEnvironment.new()
	sky.environment = Environment.new()
	sky.environment.background_mode = Environment.BG_COLOR
	sky.environment.background_color = Style.INK
	sky.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	sky.environment.ambient_light_color = Color("c4d6f5")
	sky.environment.ambient_light_energy = 0.55
	return sky


func _process(_delta: float) -> void:
	for type in _armies:
		game.fill_multimesh(_armies[type], type)
	for overlay in _overlays:
		game.fill_multimesh(overlay)


func _add_instances(mesh: Mesh, shader: Shader) -> MultiMesh:
	var node := Models.instances_of(mesh, shader)
	add_child(node)
	return node.multimesh


func _update_fog() -> void:
	# A new match may have another map, and this node is then about to be freed.
	if is_inside_tree() and game.get_map_size() == Vector2i(_fog.get_size()):
		_fog.update(game.get_fog_image())
