class_name Portraits
extends Node
## Renders a picture of each model that is asked for, once.

var _field: Battlefield
var _pictures: Dictionary[Array, Texture2D] = {}


func _init(field: Battlefield) -> void:
	_field = field


func of(type: String, player: int) -> Texture2D:
	if not _pictures.has([type, player]):
		var colors := _field.game.player_colors
		var color := colors[player] if player >= 0 and player < colors.size() else Color.GRAY
		_pictures[[type, player]] = _render(_field.meshes[type], color)
	return _pictures[[type, player]]


func _render(mesh: Mesh, color: Color) -> Texture2D:
	var paint := Models.material_of(Models.SHADER)
	paint.set_shader_parameter("is_portrait", true)
	paint.set_shader_parameter("portrait_color", color)
	var model := MeshInstance3D.new()
	model.mesh = mesh
	model.material_override = paint
	var camera := Camera3D.new()
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = mesh.get_aabb().get_longest_axis_size() * 1.25
	camera.rotation_degrees = Vector3(-22, 35, 0)
	camera.position = mesh.get_aabb().get_center() + camera.basis.z * 5
	var sun := Battlefield.make_sun()
	sun.rotation_degrees.y = 10
	sun.shadow_enabled = false
	sun.light_energy = 1.0
	var viewport := SubViewport.new()
	viewport.size = Vector2i(160, 160)
	viewport.own_world_3d = true
	viewport.transparent_bg = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
	for child: Node in [model, camera, sun, Battlefield.make_sky()]:
		viewport.add_child(child)
	add_child(viewport)
	return viewport.get_texture()
