class_name Hud
extends Control
## Everything that lies over the battlefield.

signal quit_requested

const RESOURCE_COLORS := {"gold": Style.GOLD, "wood": Color("a9d27a")}

var _game: PhalanxMatch
var _stock: HBoxContainer
var _status: Label
var _banner: Label
var _unit_card: UnitCard
var _command_card: CommandCard
var _log: MessageLog
var _chat: LineEdit
var _dialog: MatchDialog


func _init(field: Battlefield) -> void:
	_game = field.game
	var controls := Controls.new(field)
	var portraits := Portraits.new(field)
	add_child(controls)
	add_child(portraits)
	_dialog = MatchDialog.new(_game)
	_dialog.quit_requested.connect(quit_requested.emit)
	_add_top()
	var minimap := Minimap.new(field)
	minimap.ordered.connect(controls.order_at)
	Style.panel(self, Control.PRESET_BOTTOM_LEFT).add_child(minimap)
	_unit_card = UnitCard.new(field, portraits)
	_command_card = CommandCard.new(field, portraits)
	_command_card.chosen.connect(controls.begin)
	Style.panel(self, Control.PRESET_BOTTOM_RIGHT).add_child(_command_card)
	if _game.mode == PhalanxMatch.MODE_REPLAY:
		Style.panel(self, Control.PRESET_CENTER_BOTTOM).add_child(ReplayBar.new(_game))
		Style.panel(self, Control.PRESET_CENTER_RIGHT).add_child(_unit_card)
	else:
		Style.panel(self, Control.PRESET_CENTER_BOTTOM).add_child(_unit_card)
	_add_messages()
	add_child(_dialog)
	_game.event_happened.connect(_on_event)


func _ready() -> void:
	if _game.turn < _game.rate and _game.player >= 0:
		_log.say("Drag a box around your workers, and right-click a gold mine or a grove.")


func _process(_delta: float) -> void:
	_show_stock()
	_status.text = Style.clock(_game.turn, _game.rate)
	var stats := _game.get_network_stats()
	if stats:
		_status.text += "    ping %d ms" % stats.ping_ms
	_banner.text = "" if _dialog.visible else stats.get("waiting", "")
	var selection := _game.selection
	var leader := _game.get_unit(selection[0]) if selection else {}
	_panel_of(_unit_card).visible = not leader.is_empty()
	if leader:
		_unit_card.refresh(leader, selection.size())
	_panel_of(_command_card).visible = _command_card.refresh(leader)


## It runs after the controls have had the key, since they cancel an action on Escape.
func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		_dialog.toggle()
	elif event.is_action_pressed("ui_text_submit") and _game.mode == PhalanxMatch.MODE_ONLINE:
		_chat.show()
		_chat.grab_focus()


func _add_top() -> void:
	_stock = Style.row(Style.panel(self, Control.PRESET_TOP_LEFT))
	_stock.add_theme_constant_override("separation", 22)
	var corner := Style.row(Style.panel(self, Control.PRESET_TOP_RIGHT))
	_status = Style.label(corner, "")
	Style.button(corner, "Menu", _dialog.toggle).focus_mode = Control.FOCUS_NONE
	_banner = Style.label(self, "", 24, Style.GOLD)
	_banner.add_theme_constant_override("outline_size", 8)
	Style.pin(_banner, Control.PRESET_CENTER_TOP, 90)


func _add_messages() -> void:
	var column := Style.column(self)
	column.mouse_filter = Control.MOUSE_FILTER_IGNORE
	column.custom_minimum_size.x = 520
	Style.pin(column, Control.PRESET_BOTTOM_LEFT)
	column.offset_top = -212
	column.offset_bottom = -212
	_log = MessageLog.new(_game, 9.0)
	column.add_child(_log)
	_chat = Style.field(column, "", "Say something")
	_chat.hide()
	_chat.text_submitted.connect(_log.send.bind(_chat))
	_chat.editing_toggled.connect(_chat.set_visible)


func _show_stock() -> void:
	var info := _game.get_player_info(_game.viewpoint)
	_panel_of(_stock).visible = info.has("stock")
	if not info.has("stock"):
		return
	var texts: Dictionary[String, String] = {}
	for resource: String in info.stock:
		texts[resource] = str(info.stock[resource])
	texts["supply"] = "%d / %d" % [info.supply_used, info.supply_limit]
	for title in texts:
		if not _stock.has_node(title):
			Style.label(_stock, "", 18, RESOURCE_COLORS.get(title, Style.PAPER)).name = title
		(_stock.get_node(title) as Label).text = "%s  %s" % [title.capitalize(), texts[title]]


func _panel_of(content: Control) -> Control:
	return content.get_parent().get_parent()


func _on_event(event: Dictionary) -> void:
	match event.kind:
		"refused" when event.player == _game.player:
			_log.say("That cannot be done: %s." % event.text, Style.BAD)
		"built" when event.player == _game.player:
			_log.say("%s finished." % str(event.type).capitalize(), Style.GOOD)
		"researched" when event.player == _game.player:
			_log.say("%s researched." % str(event.name).capitalize(), Style.GOOD)
