extends SceneTree
## Times `fill_multimesh` for 10,000 units in melee, as one of its two players sees them, and
## compares that with a turn of `phalanx bench melee`. `bench` runs it.

const UNITS := 10_000
const ROUNDS := 5
const TURNS := 100
const RULES := """fog = true
[units.soldier]
radius = 0.5
speed = 4
hp = 1000000000
damage = 6
range = 5
reload = 0.75
sight = 7
"""

var _game := PhalanxMatch.new()
var _layouts: Dictionary[String, MultiMesh] = {}
var _best: Dictionary[String, float] = {}


func _initialize() -> void:
	_game.setup = _write_melee()
	_game.bots = ["idle"]
	if _game.start_local() != OK:
		quit(1)
		return
	_game.paused = true
	_game.advance(20)
	_layouts["2D, color"] = _new_multimesh(MultiMesh.TRANSFORM_2D, false)
	_layouts["3D, color, data"] = _new_multimesh(MultiMesh.TRANSFORM_3D, true)
	for _round in ROUNDS:
		_time_turn()
		for title in _layouts:
			_time_fills(title)
	print("renderer: ", DisplayServer.get_name())
	for title in _best:
		print("%-48s %6.0f us  %.2f of a turn" % [title, _best[title], _best[title] / _best.turn])
	_game.free()
	quit()


func _note(title: String, microseconds: float) -> void:
	_best[title] = minf(_best.get(title, INF), microseconds)


func _time_turn() -> void:
	var output := []
	var arguments := "bench melee --units %d --threads 1 --turns 200 --json" % UNITS
	OS.execute(OS.get_environment("PHALANX"), arguments.split(" "), output)
	_note("turn", JSON.parse_string(output[0]).mean_ms * 1000)


## The first frame after a turn does more than the others, so the two are timed apart.
func _time_fills(title: String) -> void:
	var totals: Array[int] = [0, 0]
	var stepping := 0
	for _turn in TURNS:
		stepping -= Time.get_ticks_usec()
		_game.advance(1)
		stepping += Time.get_ticks_usec()
		for frame in totals.size():
			var began := Time.get_ticks_usec()
			var count := _game.fill_multimesh(_layouts[title])
			totals[frame] += Time.get_ticks_usec() - began
			assert(count == UNITS)
	_note("the node's own turn, with its bot and its view", float(stepping) / TURNS)
	_note(title + ": first frame of a turn", float(totals[0]) / TURNS)
	_note(title + ": other frames", float(totals[1]) / TURNS)


func _new_multimesh(format: MultiMesh.TransformFormat, has_data: bool) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = format
	multimesh.use_colors = true
	multimesh.use_custom_data = has_data
	multimesh.mesh = QuadMesh.new()
	return multimesh


## The two players' soldiers stand in alternating ranks a cell apart.
func _write_melee() -> PhalanxSetup:
	var scenario := 'rules = "melee-rules.toml"\nmap = "melee.map"\n'
	for unit in UNITS:
		var rank := floori(unit / 100.0)
		var army := '[[army]]\nplayer = %d\ntype = "soldier"\nat = [%.1f, %.1f]\n'
		scenario += army % [rank % 2, 16.5 + rank, 16.5 + unit % 100]
	var map := "type octile\nheight 134\nwidth 134\nmap\n" + (".".repeat(134) + "\n").repeat(134)
	var files := {"melee.toml": scenario, "melee-rules.toml": RULES, "melee.map": map}
	for file: String in files:
		FileAccess.open("user://" + file, FileAccess.WRITE).store_string(files[file])
	var setup := PhalanxSetup.new()
	setup.scenario = "user://melee.toml"
	return setup
