class_name UnitModels
extends RefCounted
## The looks of Frontier's units.

const SKIN := Color("e8b98f")
const STEEL := Color("c3ccd4")
const IRON := Color("3c4148")
const WOOD := Color("8a5a34")
const CLOTH := Color("eee3c8")
const LEAF := Color("6fae45")


static func add(model: Model, type: String) -> void:
	match type:
		"settler":
			_person(model, Color("d9b45a"), 0.75)
			model.post(Vector3(0.25, 0.75, 0.33), Vector3(0.07, 0.8, 0.07), WOOD, 1.0, -25)
			model.box(Vector3(0.42, 1.1, 0.33), Vector3(0.42, 0.09, 0.09), STEEL, -25)
		"pikeman":
			_person(model, STEEL, 0.45)
			model.post(Vector3(0.3, 1, 0.33), Vector3(0.06, 1.8, 0.06), WOOD, 1.0, -15)
			model.post(Vector3(0.56, 2, 0.33), Vector3(0.15, 0.35, 0.15), STEEL, 0.0, -15)
			model.ball(Vector3(0.1, 0.7, -0.33), Vector3(0.55, 0.65, 0.14), STEEL)
		"rifleman":
			_person(model, IRON, 0.6)
			model.box(Vector3(0.4, 0.82, 0.2), Vector3(1, 0.09, 0.09), IRON, 8)
		"surgeon":
			_person(model, Color.WHITE, 0.45)
			model.box(Vector3(-0.3, 0.75, 0), Vector3(0.25, 0.45, 0.45), Color.WHITE)
		"marshal":
			_person(model, Color.GOLD, 0.5)
			model.post(Vector3(-0.25, 1.3, 0), Vector3(0.05, 1.8, 0.05), WOOD)
			model.box(Vector3(-0.55, 1.95, 0), Vector3(0.6, 0.4, 0.05), Model.PLAYER)
		"forager":
			_person(model, LEAF, 0.6)
			model.post(Vector3(-0.35, 0.8, 0), Vector3(0.3, 0.5, 0.35), WOOD, 1.4)
		"shaman":
			_person(model, Color("8d5fc9"), 0.55)
			model.post(Vector3(0.25, 0.8, 0.35), Vector3(0.06, 1.6, 0.06), WOOD)
			model.ball(Vector3(0.25, 1.65, 0.35), Vector3(0.26, 0.26, 0.26), Color.AQUAMARINE)
		"ogre":
			_person(model, Color("6d7d45"), 0.3)
			model.post(Vector3(0.35, 0.8, 0.38), Vector3(0.12, 0.9, 0.12), WOOD, 2.2, -35)
		"cannon":
			model.box(Vector3(-0.1, 0.25, 0), Vector3(0.7, 0.16, 0.4), Model.PLAYER)
			model.post(Vector3(0.1, 0.46, 0), Vector3(0.26, 0.9, 0.26), IRON, 0.75, -75)
			for side: float in [-0.28, 0.28]:
				model.ball(Vector3(0, 0.24, side), Vector3(0.5, 0.5, 0.12), WOOD)
		"airship":
			model.ball(Vector3(0, 0.5, 0), Vector3(0.62, 1.4, 0.62), CLOTH, 90)
			model.post(Vector3(0, 0.5, 0), Vector3(0.66, 0.25, 0.66), Model.PLAYER, 1.0, 90)
			model.box(Vector3(-0.62, 0.5, 0), Vector3(0.25, 0.55, 0.04), Model.PLAYER)
			model.box(Vector3(0, 0.08, 0), Vector3(0.5, 0.16, 0.22), WOOD)
		"barge":
			model.ball(Vector3(0, 0.14, 0), Vector3(1.25, 0.34, 0.62), WOOD)
			model.post(Vector3(0, 0.6, 0), Vector3(0.05, 0.9, 0.05), WOOD)
			model.box(Vector3(0.05, 0.7, 0), Vector3(0.04, 0.55, 0.55), Model.PLAYER)
		"wolf":
			_beast(model, Color("9aa0a8"), 0.42)
		"lynx":
			_beast(model, Color("d9a65c"), 0.36)
		"bear":
			_beast(model, Color("6b452b"), 0.62)
		"spitter":
			_beast(model, Color("8fbf3f"), 0.5)
			model.post(Vector3(-0.25, 1, 0), Vector3(0.25, 0.6, 0.25), Color("b14fc4"), 0.0, 25)
		"hawk":
			model.ball(Vector3(0, 0.3, 0), Vector3(0.9, 0.3, 0.3), WOOD)
			model.ball(Vector3(0, 0.38, 0), Vector3(0.45, 0.08, 1.8), Model.PLAYER)
			model.ball(Vector3(0.45, 0.38, 0), Vector3(0.28, 0.24, 0.24), CLOTH)
		"spirit":
			model.post(Vector3(0, 0.5, 0), Vector3(0.1, 0.7, 0.1), Model.PLAYER, 5.0)
			model.ball(Vector3(0, 1, 0), Vector3(0.55, 0.55, 0.55), Color.AQUAMARINE)
		_:
			_person(model, STEEL, 0.45)


static func _person(model: Model, hat: Color, brim: float) -> void:
	for side: float in [-0.12, 0.12]:
		model.box(Vector3(0, 0.2, side), Vector3(0.17, 0.4, 0.16), IRON)
		model.ball(Vector3(0.05, 0.75, side * 2.4), Vector3(0.2, 0.42, 0.18), Model.PLAYER)
	model.post(Vector3(0, 0.66, 0), Vector3(0.5, 0.6, 0.56), Model.PLAYER, 0.8)
	model.ball(Vector3(0.02, 1.1, 0), Vector3(0.38, 0.38, 0.38), SKIN)
	model.post(Vector3(0, 1.34, 0), Vector3(brim, 0.24, brim), hat, 0.25)


static func _beast(model: Model, fur: Color, girth: float) -> void:
	model.ball(Vector3(-0.05, 0.52, 0), Vector3(1.05, girth + 0.08, girth), fur)
	model.ball(Vector3(0, 0.62, 0), Vector3(0.45, girth, girth + 0.08), Model.PLAYER)
	model.ball(Vector3(0.5, 0.7, 0), Vector3(0.42, 0.36, 0.36), fur)
	model.post(Vector3(0.74, 0.66, 0), Vector3(0.18, 0.24, 0.18), fur.darkened(0.4), 0.5, -90)
	model.post(Vector3(-0.62, 0.65, 0), Vector3(0.14, 0.35, 0.14), fur, 0.2, 60)
	for side: float in [-0.3 * girth, 0.3 * girth]:
		model.post(
			Vector3(0.45, 0.93, side * 0.7), Vector3(0.13, 0.2, 0.13), fur.darkened(0.4), 0.0
		)
		for along: float in [-0.32, 0.25]:
			model.box(Vector3(along, 0.2, side), Vector3(0.13, 0.4, 0.13), fur.darkened(0.2))
