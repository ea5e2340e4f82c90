class_name UnitCard
extends HBoxContainer
## The portrait, the health and the work of the first selected unit.

var _field: Battlefield
var _portraits: Portraits
var _picture := TextureRect.new()
var _bar := ProgressBar.new()
var _title: Label
var _facts: Label


func _init(field: Battlefield, portraits: Portraits) -> void:
	_field = field
	_portraits = portraits
	_picture.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	_picture.stretch_mode = TextureRect.STRETCH_KEEP_ASPECT_CENTERED
	_picture.custom_minimum_size = Vector2(92, 92)
	add_child(_picture)
	var column := Style.column(self)
	column.custom_minimum_size.x = 250
	_title = Style.label(column, "", 19, Style.GOLD)
	_bar.show_percentage = false
	_bar.custom_minimum_size.y = 10
	column.add_child(_bar)
	_facts = Style.paragraph(column, "")


func refresh(unit: Dictionary, count: int) -> void:
	_picture.texture = _portraits.of(unit.type, unit.player)
	_title.text = str(unit.type).capitalize() + (" and %d more" % (count - 1) if count > 1 else "")
	_bar.max_value = unit.full_hp
	_bar.value = unit.hp
	var type := _field.types[unit.type]
	var facts: PackedStringArray = ["%d / %d" % [unit.hp, unit.full_hp]]
	if type.kind == "deposit":
		facts = ["%d %s left" % [unit.hp, type.resource]]
	if unit.energy > 0:
		facts.append("%d energy" % unit.energy)
	if unit.order:
		facts.append(str(unit.order).capitalize())
	facts.append_array(unit.statuses)
	_facts.text = "   ".join(facts)
	if unit.queue:
		var making := str(unit.queue[0]).capitalize()
		_facts.text += "\n%s %d%%" % [making, unit.progress * 100]
		if unit.queue.size() > 1:
			_facts.text += ", and %d more" % (unit.queue.size() - 1)
	elif not unit.is_finished:
		_facts.text += "\nBeing built"
