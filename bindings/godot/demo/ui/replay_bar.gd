class_name ReplayBar
extends HBoxContainer
## Pauses a replay, seeks in it, and chooses its speed and whose fog it shows.

const SPEEDS: Array[float] = [1.0, 2.0, 4.0, 8.0, 16.0]

var _game: PhalanxMatch
var _slider := HSlider.new()
var _play: Button
var _time: Label


func _init(game: PhalanxMatch) -> void:
	_game = game
	_play = Style.button(self, "", func() -> void: game.paused = not game.paused)
	_play.custom_minimum_size.x = 70
	_slider.max_value = game.turn_count
	_slider.custom_minimum_size.x = 340
	_slider.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	_slider.value_changed.connect(func(turn: float) -> void: game.seek(int(turn)))
	add_child(_slider)
	_time = Style.label(self, "")
	var speeds := OptionButton.new()
	for speed in SPEEDS:
		speeds.add_item("%dx" % speed)
	speeds.item_selected.connect(func(index: int) -> void: game.speed = SPEEDS[index])
	add_child(speeds)
	var sides := OptionButton.new()
	sides.add_item("No fog")
	for seat in game.get_player_count():
		sides.add_item("%d: %s" % [seat + 1, str(game.get_player_info(seat).name).left(12)])
	sides.item_selected.connect(func(index: int) -> void: game.viewpoint = index - 1)
	add_child(sides)
	for control: Control in [_play, _slider, speeds, sides]:
		control.focus_mode = Control.FOCUS_NONE


func _process(_delta: float) -> void:
	_play.text = "Play" if _game.paused else "Pause"
	_slider.set_value_no_signal(_game.turn)
	_time.text = Style.clock(_game.turn_count, _game.rate)
