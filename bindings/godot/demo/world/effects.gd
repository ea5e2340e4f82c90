class_name Effects
extends Node3D
## Turns the match's events into shots, sparks and dust.

const MOST := 120
const CHEST := Vector3(0, 0.8, 0)

var _field: Battlefield
var _ball := SphereMesh.new()
var _ring := TorusMesh.new()
## The effects of predicted events, which a rollback may take back.
var _predicted: Dictionary[int, Node] = {}


func _init(field: Battlefield) -> void:
	_field = field
	_ball.radial_segments = 8
	_ball.rings = 4
	_ring.inner_radius = 0.8
	_ring.rings = 24
	_ring.ring_segments = 4
	field.game.event_happened.connect(_on_event)
	field.game.event_confirmed.connect(_on_settled.bind(false))
	field.game.event_cancelled.connect(_on_settled.bind(true))


## A ring that shrinks on the ground, to answer a click.
func mark(place: Vector2, color: Color) -> void:
	_fade(_add(_ring, _field.camera.to_world(place), color, 0.9), 0.1, 0.5)


func _on_event(event: Dictionary) -> void:
	if get_child_count() >= MOST or not is_inside_tree():
		return
	var effect: MeshInstance3D
	match event.kind:
		"fired":
			effect = _strike(_field.game.get_unit(event.unit), _field.game.get_unit(event.other))
		"died":
			var width: float = _field.types[event.type].width
			effect = _add(_ball, _field.camera.to_world(event.position), Color("d8cdb8"), width)
			_fade(effect, width * 2.0, 0.6)
		"cast":
			var caster := _field.game.get_unit(event.unit)
			if caster:
				var at := _field.camera.to_world(event.get("position", caster.position))
				effect = _add(_ring, at, Color.AQUAMARINE, 0.3)
				_fade(effect, 1.6, 0.5)
	if effect and event.is_predicted:
		_predicted[event.id] = effect


func _on_settled(id: int, is_cancelled: bool) -> void:
	if is_cancelled and is_instance_valid(_predicted.get(id)):
		_predicted[id].queue_free()
	_predicted.erase(id)


func _strike(attacker: Dictionary, target: Dictionary) -> MeshInstance3D:
	if attacker.is_empty() or target.is_empty():
		return null
	var from := _field.camera.to_world(attacker.position) + CHEST
	var to := _field.camera.to_world(target.position) + CHEST
	var is_shot: bool = _field.types[attacker.type].range > 1.0
	var spark := _add(_ball, from if is_shot else from.lerp(to, 0.6), Color("ffe08a"), 0.22)
	var flight := spark.create_tween()
	if is_shot:
		flight.tween_property(spark, "position", to, from.distance_to(to) / 28.0)
	flight.tween_callback(_fade.bind(spark, 0.7, 0.18))
	return spark


func _add(mesh: Mesh, at: Vector3, color: Color, size: float) -> MeshInstance3D:
	var paint := StandardMaterial3D.new()
	paint.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	paint.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	paint.albedo_color = color
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = paint
	node.position = at
	node.scale = Vector3.ONE * size
	add_child(node)
	return node


func _fade(node: MeshInstance3D, size: float, seconds: float) -> void:
	var tween := node.create_tween().set_parallel()
	tween.tween_property(node, "scale", Vector3.ONE * size, seconds)
	tween.tween_property(node.material_override, "albedo_color:a", 0.0, seconds)
	tween.chain().tween_callback(node.queue_free)
