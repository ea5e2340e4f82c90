extends TestCase
## Single player, orders, events, fog, saved games and replays.


func test_the_clock_runs_a_match_unless_it_is_paused() -> void:
	var game := new_match()
	var states := record(game.state_changed)
	game.setup.turns = 400
	same(game.start_local(), OK)
	await reach_turn(game, 2)
	game.paused = true
	var turn := game.turn
	await get_tree().create_timer(0.2).timeout
	same(game.turn, turn)
	game.paused = false
	get_tree().paused = true
	await get_tree().create_timer(0.2).timeout
	same(game.turn, turn)
	get_tree().paused = false
	game.speed = 64
	var result := await result_of(game)
	same([result.ending, result.turns, result.hash], ["completed", 400, game.get_state_hash()])
	same(states, [PhalanxMatch.STATE_PLAYING, PhalanxMatch.STATE_OVER])
	same(game.get_units(0, "town_hall").size(), 1)


func test_orders_gather_build_and_train() -> void:
	var game := new_match()
	var events := record(game.event_happened)
	game.start_local()
	game.advance(1)
	var workers := game.get_units(0, "settler")
	var hall := game.get_units(0, "town_hall")
	var mine := game.get_units(-1, "mine")[0]
	same(game.get_unit_at(game.get_unit(mine).position), mine)
	var gather := game.suggest_order(workers, game.get_unit(mine).position, mine)
	same(gather.get_kind(), "gather")
	same(game.suggest_order(hall, Vector2(5, 5)).get_kind(), "rally")
	same(game.submit(workers.slice(1), gather), OK)
	same(game.submit(hall, PhalanxOrder.train("settler")), OK)
	expect(not game.get_site("cabin", game.get_start(0)).refusal.is_empty())
	var place := game.get_start(0)
	while game.get_site("cabin", place).refusal:
		place.x += 1
	same(game.submit(workers.slice(0, 1), PhalanxOrder.build("cabin", place)), OK)
	same(game.submit(hall, PhalanxOrder.train("pikeman")), OK)
	game.advance(10)
	same(game.get_unit(hall[0]).queue, PackedStringArray(["settler"]))
	game.advance(600)
	same(game.get_units(0, "settler").size(), 6)
	var cabin := game.get_unit(game.get_units(0, "cabin")[0])
	same(cabin.position, game.get_site("cabin", place).area.get_center())
	same(game.get_player_info(0).supply_limit, 18)
	var kinds := events.map(func(event: Dictionary) -> String: return event.kind)
	for kind: String in ["spawned", "built", "delivered", "refused"]:
		expect(kind in kinds, kind)


func test_actions_say_what_is_missing() -> void:
	var game := new_match()
	game.faction = "wild"
	game.start_local()
	var actions := {}
	for action in game.get_actions(game.get_units(0, "forager")):
		actions[action.name] = action
	same([actions.den.kind, actions.den.cost], ["build", {"gold": 50, "wood": 100}])
	same(actions.roost.missing, PackedStringArray(["stone_circle"]))
	same(game.get_player_info(0).faction, "wild")


func test_a_player_learns_nothing_from_behind_the_fog() -> void:
	var all := new_match()
	all.spectate = true
	all.start_local()
	var enemy := all.get_units(1)[0]
	var game := new_match()
	var events := record(game.event_happened)
	game.start_local()
	game.advance(400)
	same(game.get_units(1).size(), 0)
	same(game.get_unit(enemy), {})
	same(game.get_unit_at(all.get_start(1)), -1)
	same(game.get_actions([enemy]).size(), 0)
	expect(not game.get_player_info(1).has("stock") and all.get_player_info(1).has("stock"))
	same(events.filter(func(event: Dictionary) -> bool: return event.get("player") == 1), [])
	var fog: Image = game.get_fog_image()
	same([fog.get_pixelv(game.get_start(0)).r8, fog.get_pixelv(game.get_start(1)).r8], [255, 0])
	game.viewpoint = -1
	same(game.viewpoint, 0)
	all.viewpoint = 1
	same([all.get_units(0).size(), all.get_units(1).size()], [0, 6])


func test_a_loaded_game_goes_on_as_the_saved_one() -> void:
	var game := new_match()
	game.start_local()
	game.advance(500)
	same(game.save_game(folder + "saves/quick.save"), OK)
	game.advance(500)
	var loaded := new_match()
	same(loaded.load_game(folder + "saves/quick.save"), OK)
	same(loaded.turn, 500)
	loaded.advance(500)
	same(loaded.get_state_hash(), game.get_state_hash())
	same(loaded.save_replay(folder + "whole.replay"), OK)
	verify(folder + "whole.replay", game.get_state_hash())


func test_a_replay_of_the_command_seeks_both_ways() -> void:
	var played := phalanx(["play", "--units", "60", "--turns", "300", "--out", folder])
	var game := new_match()
	same(game.open_replay(folder + "match.replay"), OK)
	same([game.mode, game.turn_count, game.player], [PhalanxMatch.MODE_REPLAY, 300, -1])
	game.advance(120)
	var earlier := game.get_state_hash()
	same(game.seek(10_000), OK)
	same(game.turn, 300)
	expect(game.get_state_hash() in played[1], played[1])
	same(game.seek(120), OK)
	same(game.get_state_hash(), earlier)
	await reach_turn(game, 122)
	refused(game, game.submit([0], PhalanxOrder.stop()), "seat")


func test_logic_has_commands_and_a_board() -> void:
	var game := new_match("red", "res://defence/scenario.toml")
	same(game.start_local(), OK)
	var before := game.get_units(0).size()
	same(game.submit([], PhalanxOrder.logic("tower").at(Vector2(32, 41))), OK)
	game.advance(2)
	same(game.get_units(0).size(), before + 1)
	expect(game.get_board().objectives.size() > 0)


func test_aimed_shots_get_claims_of_their_own() -> void:
	var game := new_match("red", "range")
	var events := record(game.event_happened)
	game.bots = ["marksman"]
	game.start_local()
	for shot in 40:
		var seen := game.get_units(1, "runner") + game.get_units(1, "croucher")
		var aim: Vector2 = game.get_unit(seen[0]).position if seen else Vector2(30, 16)
		same(game.submit(game.get_units(0, "sniper"), PhalanxOrder.aimed_shot(aim)), OK)
		game.advance(10)
	var verdicts := events.filter(func(event: Dictionary) -> bool: return event.kind == "judged")
	var hits := verdicts.filter(func(event: Dictionary) -> bool: return event.amount == 1)
	expect(verdicts.size() == 40 and hits.size() > 1, "%d of %d" % [hits.size(), verdicts.size()])


func test_an_exported_game_reads_its_files_from_the_pack() -> void:
	var packer := PCKPacker.new()
	packer.pck_start(folder + "game.pck")
	for file in DirAccess.get_files_at("res://frontier"):
		packer.add_file("res://packed/" + file, "res://frontier/" + file)
	packer.flush()
	expect(ProjectSettings.load_resource_pack(folder + "game.pck"))
	var packed := new_match("red", "res://packed/scenario.toml")
	var loose := new_match()
	same([packed.start_local(), loose.start_local()], [OK, OK])
	same(packed.get_state_hash(), loose.get_state_hash())
