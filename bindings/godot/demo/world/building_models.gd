class_name BuildingModels
extends RefCounted
## The looks of Frontier's buildings, deposits and scenery.

const STONE := Color("9b9a94")
const PLASTER := Color("e6d9bb")
const WOOD := Color("8a5a34")
const DARK := Color("33291f")
const EARTH := Color("8b6f47")
const LEAF := Color("4f9a45")
const GOLD := Color("ffcf3d")


static func add(model: Model, type: String) -> void:
	match type:
		"town_hall":
			_house(model, Vector3(0, 0, 0), Vector3(0.5, 0.36, 0.8), PLASTER)
			for side: float in [-0.33, 0.33]:
				_house(model, Vector3(side, 0, -0.05), Vector3(0.26, 0.24, 0.55), PLASTER)
			model.box(Vector3(0, 0.62, 0.1), Vector3(0.16, 0.3, 0.16), PLASTER)
			model.post(Vector3(0, 0.87, 0.1), Vector3(0.28, 0.22, 0.28), GOLD, 0.0)
		"cabin":
			_house(model, Vector3(0, 0, 0), Vector3(0.72, 0.4, 0.76), WOOD)
			model.box(Vector3(0.2, 0.68, -0.15), Vector3(0.12, 0.3, 0.12), STONE)
		"barracks":
			_house(model, Vector3(0.1, 0, 0), Vector3(0.62, 0.36, 0.8), STONE)
			model.post(Vector3(-0.32, 0.33, 0.25), Vector3(0.3, 0.66, 0.3), STONE, 0.9)
			model.post(Vector3(-0.32, 0.78, 0.25), Vector3(0.38, 0.26, 0.38), Model.PLAYER, 0.0)
		"smithy":
			_house(model, Vector3(-0.12, 0, 0), Vector3(0.56, 0.32, 0.74), STONE.darkened(0.25))
			model.post(Vector3(0.3, 0.4, 0), Vector3(0.32, 0.8, 0.32), Color("9c4a32"), 0.5)
			model.ball(Vector3(0.3, 0.1, 0.15), Vector3(0.16, 0.18, 0.1), Color.ORANGE)
		"workshop":
			for side: float in [-0.22, 0.22]:
				_house(model, Vector3(side, 0, 0), Vector3(0.42, 0.38, 0.8), WOOD.lightened(0.25))
			model.post(Vector3(0, 0.6, -0.25), Vector3(0.1, 0.6, 0.1), DARK)
		"watchtower":
			model.post(Vector3(0, 0.55, 0), Vector3(0.6, 1.1, 0.6), STONE, 0.7)
			_house(model, Vector3(0, 1.1, 0), Vector3(0.52, 0.25, 0.52), WOOD)
		"blockhouse":
			model.box(Vector3(0, 0.18, 0), Vector3(0.68, 0.36, 0.68), STONE)
			_house(model, Vector3(0, 0.36, 0), Vector3(0.82, 0.24, 0.82), WOOD)
		"palisade", "barricade", "bramble":
			for at in _circle(5, 0.28):
				var color := LEAF.darkened(0.35) if type == "bramble" else WOOD
				model.post(at + Vector3(0, 0.4, 0), Vector3(0.3, 0.8, 0.3), color, 0.25, at.x * -50)
		"heart_tree":
			_tree(model, Vector3(0, 0, 0), 1.0, Model.PLAYER)
			for at in _circle(6, 0.3):
				model.ball(
					at + Vector3(0, 0.62, 0), Vector3(0.38, 0.28, 0.38), LEAF.lightened(0.15)
				)
				model.post(at * 0.7 + Vector3(0, 0.06, 0), Vector3(0.14, 0.16, 0.14), WOOD, 0.3)
		"burrow", "den":
			model.ball(Vector3(0, 0.05, 0), Vector3(0.98, 0.75, 0.98), EARTH)
			model.ball(Vector3(0, 0.06, 0.34), Vector3(0.38, 0.42, 0.32), DARK)
			model.post(Vector3(0, 0.45, 0), Vector3(0.6, 0.22, 0.6), Model.PLAYER, 0.1)
			for at in _circle(5 if type == "den" else 0, 0.4):
				model.post(at + Vector3(0, 0.32, 0), Vector3(0.1, 0.5, 0.1), PLASTER, 0.0)
		"stone_circle":
			for at in _circle(7, 0.38):
				model.post(at + Vector3(0, 0.22, 0), Vector3(0.2, 0.44, 0.2), STONE, 0.7)
			model.ball(Vector3(0, 0.25, 0), Vector3(0.25, 0.5, 0.25), Model.PLAYER)
		"roost":
			model.post(Vector3(0, 0.4, 0), Vector3(0.45, 0.8, 0.45), WOOD, 0.4)
			model.post(Vector3(0, 0.85, 0), Vector3(0.35, 0.16, 0.35), Model.PLAYER, 2.0)
			model.ball(Vector3(0, 0.96, 0), Vector3(0.2, 0.2, 0.2), PLASTER)
		"thorn_tree":
			_tree(model, Vector3(0, 0, 0), 1.2, Model.PLAYER)
			for at in _circle(6, 0.3):
				model.post(at + Vector3(0, 1.1, 0), Vector3(0.12, 0.6, 0.12), DARK, 0.0, at.x * -90)
		"mine":
			model.ball(Vector3(0, 0.1, 0), Vector3(1, 0.85, 1), STONE.darkened(0.2))
			for at in _circle(5, 0.27):
				model.post(
					at + Vector3(0, 0.45, 0), Vector3(0.24, 0.42, 0.24), GOLD, 0.2, at.x * -90
				)
		"grove":
			for at in _circle(3, 0.27):
				_tree(model, at, 0.95 + at.x * 0.6, Color("86b83f").lerp(GOLD, 0.15 + at.z))
		"pine":
			model.post(Vector3(0, 0.2, 0), Vector3(0.18, 0.4, 0.18), WOOD)
			model.post(Vector3(0, 0.75, 0), Vector3(0.95, 0.9, 0.95), Color("2f6f45"), 0.1)
			model.post(Vector3(0, 1.3, 0), Vector3(0.65, 0.8, 0.65), Color("3b8450"), 0.0)
		"rock":
			model.ball(Vector3(0, 0.2, 0), Vector3(1.45, 1.5, 1.3), Color("8b8983"), 18)
		"tuft":
			for at in _circle(3, 0.12):
				model.post(
					at + Vector3(0, 0.12, 0),
					Vector3(0.14, 0.3, 0.14),
					Color("8fbb54"),
					0.0,
					at.x * -150
				)
		_:
			_house(model, Vector3(0, 0, 0), Vector3(0.8, 0.4, 0.8), PLASTER)


static func _house(model: Model, at: Vector3, size: Vector3, wall: Color) -> void:
	var pitch := size.x * 0.5
	model.box(at + Vector3(0, size.y / 2, 0), size, wall)
	model.box(at + Vector3(0, 0.02, 0), Vector3(size.x + 0.04, 0.06, size.z + 0.04), STONE)
	model.roof(
		at + Vector3(0, size.y + pitch / 2, 0),
		Vector3(size.x * 1.2, pitch, size.z + 0.06),
		Model.PLAYER
	)
	model.roof(
		at + Vector3(0, size.y + pitch * 0.38, 0),
		Vector3(size.x * 0.92, pitch * 0.76, size.z + 0.08),
		wall
	)
	model.box(
		at + Vector3(0, size.y * 0.35, size.z / 2), Vector3(size.x * 0.26, size.y * 0.7, 0.03), DARK
	)


static func _tree(model: Model, at: Vector3, size: float, crown: Color) -> void:
	model.post(at + Vector3(0, 0.3 * size, 0), Vector3(0.24, 0.6, 0.24) * size, WOOD, 0.55)
	model.ball(at + Vector3(0, 0.78 * size, 0), Vector3(0.62, 0.55, 0.62) * size, crown)


static func _circle(count: int, radius: float) -> Array[Vector3]:
	var points: Array[Vector3] = []
	for index in count:
		points.append(Vector3(radius, 0, 0).rotated(Vector3.UP, TAU * index / count + 0.4))
	return points
