class_name Launcher
extends RefCounted
## Starts each kind of match, and remembers the player's choices and the last online match.

const GAME := "res://frontier/"
const MATCHES := "user://matches/"
const SAVED_GAME := "user://quick.save"
const SETTINGS := "user://settings.cfg"

var _game: PhalanxMatch
var _settings := ConfigFile.new()


func _init(game: PhalanxMatch) -> void:
	_game = game
	_settings.load(SETTINGS)


static func make_setup(map: String) -> PhalanxSetup:
	var setup := PhalanxSetup.new()
	setup.scenario = GAME + "scenario.toml"
	setup.map = GAME + map + ".tmx"
	setup.seed = randi()
	return setup


## The folders that have a replay, newest first.
static func recorded_matches() -> Array[String]:
	var found: Array[String] = []
	if DirAccess.dir_exists_absolute(MATCHES):
		for folder in DirAccess.get_directories_at(MATCHES):
			if FileAccess.file_exists(MATCHES + folder + "/match.replay"):
				found.push_front(folder)
	return found


func recall(key: String, default := "") -> String:
	return str(_settings.get_value("player", key, default))


func remember(key: String, value: String) -> void:
	_settings.set_value("player", key, value)
	_settings.save(SETTINGS)


func skirmish() -> Error:
	_prepare()
	_game.bots = [recall("bot", "boom")]
	_game.setup.factions = [_game.faction, "wild" if _game.faction == "settlers" else "settlers"]
	return _game.start_local()


func load_saved() -> Error:
	_prepare()
	return _game.load_game(SAVED_GAME)


func host() -> Error:
	_prepare()
	_game.listen_address = recall("address", "0.0.0.0:7100")
	var error := _game.host()
	if error == OK:
		_remember_match(_game.ticket)
	return error


func join(ticket_or_code: String) -> Error:
	_prepare()
	var error := _game.join(ticket_or_code)
	if error == OK:
		_remember_match(ticket_or_code)
	return error


## The same ticket and folder take the seat back.
func rejoin() -> Error:
	_prepare()
	_game.folder = recall("folder")
	return _game.join(recall("ticket"))


func watch(folder: String) -> Error:
	return _game.open_replay(MATCHES + folder + "/match.replay")


func _prepare() -> void:
	_game.setup = make_setup(recall("map", "highlands"))
	_game.player_name = recall("name", "Captain")
	_game.faction = recall("faction", "settlers")
	_game.hub = recall("hub")
	_game.player_ready = false
	var date := Time.get_datetime_string_from_system().replace(":", ".")
	_game.folder = "%s%s_%04x" % [MATCHES, date, randi() % 0x10000]


func _remember_match(ticket: String) -> void:
	remember("folder", _game.folder)
	FileAccess.set_unix_permissions(
		SETTINGS, FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER
	)
	remember("ticket", ticket)
