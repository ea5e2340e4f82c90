class_name Lobby
extends Control
## The seats, the ticket and the chat of a match that has yet to start.

var _game: PhalanxMatch
var _title: Label
var _seats: VBoxContainer
var _invitation: VBoxContainer
var _log: MessageLog
var _ready_button: Button


func _init(game: PhalanxMatch) -> void:
	_game = game
	var column := Style.panel(self, Control.PRESET_CENTER, 620)
	_title = Style.label(column, "", 26, Style.GOLD)
	_title.clip_text = true
	_seats = Style.column(column)
	_invitation = Style.column(column)
	column.add_child(HSeparator.new())
	_log = MessageLog.new(game, 0.0)
	_log.custom_minimum_size.y = 130
	column.add_child(_log)
	var chat := Style.field(column, "", "Say something")
	chat.keep_editing_on_text_submit = true
	chat.text_submitted.connect(_log.send.bind(chat))
	var buttons := Style.row(column)
	Style.button(buttons, "Leave", game.leave).custom_minimum_size.x = 120
	_ready_button = Style.button(buttons, "", _toggle_ready, true)
	_ready_button.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	game.lobby_changed.connect(_refresh)
	game.code_received.connect(_refresh.unbind(1))
	_refresh()


func _refresh() -> void:
	var seats := _game.get_lobby()
	_title.text = "Connecting..." if seats.is_empty() else _game.get_title().get_slice(".", 0)
	_title.text = _title.text.capitalize()
	_ready_button.text = "Not ready after all" if _game.player_ready else "Ready"
	_ready_button.disabled = seats.is_empty()
	Style.clear(_seats)
	for seat in seats.size():
		_add_seat(seat, seats[seat])
	Style.clear(_invitation)
	if _game.is_host():
		_add_invitation("Ticket", _game.ticket)
		if _game.code:
			_add_invitation("Code", _game.code)
		Style.paragraph(_invitation, "Send that to a friend. The match starts when all are ready.")


func _add_seat(seat: int, entry: Dictionary) -> void:
	var row := Style.row(_seats)
	row.custom_minimum_size.y = 38
	var swatch := ColorRect.new()
	swatch.color = _game.player_colors[seat]
	swatch.custom_minimum_size.x = 8
	row.add_child(swatch)
	var who := Style.label(row, entry.get("name", "Open seat"), 18)
	who.custom_minimum_size.x = 250
	who.clip_text = true
	if entry.is_empty():
		who.modulate.a = 0.5
		if _game.is_host():
			var add := Style.button(row, "Add a bot", _game.add_bot.bind("boom"))
			add.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		return
	if seat == _game.player:
		Style.choice(row, _game.get_factions(), _game.faction, _choose_faction)
	else:
		var faction: String = entry.faction if entry.faction else "any faction"
		var shown := Style.label(row, faction.capitalize())
		shown.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		shown.clip_text = true
		if _game.is_host():
			Style.button(row, "Remove", _game.remove_player.bind(seat))
	var color := Style.GOOD if entry.is_ready else Style.FAINT
	Style.label(row, "Ready" if entry.is_ready else "Not ready", 15, color).custom_minimum_size.x = 76


func _add_invitation(title: String, text: String) -> void:
	var row := Style.row(_invitation)
	Style.label(row, title, 15, Style.FAINT).custom_minimum_size.x = 56
	Style.field(row, text).editable = false
	Style.button(row, "Copy", DisplayServer.clipboard_set.bind(text))


func _choose_faction(faction: String) -> void:
	_game.faction = faction


func _toggle_ready() -> void:
	_game.player_ready = not _game.player_ready
	_refresh()
