extends Node
## Shows the menu, the lobby or the battle, as the state of the match asks.

## The bots behind the menu play this long before they are shown, so that they have a town.
const BACKDROP_TURNS := 4400

var _screen: Control
var _battlefield: Battlefield
var _theme := Style.make_theme()

@onready var game: PhalanxMatch = $Match
@onready var _backdrop: PhalanxMatch = $Backdrop


func _ready() -> void:
	game.state_changed.connect(_on_state_changed)
	game.started.connect(_show_battle)
	game.finished.connect(_on_finished)
	_backdrop.setup = Launcher.make_setup("highlands")
	_backdrop.setup.seed = 3
	_backdrop.bots = ["boom"]
	if _backdrop.start_local() == OK:
		_backdrop.advance(BACKDROP_TURNS)
	_show_menu()


func _on_state_changed(state: int) -> void:
	if state == PhalanxMatch.STATE_CONNECTING or state == PhalanxMatch.STATE_LOBBY:
		if _screen is not Lobby:
			_show(Lobby.new(game))


## A match that has begun shows its result in the HUD. This is for one that never did.
func _on_finished(result: Dictionary) -> void:
	if _screen is Lobby:
		_show_menu("" if result.ending == "left" else result.text)


func _show_menu(message := "") -> void:
	if _backdrop.is_loaded() and (_battlefield == null or _battlefield.game != _backdrop):
		_backdrop.paused = false
		_look_at(_backdrop)
		_battlefield.camera.orbit()
	_show(Menu.new(game, message))


func _show_battle() -> void:
	if _backdrop.state == PhalanxMatch.STATE_PLAYING:
		_backdrop.paused = true
	_look_at(game)
	var hud := Hud.new(_battlefield)
	hud.quit_requested.connect(_quit_battle)
	_show(hud)


func _quit_battle() -> void:
	game.close()
	_show_menu()


func _look_at(shown: PhalanxMatch) -> void:
	if _battlefield:
		_discard(_battlefield)
	_battlefield = Battlefield.new(shown)
	add_child(_battlefield)


func _show(screen: Control) -> void:
	if _screen:
		_discard(_screen)
	_screen = screen
	screen.theme = _theme
	screen.set_anchors_preset(Control.PRESET_FULL_RECT)
	$Screens.add_child(screen)


func _discard(node: Node) -> void:
	node.get_parent().remove_child(node)
	node.queue_free()
