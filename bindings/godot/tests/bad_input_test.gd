extends TestCase
## Each mistake gets an error that names it, and harms nothing.


func test_calls_without_a_match() -> void:
	var game := new_match()
	for error: Error in [
		game.submit([1], PhalanxOrder.stop()),
		game.seek(1),
		game.advance(1),
		game.resign(),
		game.send_chat("hello"),
		game.save_game(folder + "save"),
		game.add_bot("boom"),
	]:
		refused(game, error, "no match")
	game.leave()
	game.close()
	same([game.get_units().size(), game.get_unit(3), game.get_fog_image() == null], [0, {}, true])
	same(game.fill_multimesh(MultiMesh.new()), 0)


func test_a_bad_start_leaves_the_running_match_alone() -> void:
	var game := new_match()
	game.start_local()
	game.advance(5)
	var state := game.get_state_hash()
	FileAccess.open(folder + "junk", FileAccess.WRITE).store_buffer([0xff, 0xfe, 0, 1])
	refused(game, game.join("nonsense"), "ticket")
	refused(game, game.open_replay(folder + "junk"), "junk")
	refused(game, game.load_game(folder + "junk"), "junk")
	refused(game, game.resume(folder + "junk"), "junk")
	same(game.open_replay(folder + "missing"), ERR_FILE_NOT_FOUND)
	game.setup.rules = folder + "junk"
	refused(game, game.start_local(), "UTF-8")
	expect("UTF-8" in game.setup.check())
	game.setup.rules = ""
	var mistakes := {
		"listen_address": ["nowhere", "nowhere"],
		"hub": ["nonsense", "hub"],
		"player_name": ["é".repeat(40), "64 bytes"],
		"faction": ["elves", "elves"],
		"team": [300, "team"],
		"predict_turns": [-3, "predict_turns"],
		"threads": [0, "threads"],
		"folder": [folder + "junk", "not a folder"],
		"setup": [null, "setup"],
	}
	for property: String in mistakes:
		var good: Variant = game.get(property)
		game.set(property, mistakes[property][0])
		refused(game, game.host(), mistakes[property][1])
		game.set(property, good)
	game.bots = ["nobody"]
	refused(game, game.start_local(), "nobody")
	game.setup.players = 1 << 40
	refused(game, game.start_local(), "players")
	same([game.state, game.get_state_hash()], [PhalanxMatch.STATE_PLAYING, state])


func test_bad_orders_leave_the_replay_whole() -> void:
	var game := new_match()
	game.folder = folder
	game.start_local()
	var units := game.get_units(0)
	refused(game, game.submit(units, null), "null")
	refused(game, game.submit([-5], PhalanxOrder.stop()), "-5")
	refused(game, game.submit([], PhalanxOrder.stop()), "no units")
	refused(game, game.submit(units, PhalanxOrder.move(Vector2(NAN, 0))), "no place")
	refused(game, game.submit(units, PhalanxOrder.train("dragon")), "dragon")
	refused(game, game.submit(units, PhalanxOrder.cast("flare")), "point")
	refused(game, game.submit(units, PhalanxOrder.stop().on(1)), "cast")
	refused(game, game.submit(units, PhalanxOrder.cancel(999)), "999")
	refused(game, game.seek(1), "replay")
	refused(game, game.advance(-1), "turns")
	same(game.submit(units, PhalanxOrder.move(Vector2(1e30, -1e30))), OK)
	expect(not game.get_site("cabin", Vector2(1e30, -1e30)).refusal.is_empty())
	for wrong: Resource in [null, Resource.new()]:
		same(game.fill_multimesh(wrong), 0)
		expect("MultiMesh" in game.error_message)
	same(game.fill_multimesh(MultiMesh.new(), "dragon"), 0)
	expect("dragon" in game.error_message)
	game.speed = NAN
	same(game.speed, 1.0)
	game.advance(20)
	var final_hash := game.get_state_hash()
	game.free()
	verify(folder + "match.replay", final_hash)
	var next := new_match()
	next.folder = folder
	refused(next, next.start_local(), "already exists")


func test_a_handler_may_call_back_or_remove_the_node() -> void:
	var game := new_match()
	game.folder = folder
	game.start_local()
	var nested := []
	game.turn_shown.connect(
		func(_turn: int) -> void: nested.append(game.advance(1)), CONNECT_ONE_SHOT
	)
	game.advance(1)
	refused(game, nested[0], "handler")
	game.failed.connect(func(_message: String) -> void: game.seek(0))
	refused(game, game.seek(0), "replay")
	game.turn_shown.connect(func(_turn: int) -> void: game.close(), CONNECT_ONE_SHOT)
	game.advance(50)
	same(game.state, PhalanxMatch.STATE_IDLE)
	verify(folder + "match.replay")
	same(game.open_replay(folder + "match.replay"), OK)
	same(game.turn_count, 2)
	game.turn_shown.connect(func(_turn: int) -> void: game.queue_free())
	await game.tree_exited


func test_a_lost_host_is_a_result() -> void:
	var host := new_match()
	host.host()
	var guest := new_match("blue")
	guest.player_ready = false
	guest.join(host.ticket)
	await until(func() -> bool: return guest.state == guest.STATE_LOBBY)
	host.free()
	var result := await result_of(guest)
	expect(result.ending == "failed" and result.text, str(result))
	same(guest.start_local(), OK)
