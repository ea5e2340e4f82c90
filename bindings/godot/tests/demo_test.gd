extends TestCase
## Plays the demo with mouse and key events.

var _main: Node
var _game: PhalanxMatch


func test_a_skirmish_is_played_saved_resigned_and_watched() -> void:
	await _open()
	await _press("Skirmish")
	await _press("Start")
	await reach_turn(_game, 2)
	var camera := get_viewport().get_camera_3d() as MapCamera
	await _drag(Vector2(250, 90), get_viewport().get_visible_rect().size - Vector2(20, 200))
	same(_game.selection, _game.get_units(0, "settler"))
	var mine := _game.get_unit(_game.get_units(-1, "mine")[0])
	var minimap: Control = _main.find_children("", "Minimap", true, false)[0]
	await _click(minimap.get_global_rect().get_center())
	expect(camera.focus.distance_to(_game.get_map_size() / 2.0) < 1, str(camera.focus))
	camera.focus = mine.position
	await _frames()
	await _click(camera.to_screen(mine.position, 0.5), MOUSE_BUTTON_RIGHT)
	await until(func() -> bool: return _game.get_unit(_game.selection[0]).order == "gather")
	await _click(camera.to_screen(_game.get_start(0), 0.7))
	await _key(KEY_Q)
	await until(func() -> bool: return _game.get_unit(_game.selection[0]).queue.size() == 1)
	await _key(KEY_ESCAPE)
	expect(_game.paused)
	await _press("Save the game")
	await _press("Leave the match")
	await _press("Load the saved game")
	same(_game.get_unit(_game.get_units(0, "town_hall")[0]).queue.size(), 1)
	await _press("Menu")
	await _press("Resign")
	await _press("Watch the replay")
	same(_game.mode, PhalanxMatch.MODE_REPLAY)
	await _press("Pause")
	var slider: Control = _main.find_children("", "HSlider", true, false)[0]
	await _click(slider.get_global_rect().get_center())
	expect(absi(_game.turn * 2 - _game.turn_count) < 4, str([_game.turn, _game.turn_count]))


func test_the_lobby_starts_a_match_and_the_scene_reloads() -> void:
	Launcher.new(null).remember("address", "127.0.0.1:0")
	await _open()
	await _press("Host a match")
	await _press("Open the lobby")
	var guest := new_match("blue")
	guest.join(_game.ticket)
	await until(func() -> bool: return _button("Remove") != null)
	await _press("Ready")
	await reach_turn(_game, 30)
	_main.queue_free()
	await until(guest.is_host)
	await _open()
	await _press("Join a match")
	await _press("Rejoin the last match")
	await reach_turn(_game, guest.turn + 10)
	same([_game.player, _button("Menu") != null], [0, true])


func _open() -> void:
	_main = load("res://main.tscn").instantiate()
	add_child(_main)
	_game = _main.game
	await _frames()


func _frames() -> void:
	for frame in 3:
		await get_tree().process_frame


func _button(text: String) -> Button:
	for button: Button in _main.find_children("", "Button", true, false):
		if button.text == text and button.is_visible_in_tree() and not button.disabled:
			return button
	return null


func _press(text: String) -> void:
	if await until(func() -> bool: return _button(text) != null):
		await _frames()
		await _click(_button(text).get_global_rect().get_center())


func _click(at: Vector2, button := MOUSE_BUTTON_LEFT) -> void:
	await _drag(at, at, button)


func _drag(from: Vector2, to: Vector2, button := MOUSE_BUTTON_LEFT) -> void:
	for is_pressed: bool in [true, false]:
		var motion := InputEventMouseMotion.new()
		motion.position = from if is_pressed else to
		get_viewport().push_input(motion, true)
		var click := InputEventMouseButton.new()
		click.position = motion.position
		click.button_index = button
		click.pressed = is_pressed
		get_viewport().push_input(click, true)
	await _frames()


func _key(code: Key) -> void:
	for is_pressed: bool in [true, false]:
		var key := InputEventKey.new()
		key.keycode = code
		key.pressed = is_pressed
		get_viewport().push_input(key, true)
	await _frames()
