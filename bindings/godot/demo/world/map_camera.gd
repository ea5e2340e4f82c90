class_name MapCamera
extends Camera3D
## Looks down at a place on the map, and converts between the screen and cells.

const DISTANCES := Vector2(14, 60)

## The place in the middle of the screen, in cells.
var focus := Vector2.ZERO:
	set(place):
		focus = place.clamp(Vector2.ZERO, _game.get_map_size())
var distance := 27.0:
	set(value):
		distance = clampf(value, DISTANCES.x, DISTANCES.y)

var _game: PhalanxMatch
var _pitch := deg_to_rad(52)
var _yaw := 0.0
var _yaw_speed := 0.0


func _init(game: PhalanxMatch) -> void:
	_game = game
	fov = 40
	far = 200
	current = true
	focus = game.get_start(maxi(game.player, 0)) + Vector2(0, 1.5)


## Circles the first town, for the menu.
func orbit() -> void:
	_pitch = deg_to_rad(36)
	_yaw = PI * 0.3
	_yaw_speed = 0.03
	distance = 30
	h_offset = -5


func _process(delta: float) -> void:
	_yaw += _yaw_speed * delta
	basis = Basis.from_euler(Vector3(-_pitch, _yaw, 0))
	position = Vector3(focus.x, 0.5, focus.y) + basis.z * distance


## The point on the ground at a place.
func to_world(place: Vector2) -> Vector3:
	return Vector3(place.x, _game.get_height(place), place.y)


func to_screen(place: Vector2, above := 0.0) -> Vector2:
	return unproject_position(to_world(place) + Vector3.UP * above)


## The place under a point of the screen, for something that is `above` the ground.
func to_map(point: Vector2, above := 0.0) -> Vector2:
	var origin := project_ray_origin(point)
	var direction := project_ray_normal(point)
	var place := focus
	# The height depends on the place, so each round corrects the last.
	for _round in 3:
		var hit := origin + direction * (_game.get_height(place) + above - origin.y) / direction.y
		place = Vector2(hit.x, hit.z)
	return place
