class_name Minimap
extends TextureRect
## The whole map with its fog, a dot for each unit, and the camera's frame.

signal ordered(place: Vector2)

const SIDE := 168.0

var _field: Battlefield
var _dots := MultiMeshInstance2D.new()
var _frame := Line2D.new()


func _init(field: Battlefield) -> void:
	_field = field
	texture = field.terrain.colors
	material = Models.material_of(preload("res://shaders/minimap.gdshader"))
	expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	mouse_filter = Control.MOUSE_FILTER_STOP
	clip_contents = true
	var cells := Vector2(field.game.get_map_size())
	_dots.scale = Vector2.ONE * SIDE / maxf(cells.x, cells.y)
	custom_minimum_size = cells * _dots.scale
	var dot := QuadMesh.new()
	dot.size = Vector2(1.7, 1.7)
	_dots.multimesh = MultiMesh.new()
	_dots.multimesh.use_colors = true
	_dots.multimesh.mesh = dot
	add_child(_dots)
	_frame.closed = true
	_frame.width = 1.5
	add_child(_frame)


func _process(_delta: float) -> void:
	_field.game.fill_multimesh(_dots.multimesh)
	var screen := get_viewport_rect().size
	_frame.clear_points()
	for corner: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN]:
		_frame.add_point(_field.camera.to_map(corner * screen) * _dots.scale)


func _gui_input(event: InputEvent) -> void:
	var mouse := event as InputEventMouse
	var click := event as InputEventMouseButton
	var pressed := click.button_index if click and click.pressed else MOUSE_BUTTON_NONE
	if pressed == MOUSE_BUTTON_LEFT or mouse and mouse.button_mask & MOUSE_BUTTON_MASK_LEFT:
		_field.camera.focus = mouse.position / _dots.scale
	elif pressed == MOUSE_BUTTON_RIGHT:
		ordered.emit(mouse.position / _dots.scale)
