class_name Style
extends RefCounted
## The demo's theme, and short ways to add its controls. No control here reads markup, so
## names and chat stay text.

const INK := Color("0b0f14")
const PAPER := Color("ece6d6")
const FAINT := Color("9aa3ad")
const GOLD := Color("f0c05a")
const GOOD := Color("8fd66f")
const BAD := Color("ff8a75")


static func make_theme() -> Theme:
	var theme := Theme.new()
	theme.default_font_size = 15
	theme.set_color("font_color", "Label", PAPER)
	theme.set_stylebox("panel", "PanelContainer", frame(Color("121922", 0.93), Color("3a4654"), 12))
	theme.set_stylebox("panel", "PopupMenu", frame(Color("121922"), Color("3a4654"), 8))
	theme.set_stylebox("panel", "TooltipPanel", frame(INK, GOLD, 8))
	for type: String in ["Button", "OptionButton"]:
		theme.set_stylebox("normal", type, frame(Color("222d3a"), Color("465466"), 7))
		theme.set_stylebox("hover", type, frame(Color("2f3e50"), GOLD, 7))
		theme.set_stylebox("pressed", type, frame(Color("5b4820"), GOLD, 7))
		theme.set_stylebox("disabled", type, frame(Color("171e27"), Color("28313c"), 7))
		theme.set_stylebox("focus", type, frame(Color.TRANSPARENT, GOLD, 7))
		theme.set_color("font_color", type, PAPER)
	theme.set_type_variation("Primary", "Button")
	theme.set_stylebox("normal", "Primary", frame(Color("9c6f1c"), GOLD, 9))
	theme.set_stylebox("hover", "Primary", frame(Color("b98524"), PAPER, 9))
	for state: String in ["normal", "read_only"]:
		theme.set_stylebox(state, "LineEdit", frame(INK, Color("465466"), 7))
	theme.set_color("font_uneditable_color", "LineEdit", FAINT)
	theme.set_stylebox("background", "ProgressBar", frame(INK, Color("3a4654"), 3))
	theme.set_stylebox("fill", "ProgressBar", frame(Color("5aa84a"), Color.TRANSPARENT, 3))
	theme.set_stylebox("slider", "HSlider", frame(INK, Color("465466"), 4))
	for state: String in ["grabber_area", "grabber_area_highlight"]:
		theme.set_stylebox(state, "HSlider", frame(Color("9c6f1c"), GOLD, 4))
	for type: String in ["VBoxContainer", "HBoxContainer"]:
		theme.set_constant("separation", type, 8)
	return theme


static func frame(fill: Color, border: Color, margin: float) -> StyleBoxFlat:
	var box := StyleBoxFlat.new()
	box.bg_color = fill
	box.border_color = border
	box.set_border_width_all(1)
	box.set_corner_radius_all(5)
	box.set_content_margin_all(margin)
	return box


## Adds a panel at one of Control's presets, and returns the column inside it.
static func panel(parent: Control, preset: Control.LayoutPreset, width := 0) -> VBoxContainer:
	var outer := PanelContainer.new()
	outer.custom_minimum_size.x = width
	parent.add_child(outer)
	pin(outer, preset)
	return column(outer)


## Keeps a control at a corner, an edge or the centre, whatever size it grows to.
static func pin(control: Control, preset: Control.LayoutPreset, margin := 10) -> void:
	var grow: Dictionary[float, Control.GrowDirection] = {
		0.0: Control.GROW_DIRECTION_END,
		0.5: Control.GROW_DIRECTION_BOTH,
		1.0: Control.GROW_DIRECTION_BEGIN,
	}
	control.set_anchors_preset(preset)
	control.grow_horizontal = grow[control.anchor_left]
	control.grow_vertical = grow[control.anchor_top]
	for side: Side in [SIDE_LEFT, SIDE_TOP, SIDE_RIGHT, SIDE_BOTTOM]:
		control.set_offset(side, margin * (1.0 - 2.0 * control.get_anchor(side)))


static func column(parent: Control) -> VBoxContainer:
	var box := VBoxContainer.new()
	parent.add_child(box)
	return box


static func row(parent: Control) -> HBoxContainer:
	var box := HBoxContainer.new()
	parent.add_child(box)
	return box


static func label(parent: Control, text: String, size := 15, color := PAPER) -> Label:
	var node := Label.new()
	node.text = text
	node.add_theme_font_size_override("font_size", size)
	node.add_theme_color_override("font_color", color)
	parent.add_child(node)
	return node


static func paragraph(parent: Control, text: String, color := FAINT) -> Label:
	var node := label(parent, text, 14, color)
	node.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	return node


static func button(parent: Control, text: String, action: Callable, is_primary := false) -> Button:
	var node := Button.new()
	node.text = text
	node.theme_type_variation = "Primary" if is_primary else ""
	node.pressed.connect(action)
	parent.add_child(node)
	return node


static func field(parent: Control, text: String, hint := "") -> LineEdit:
	var node := LineEdit.new()
	node.text = text
	node.placeholder_text = hint
	node.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	parent.add_child(node)
	return node


## A list of names to choose from. `action` gets the name that was chosen.
static func choice(
	parent: Control, names: PackedStringArray, chosen: String, action: Callable
) -> OptionButton:
	var node := OptionButton.new()
	for item in names:
		node.add_item(item.capitalize())
	node.selected = maxi(names.find(chosen), 0)
	node.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	node.item_selected.connect(func(index: int) -> void: action.call(names[index]))
	parent.add_child(node)
	return node


static func clear(parent: Control) -> void:
	for child in parent.get_children():
		parent.remove_child(child)
		child.queue_free()


static func clock(turn: int, rate: int) -> String:
	var seconds := floori(float(turn) / maxi(rate, 1))
	return "%d:%02d" % [floori(seconds / 60.0), seconds % 60]
