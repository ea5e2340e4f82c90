class_name TestCase
extends Node
## What the tests share. Each gets a node and a folder of its own.

const PATIENCE_MS := 60_000

var checks := 0
var failures := 0
var folder := ProjectSettings.globalize_path("user://test-%x/" % randi())

var _processes: Array[int] = []
var _results: Dictionary[PhalanxMatch, Dictionary] = {}


func _init() -> void:
	DirAccess.make_dir_recursive_absolute(folder)


func _exit_tree() -> void:
	for process in _processes:
		if OS.is_process_running(process):
			OS.kill(process)


func expect(is_true: bool, what := "") -> bool:
	checks += 1
	if not is_true:
		failures += 1
		push_error("A check failed. " + what)
	return is_true


func same(actual: Variant, expected: Variant) -> void:
	var is_equal: bool = typeof(actual) == typeof(expected) and actual == expected
	expect(is_equal, "%s is not %s" % [var_to_str(actual), var_to_str(expected)])


## Expects that a call has failed, with a message that has these words.
func refused(game: PhalanxMatch, error: Error, words: String) -> void:
	expect(error != OK and words in game.error_message, "%s: %s" % [words, game.error_message])


func until(condition: Callable) -> bool:
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	return expect(condition.call(), "A wait timed out after %d checks." % checks)


func new_match(title := "red", scenario := "res://frontier/scenario.toml") -> PhalanxMatch:
	var game := PhalanxMatch.new()
	game.setup = PhalanxSetup.new()
	game.setup.scenario = scenario
	game.player_name = title
	game.listen_address = "127.0.0.1:0"
	game.failed.connect(func(_message: String) -> void: pass)
	game.finished.connect(func(result: Dictionary) -> void: _results[game] = result)
	add_child(game)
	return game


func result_of(game: PhalanxMatch) -> Dictionary:
	await until(func() -> bool: return _results.has(game))
	var result: Dictionary = _results.get(game, {})
	_results.erase(game)
	return result


func reach_turn(game: PhalanxMatch, turn: int) -> void:
	await until(func() -> bool: return game.turn >= turn and game.state == game.STATE_PLAYING)


## Collects the first argument of each emission of a signal.
func record(emitted: Signal, further_arguments := 0) -> Array:
	var seen := []
	var note := func(value: Variant) -> void: seen.append(value)
	emitted.connect(note.unbind(further_arguments) if further_arguments else note)
	return seen


## Runs the `phalanx` command, and returns its exit status and its output.
func phalanx(arguments: PackedStringArray) -> Array:
	var output := []
	var status := OS.execute(OS.get_environment("PHALANX"), arguments, output, true)
	return [status, "".join(output)]


## Starts the program that an environment variable names. `output_of` waits for it.
func spawn(variable: String, arguments: PackedStringArray) -> Dictionary:
	var process := OS.execute_with_pipe(OS.get_environment(variable), arguments, false)
	_processes.append(process.pid)
	return process


func output_of(process: Dictionary) -> String:
	await until(func() -> bool: return not OS.is_process_running(process.pid))
	var output: String = process.stdio.get_buffer(1 << 16).get_string_from_utf8()
	var errors: String = process.stderr.get_buffer(1 << 16).get_string_from_utf8()
	expect(OS.get_process_exit_code(process.pid) == 0, output + errors)
	return output


func line_of(file: String) -> String:
	await until(func() -> bool: return FileAccess.file_exists(file) and FileAccess.get_size(file))
	return FileAccess.get_file_as_string(file).strip_edges()


func verify(replay: String, final_hash := "") -> void:
	var answer := phalanx(["replay", "verify", replay])
	expect(answer[0] == 0 and (final_hash.is_empty() or final_hash in answer[1]), answer[1])
	var info := phalanx(["replay", "info", replay])
	expect(info[0] == 0 and "cut short" not in answer[1] + info[1], info[1])
