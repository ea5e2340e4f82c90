class_name MessageLog
extends VBoxContainer
## The last few lines of chat, news and errors.

const LINES := 5

var _game: PhalanxMatch
var _seconds: float


## A line fades after `seconds`, or never if that is 0.
func _init(game: PhalanxMatch, seconds: float) -> void:
	_game = game
	_seconds = seconds
	mouse_filter = Control.MOUSE_FILTER_IGNORE
	alignment = BoxContainer.ALIGNMENT_END
	add_theme_constant_override("separation", 2)
	game.chat_received.connect(_on_chat)
	game.player_dropped.connect(_on_dropped)
	game.host_changed.connect(say.bind("The match goes on at another host.", Style.GOLD))
	game.failed.connect(say.bind(Style.BAD))


func say(text: String, color := Style.PAPER) -> void:
	if not is_inside_tree():
		return
	var line := Style.paragraph(self, text, color)
	line.max_lines_visible = 2
	if get_child_count() > LINES:
		get_child(0).free()
	if _seconds > 0:
		var ground := Style.frame(Color(Style.INK, 0.75), Color.TRANSPARENT, 5)
		line.add_theme_stylebox_override("normal", ground)
		var tween := line.create_tween()
		tween.tween_property(line, "modulate:a", 0.0, 1.0).set_delay(_seconds)
		tween.tween_callback(line.queue_free)


func send(text: String, field: LineEdit) -> void:
	if text.is_empty() or _game.send_chat(text) == OK:
		field.clear()


func _on_chat(sender: String, text: String, _player: int) -> void:
	say("%s: %s" % [sender, text])


func _on_dropped(player: int, reason: String) -> void:
	var who: String = _game.get_player_info(player).get("name", "A player")
	say("%s is gone (%s)." % [who, reason], Style.GOLD)
