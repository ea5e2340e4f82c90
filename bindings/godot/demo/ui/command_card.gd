class_name CommandCard
extends VBoxContainer
## A button for each thing that the selection can do. The match says what those are.

signal chosen(action: Dictionary)

const KEYS := "QWERTYUIOP"
const UNIT_ORDERS: Array[Dictionary] = [
	{"kind": "attack", "target": "point", "key": "A"},
	{"kind": "stop", "target": "none", "key": "S"},
	{"kind": "hold", "target": "none", "key": "D"},
	{"kind": "patrol", "target": "point", "key": "F"},
]
const CANCEL := {"kind": "cancel", "target": "none", "key": "C"}
const UNLOAD := {"kind": "unload", "target": "point", "key": "G"}

var _field: Battlefield
var _portraits: Portraits
var _shown := []
var _grid := GridContainer.new()
var _orders: HBoxContainer


func _init(field: Battlefield, portraits: Portraits) -> void:
	_field = field
	_portraits = portraits
	_grid.columns = 4
	add_child(_grid)
	_orders = Style.row(self)
	_orders.add_theme_constant_override("separation", 4)


## Shows the actions of the selection, whose first unit is `leader`. Returns whether it has any.
func refresh(leader: Dictionary) -> bool:
	var actions := _field.game.get_actions(_field.game.selection)
	var orders: Array[Dictionary] = []
	if leader and leader.player == _field.game.player and leader.player >= 0:
		var type := _field.types[leader.type]
		orders.append_array(UNIT_ORDERS if type.kind == "unit" else [CANCEL])
		if type.carries > 0:
			orders.append(UNLOAD)
	if _shown != [actions, orders]:
		_shown = [actions, orders]
		Style.clear(_grid)
		Style.clear(_orders)
		for index in mini(actions.size(), KEYS.length()):
			_add_action(actions[index], KEYS[index])
		for order in orders:
			var button := _add_button(_orders, order, order.key)
			button.text = "%s  %s" % [order.key, str(order.kind).capitalize()]
			button.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		_grid.visible = not actions.is_empty()
	return not orders.is_empty()


func _add_action(action: Dictionary, key: String) -> void:
	var button := _add_button(_grid, action, key)
	button.custom_minimum_size = Vector2(88, 76)
	button.text = str(action.name).capitalize()
	button.clip_text = true
	button.disabled = not action.missing.is_empty()
	if _field.types.has(action.name) and action.kind != "cast":
		button.icon = _portraits.of(action.name, _field.game.player)
		button.expand_icon = true
		button.icon_alignment = HORIZONTAL_ALIGNMENT_CENTER
		button.vertical_icon_alignment = VERTICAL_ALIGNMENT_TOP
	Style.label(button, key, 12, Style.FAINT).position = Vector2(6, 2)
	var lines: PackedStringArray = [button.text]
	for resource: String in action.cost:
		var color: Color = Hud.RESOURCE_COLORS.get(resource, Style.PAPER)
		var price := Style.label(button, str(action.cost[resource]), 11, color)
		price.position = Vector2(65, 13 * lines.size() - 11)
		lines.append("%d %s" % [action.cost[resource], resource])
	for needed: String in action.missing:
		lines.append("Needs: " + needed.capitalize())
	button.tooltip_text = "\n".join(lines)


func _add_button(parent: Control, action: Dictionary, key: String) -> Button:
	var button := Style.button(parent, "", chosen.emit.bind(action))
	button.focus_mode = Control.FOCUS_NONE
	button.add_theme_font_size_override("font_size", 12)
	var press := InputEventKey.new()
	press.keycode = OS.find_keycode_from_string(key)
	button.shortcut = Shortcut.new()
	button.shortcut.events = [press]
	button.shortcut_in_tooltip = false
	return button
