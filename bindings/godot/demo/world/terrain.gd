class_name Terrain
extends Node3D
## The ground of the match's map, with its rocks and thickets.

const GRASS: Array[Color] = [Color("5f8f4a"), Color("9c9160"), Color("7a9c50")]
## Scenery is drawn in squares of this many cells, so that Godot skips what is off the screen.
const CHUNK := 16
## The forest around the map is this many cells deep, and the ground under it goes on further.
const FOREST := 9
const RIM := 120.0

## A pixel for each cell, which the minimap shows too. Its alpha is 0 on water.
var colors: ImageTexture

var _game: PhalanxMatch
var _scenery: Dictionary[Array, Array] = {}
var _random := RandomNumberGenerator.new()


func _init(game: PhalanxMatch) -> void:
	_game = game
	_random.seed = 1
	var ground: Image = game.get_ground_image()
	var picture := Image.create(ground.get_width(), ground.get_height(), false, Image.FORMAT_RGBA8)
	for y in ground.get_height():
		for x in ground.get_width():
			picture.set_pixel(x, y, _dress(Vector2i(x, y), ground.get_pixel(x, y)))
	colors = ImageTexture.create_from_image(picture)
	_plant_forest(game.get_map_size())
	_add_ground()
	_add_scenery()


## Notes the scenery of a cell, and returns its color.
func _dress(cell: Vector2i, ground: Color) -> Color:
	var color := GRASS[mini(ground.r8, GRASS.size() - 1)]
	if ground.b8 & PhalanxMatch.GROUND_WATER:
		color = Color("ccbd8a", 0.0)
	elif ground.b8 & PhalanxMatch.GROUND_BLOCKED:
		_place("rock", cell)
		color = Color("6f6d66")
	elif ground.b8 & PhalanxMatch.GROUND_BLOCKS_SIGHT:
		_place("pine", cell)
		color = Color("3c6b3a")
	elif ground.g8 != 100:
		color = Color("b99f6c") if ground.g8 > 100 else Color("56724f")
	elif _random.randf() < 0.07:
		_place("tuft", cell)
	return color


func _plant_forest(size: Vector2i) -> void:
	for y in range(-FOREST, size.y + FOREST):
		for x in range(-FOREST, size.x + FOREST):
			if not Rect2i(Vector2i.ZERO, size).has_point(Vector2i(x, y)) and _random.randf() < 0.35:
				_place("pine", Vector2i(x, y), 1.6)


func _place(type: String, cell: Vector2i, size := 1.0) -> void:
	var at := Vector2(cell) + Vector2(_random.randf_range(0.3, 0.7), _random.randf_range(0.3, 0.7))
	var turned := Basis(Vector3.UP, _random.randf() * TAU)
	var scaled := turned.scaled(Vector3(1, _random.randf_range(0.7, 1.35), 1) * size)
	var places: Array = _scenery.get_or_add([type, cell / CHUNK], [])
	places.append(Transform3D(scaled, Vector3(at.x, _game.get_height(at), at.y)))


func _add_scenery() -> void:
	var meshes: Dictionary[String, Mesh] = {}
	for type: String in ["rock", "pine", "tuft"]:
		meshes[type] = Models.mesh_of(type)
	for key in _scenery:
		var node := Models.instances_of(meshes[key[0]])
		node.multimesh.instance_count = _scenery[key].size()
		for index in _scenery[key].size():
			node.multimesh.set_instance_transform(index, _scenery[key][index])
			node.multimesh.set_instance_color(index, Color.WHITE)
			node.multimesh.set_instance_custom_data(index, Color(0, 0, 0, 0))
		add_child(node)


func _add_ground() -> void:
	var size := _game.get_map_size()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	# There is a vertex at each cell's centre, where the match's heights are exact, and on the rim.
	for y in size.y + 2:
		for x in size.x + 2:
			var at := Vector2(x - 0.5, y - 0.5)
			at += (at - at.clamp(Vector2.ZERO, size)) * RIM
			surface.add_vertex(Vector3(at.x, _game.get_height(at), at.y))
	var row := size.x + 2
	for y in size.y + 1:
		for x in size.x + 1:
			for offset: int in [0, 1, row, 1, row + 1, row]:
				surface.add_index(y * row + x + offset)
	surface.generate_normals()
	var noise := FastNoiseLite.new()
	noise.frequency = 0.05
	var paint := Models.material_of(preload("res://shaders/ground.gdshader"))
	paint.set_shader_parameter("colors", colors)
	var grain := ImageTexture.create_from_image(noise.get_seamless_image(128, 128))
	paint.set_shader_parameter("noise", grain)
	var ground := MeshInstance3D.new()
	ground.mesh = surface.commit()
	ground.material_override = paint
	ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(ground)
