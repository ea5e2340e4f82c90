class_name Controls
extends Control
## Turns the mouse and the keys into selections and orders. An order changes the match only
## when it comes back in a turn.

## A drag of fewer pixels is a click.
const CLICK := 6.0
## A unit's body, its feet and what flies are this far above the ground.
const PICK_HEIGHTS: Array[float] = [0.7, 0.0, 2.6]

var _field: Battlefield
var _game: PhalanxMatch
var _drag_start := Vector2.INF
var _pointer := Vector2.ZERO
## The action that waits for a click on its target, if any.
var _aimed := {}
var _groups: Dictionary[Key, PackedInt64Array] = {}


func _init(field: Battlefield) -> void:
	_field = field
	_game = field.game
	set_anchors_preset(Control.PRESET_FULL_RECT)


## Carries out one of the command card's actions, or waits for its target.
func begin(action: Dictionary) -> void:
	_aimed = {} if action.target == "none" else action
	if _aimed.is_empty():
		_submit(_order_of(action, Vector2.ZERO, -1))


## Gives the order that suits what is at a place, as a right click does.
func order_at(place: Vector2, target := -1) -> void:
	var order := _game.suggest_order(_game.selection, place, target)
	if order and _submit(order):
		_field.effects.mark(place, Style.BAD if order.get_kind() == "attack" else Color.WHITE)


func _process(delta: float) -> void:
	if get_viewport().gui_get_focus_owner() is not LineEdit:
		var keys := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
		_field.camera.focus += keys * _field.camera.distance * delta
	mouse_default_cursor_shape = Control.CURSOR_CROSS if _aimed else Control.CURSOR_ARROW
	queue_redraw()


func _draw() -> void:
	if _drag_start.is_finite():
		var box := Rect2(_drag_start, _pointer - _drag_start).abs()
		draw_rect(box, Color(Color.WHITE, 0.12))
		draw_rect(box, Color.WHITE, false, 2.0)
	if _aimed.get("kind") == "build":
		var site := _game.get_site(_aimed.name, _field.camera.to_map(_pointer))
		var area: Rect2 = site.area
		var corners := PackedVector2Array()
		for corner: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN]:
			corners.append(_field.camera.to_screen(area.position + corner * area.size))
		var color := Color.RED if site.refusal else Color.WHITE
		draw_primitive(corners, [Color(color, 0.4)], [])
		corners.append(corners[0])
		draw_polyline(corners, color, 2.0, true)


func _gui_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion:
		if motion.button_mask & MOUSE_BUTTON_MASK_MIDDLE:
			_field.camera.focus -= motion.relative * _field.camera.distance / 900.0
		_pointer = motion.position
	var click := event as InputEventMouseButton
	if click:
		_pointer = click.position
		if click.pressed:
			_press(click.button_index)
		elif click.button_index == MOUSE_BUTTON_LEFT and _drag_start.is_finite():
			_select(Rect2(_drag_start, _pointer - _drag_start).abs(), click.shift_pressed)
			_drag_start = Vector2.INF


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key.pressed:
		return
	if key.keycode == KEY_ESCAPE and _aimed:
		_aimed = {}
		accept_event()
	elif key.keycode >= KEY_1 and key.keycode <= KEY_9:
		if key.ctrl_pressed:
			_groups[key.keycode] = _game.selection
		elif _groups.has(key.keycode):
			_game.selection = _groups[key.keycode]


func _press(button: MouseButton) -> void:
	var place := _field.camera.to_map(_pointer)
	match button:
		MOUSE_BUTTON_WHEEL_UP:
			_field.camera.distance /= 1.1
		MOUSE_BUTTON_WHEEL_DOWN:
			_field.camera.distance *= 1.1
		MOUSE_BUTTON_RIGHT when _aimed.is_empty():
			order_at(place, _unit_under_pointer())
		MOUSE_BUTTON_RIGHT:
			_aimed = {}
		MOUSE_BUTTON_LEFT when _aimed.is_empty():
			_drag_start = _pointer
		MOUSE_BUTTON_LEFT:
			var target := _unit_under_pointer()
			if target >= 0 or _aimed.target != "unit":
				_submit(_order_of(_aimed, place, target))
				_field.effects.mark(place, Style.GOLD)
				_aimed = {}


func _unit_under_pointer() -> int:
	for above in PICK_HEIGHTS:
		var id := _game.get_unit_at(_field.camera.to_map(_pointer, above))
		if id >= 0 and _field.types[_game.get_unit(id).type].flies == (above > 1.0):
			return id
	return -1


## A click selects anything, and a box the player's own units.
func _select(box: Rect2, is_added: bool) -> void:
	var chosen := _game.selection if is_added else PackedInt64Array()
	if box.size.length() < CLICK:
		var id := _unit_under_pointer()
		if id >= 0:
			chosen.append(id)
	else:
		var area := PackedVector2Array()
		for corner: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN]:
			area.append(_field.camera.to_map(box.position + corner * box.size, 0.4))
		chosen.append_array(_game.get_units_in(area, _game.player))
	_game.selection = chosen


func _submit(order: PhalanxOrder) -> bool:
	if _game.player < 0 or _game.state != PhalanxMatch.STATE_PLAYING:
		return false
	return _game.submit(_game.selection, order, Input.is_key_pressed(KEY_SHIFT)) == OK


func _order_of(action: Dictionary, place: Vector2, target: int) -> PhalanxOrder:
	var order: PhalanxOrder
	match [action.kind, action.target]:
		["attack", _]:
			order = PhalanxOrder.attack_move(place)
		["patrol", _]:
			order = PhalanxOrder.patrol(place)
		["unload", _]:
			order = PhalanxOrder.unload(place)
		["hold", _]:
			order = PhalanxOrder.hold()
		["cancel", _]:
			order = PhalanxOrder.cancel()
		["build", _]:
			order = PhalanxOrder.build(action.name, place)
		["train", _]:
			order = PhalanxOrder.train(action.name)
		["research", _]:
			order = PhalanxOrder.research(action.name)
		["stance", _]:
			order = PhalanxOrder.stance(action.name)
		["cast", "none"]:
			order = PhalanxOrder.cast(action.name)
		["cast", "point"]:
			order = PhalanxOrder.cast(action.name).at(place)
		["cast", "unit"]:
			order = PhalanxOrder.cast(action.name).on(target)
		_:
			order = PhalanxOrder.stop()
	return order
