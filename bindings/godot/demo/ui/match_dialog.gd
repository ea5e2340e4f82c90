class_name MatchDialog
extends ColorRect
## The menu inside a match, and its result.

signal quit_requested

const HELP := """Left click or drag: select. Shift adds.
Right click: move, attack or gather. Shift queues.
Arrows, middle drag and wheel: look around.
Ctrl and 1 to 9: make a group. Enter: chat."""

var _game: PhalanxMatch
var _column: VBoxContainer


func _init(game: PhalanxMatch) -> void:
	_game = game
	color = Color(Style.INK, 0.5)
	visible = false
	set_anchors_preset(Control.PRESET_FULL_RECT)
	_column = Style.panel(self, Control.PRESET_CENTER, 400)
	game.finished.connect(_show_result)


func toggle() -> void:
	if _game.state == PhalanxMatch.STATE_OVER:
		visible = not visible
		return
	visible = not visible
	# Online, a pause stops the others too, so there it takes a button.
	if _game.mode != PhalanxMatch.MODE_ONLINE:
		_game.paused = visible
	_begin("Menu", Style.GOLD)
	Style.paragraph(_column, HELP)
	Style.button(_column, "Return to the match", toggle, true)
	if _game.mode == PhalanxMatch.MODE_LOCAL:
		Style.button(_column, "Save the game", _save)
	if _game.mode == PhalanxMatch.MODE_ONLINE:
		Style.button(_column, "Resume for all" if _game.paused else "Pause for all", _pause)
	if _game.player >= 0:
		Style.button(_column, "Resign", _resign)
	Style.button(_column, "Leave the match", quit_requested.emit)


func _begin(title: String, tint: Color) -> void:
	Style.clear(_column)
	Style.label(_column, title, 34, tint).horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER


func _save() -> void:
	var is_saved := _game.save_game(Launcher.SAVED_GAME) == OK
	var note := "The game is saved." if is_saved else _game.error_message
	Style.paragraph(_column, note, Style.GOOD if is_saved else Style.BAD)


func _pause() -> void:
	_game.paused = not _game.paused
	toggle()


func _resign() -> void:
	_game.resign()
	toggle()


func _show_result(result: Dictionary) -> void:
	visible = true
	if result.ending != "completed":
		_begin("Out of sync" if result.ending == "desync" else "The match is over", Style.BAD)
		Style.paragraph(_column, result.text)
	elif _game.player in result.winners:
		_begin("Victory", Style.GOLD)
	else:
		_begin("Defeat" if result.winners else "A draw", Style.BAD)
	for seat in _game.get_player_count():
		var info := _game.get_player_info(seat)
		var fate := "won" if seat in result.winners else "lost" if result.winners else "played"
		var line := "%s %s with the %s." % [info.name, fate, info.faction]
		Style.paragraph(_column, line, _game.player_colors[seat].lightened(0.3))
	var length := Style.clock(result.turns, _game.rate)
	Style.paragraph(_column, "It took %s. The final hash is %s." % [length, result.hash])
	if result.replay:
		Style.button(_column, "Watch the replay", _game.open_replay.bind(result.replay), true)
	Style.button(_column, "Back to the menu", quit_requested.emit)
