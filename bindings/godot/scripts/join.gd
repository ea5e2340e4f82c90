extends SceneTree
## Joins a match, gives an order every second, plays to the end and prints the final hash.
##
##   godot --headless --path PROJECT --script join.gd -- TICKET_OR_FILE [FOLDER [QUIT_TURN]]
##
## The project needs the addon. FOLDER gets the replay. At QUIT_TURN, Godot quits in mid-match.

var _game := PhalanxMatch.new()
var _quit_turn := -1
var _next_order := 0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments.is_empty():
		printerr("Give a ticket or its file after `--`.")
		quit(2)
		return
	root.add_child(_game)
	_game.player_name = "godot"
	_game.folder = arguments[1] if arguments.size() > 1 else ""
	_quit_turn = int(arguments[2]) if arguments.size() > 2 else -1
	_game.turn_shown.connect(_on_turn)
	_game.finished.connect(_on_finished)
	var ticket := arguments[0]
	if FileAccess.file_exists(ticket):
		ticket = FileAccess.get_file_as_string(ticket)
	if _game.join(ticket) != OK:
		quit(2)


func _on_turn(turn: int) -> void:
	if _quit_turn >= 0 and turn >= _quit_turn:
		quit()
	elif turn >= _next_order and _game.state == PhalanxMatch.STATE_PLAYING:
		_next_order = turn + _game.rate
		var goal := Vector2(_game.get_map_size()) * Vector2(randf(), randf())
		var units := _game.get_units(_game.player)
		if units and turn + _game.rate < _game.turn_count:
			_game.submit(units, PhalanxOrder.attack_move(goal))


func _on_finished(result: Dictionary) -> void:
	print(result.text)
	print("final hash ", result.hash)
	quit(0 if result.ending == "completed" else 1)
