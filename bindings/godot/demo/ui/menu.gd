class_name Menu
extends Control
## The first screen, with a page for each way into a match.

const MAPS: PackedStringArray = ["highlands", "fords"]
const FACTIONS: PackedStringArray = ["settlers", "wild"]
const BOTS: PackedStringArray = ["boom", "rush", "veteran", "random", "idle"]
const LISTED_REPLAYS := 7

var _launcher: Launcher
var _page: VBoxContainer
var _message: Label


func _init(game: PhalanxMatch, message: String) -> void:
	_launcher = Launcher.new(game)
	var side := PanelContainer.new()
	side.add_theme_stylebox_override("panel", Style.frame(Color(Style.INK, 0.88), Style.INK, 40))
	side.custom_minimum_size.x = 420
	add_child(side)
	side.set_anchors_preset(Control.PRESET_LEFT_WIDE)
	var column := Style.column(side)
	Style.label(column, "FRONTIER", 60, Style.GOLD)
	Style.label(column, "Settlers against the wild\n", 18, Style.FAINT)
	_page = Style.column(column)
	_message = Style.paragraph(column, message, Style.BAD)
	_message.size_flags_vertical = Control.SIZE_EXPAND
	_message.max_lines_visible = 5
	Style.label(column, "Made with Phalanx and Godot", 13, Style.FAINT)
	game.failed.connect(_message.set_text)
	_show_front()


func _show_front() -> void:
	Style.clear(_page)
	Style.button(_page, "Skirmish", _open.bind("Skirmish", _fill_skirmish), true)
	var saved := Style.button(_page, "Load the saved game", _launcher.load_saved)
	saved.disabled = not FileAccess.file_exists(Launcher.SAVED_GAME)
	Style.button(_page, "Host a match", _open.bind("Host a match", _fill_host))
	Style.button(_page, "Join a match", _open.bind("Join a match", _fill_join))
	Style.button(_page, "Replays", _open.bind("Replays", _fill_replays))
	Style.button(_page, "Quit", func() -> void: get_tree().quit())


func _open(title: String, fill: Callable) -> void:
	Style.clear(_page)
	_message.text = ""
	Style.label(_page, title, 22)
	fill.call()
	Style.button(_page, "Back", _show_front).pressed.connect(_message.set_text.bind(""))


func _fill_skirmish() -> void:
	_add_choice("Map", "map", MAPS)
	_add_choice("Faction", "faction", FACTIONS)
	_add_choice("Opponent", "bot", BOTS)
	Style.button(_page, "Start", _launcher.skirmish, true)


func _fill_host() -> void:
	_add_field("Name", "name", "Captain")
	_add_choice("Map", "map", MAPS)
	_add_field("Address", "address", "0.0.0.0:7100")
	_add_field("Hub", "hub", "", "Optional, for a code")
	Style.button(_page, "Open the lobby", _launcher.host, true)


func _fill_join() -> void:
	_add_field("Name", "name", "Captain")
	var ticket := Style.field(_add_row("Ticket"), "", "A ticket or a code")
	_add_field("Hub", "hub", "", "Only for a code")
	Style.button(_page, "Join", func() -> void: _launcher.join(ticket.text), true)
	var again := Style.button(_page, "Rejoin the last match", _launcher.rejoin)
	again.disabled = _launcher.recall("ticket").is_empty()


func _fill_replays() -> void:
	var folders := Launcher.recorded_matches().slice(0, LISTED_REPLAYS)
	for folder: String in folders:
		var date := folder.get_slice("_", 0).replace("T", " at ").replace(".", ":")
		Style.button(_page, date, _launcher.watch.bind(folder))
	if folders.is_empty():
		Style.paragraph(_page, "Every match that you play is listed here.")


func _add_row(title: String) -> HBoxContainer:
	var row := Style.row(_page)
	Style.label(row, title, 15, Style.FAINT).custom_minimum_size.x = 84
	return row


func _add_choice(title: String, key: String, names: PackedStringArray) -> void:
	Style.choice(_add_row(title), names, _launcher.recall(key), _remember.bind(key))


func _add_field(title: String, key: String, default: String, hint := "") -> void:
	var field := Style.field(_add_row(title), _launcher.recall(key, default), hint)
	field.text_changed.connect(_remember.bind(key))


func _remember(value: String, key: String) -> void:
	_launcher.remember(key, value)
