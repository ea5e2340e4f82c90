class_name Models
extends RefCounted
## Makes each type's mesh, and the nodes that draw many copies of a mesh.

const SHADER := preload("res://shaders/model.gdshader")


static func mesh_of(type: String, is_unit := false) -> ArrayMesh:
	var model := Model.new()
	if is_unit:
		UnitModels.add(model, type)
	else:
		BuildingModels.add(model, type)
	return model.finish()


static func material_of(shader: Shader) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = shader
	return material


static func instances_of(mesh: Mesh, shader: Shader = SHADER) -> MultiMeshInstance3D:
	var node := MultiMeshInstance3D.new()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.use_colors = true
	node.multimesh.use_custom_data = true
	node.multimesh.mesh = mesh
	node.material_override = material_of(shader)
	if shader != SHADER:
		node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return node
