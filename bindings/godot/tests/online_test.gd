extends TestCase
## Matches over loopback, between nodes and with the `phalanx` command.


func test_the_lobby_has_factions_chat_and_a_ready_flag() -> void:
	var host := _new_host(60)
	var guest := new_match("[b]blue[/b]")
	guest.player_ready = false
	var heard := record(host.chat_received, 2)
	same(guest.join(host.ticket), OK)
	await until(func() -> bool: return guest.state == guest.STATE_LOBBY and guest.get_factions())
	guest.faction = "elves"
	expect("elves" in guest.error_message and guest.faction.is_empty())
	guest.faction = "settlers"
	same(guest.send_chat("héllo"), OK)
	await until(func() -> bool: return heard and host.get_lobby()[1].get("faction") == "settlers")
	same([heard, host.get_lobby()[1].is_ready, host.turn], [["[b]blue[/b]"], false, 0])
	refused(guest, guest.add_bot("boom"), "host")
	guest.player_ready = true
	var result := await result_of(host)
	same([result.ending, result.hash], ["completed", (await result_of(guest)).hash])
	same(host.get_units(0, "settler").size(), 5)
	same(guest.get_units(1, "settler").size(), 5)


func test_a_host_removes_a_guest_and_adds_a_bot() -> void:
	var host := _new_host(100)
	var guest := new_match("blue")
	guest.player_ready = false
	guest.join(host.ticket)
	await until(func() -> bool: return host.get_lobby().size() > 1 and host.get_lobby()[1])
	same(host.remove_player(1), OK)
	expect("removed" in (await result_of(guest)).text)
	var watcher := new_match("green")
	watcher.spectate = true
	watcher.join(host.spectator_ticket)
	await until(func() -> bool: return watcher.state == watcher.STATE_LOBBY)
	same(host.add_bot("boom"), OK)
	same((await result_of(host)).hash, (await result_of(watcher)).hash)
	expect(watcher.get_player_info(1).stock.gold < 150, "The bot has spent nothing.")


func test_predicted_events_are_settled() -> void:
	var host := _new_host(300, "battle")
	var guest := new_match("blue")
	guest.predict_turns = 8
	guest.input_delay = 0
	var events := record(guest.event_happened)
	var confirmed := record(guest.event_confirmed)
	var cancelled := record(guest.event_cancelled)
	guest.join(host.ticket)
	for game: PhalanxMatch in [host, guest]:
		await reach_turn(game, 1)
		var middle := Vector2(game.get_map_size()) / 2
		same(game.submit(game.get_units(game.player), PhalanxOrder.attack_move(middle)), OK)
	same((await result_of(host)).hash, (await result_of(guest)).hash)
	var guesses := events.filter(func(event: Dictionary) -> bool: return event.is_predicted)
	var ids := guesses.map(func(event: Dictionary) -> int: return event.id)
	var settled := confirmed + cancelled
	ids.sort()
	settled.sort()
	expect(ids.size() > 0 and ids == settled, "%d of %d" % [settled.size(), ids.size()])


func test_a_pause_stops_both_and_resigning_loses() -> void:
	var host := _new_host(100_000)
	var guest := new_match("blue")
	guest.join(host.ticket)
	await reach_turn(guest, 5)
	guest.paused = true
	await until(func() -> bool: return host.paused)
	expect("blue" in host.get_network_stats().waiting)
	host.paused = false
	get_tree().paused = true
	await reach_turn(guest, guest.turn + 20)
	get_tree().paused = false
	same(guest.resign(), OK)
	same((await result_of(guest)).winners, PackedInt32Array([0]))


func test_a_reloaded_scene_rejoins_and_outlives_its_host() -> void:
	var host := _new_host(100_000)
	var dropped := record(host.player_dropped, 1)
	var guest := new_match("blue")
	guest.folder = folder + "guest"
	guest.join(host.ticket)
	await reach_turn(guest, 30)
	guest.free()
	verify(folder + "guest/match.replay")
	await until(func() -> bool: return dropped == [1])
	var again := new_match("blue")
	again.folder = folder + "guest"
	same(again.join(host.ticket), OK)
	await reach_turn(again, host.turn + 60)
	same([again.player, again.get_units(1, "forager").size()], [1, 5])
	host.free()
	verify(folder + "host/match.replay")
	await until(again.is_host)
	await reach_turn(again, again.turn + 30)
	again.leave()
	same((await result_of(again)).ending, "left")


func test_a_match_is_resumed_from_its_replay() -> void:
	var host := _new_host(200)
	host.add_bot("idle")
	await reach_turn(host, 40)
	host.close()
	host.folder = folder + "resumed"
	same(host.resume(folder + "host/match.replay"), OK)
	var guest := new_match("idle")
	guest.join(host.ticket)
	var turns := record(guest.turn_shown)
	var result := await result_of(host)
	same([result.turns, result.hash], [200, (await result_of(guest)).hash])
	expect(turns[0] > 20)
	verify(result.replay, result.hash)


func test_bisect_names_the_field_of_a_desync() -> void:
	var host := _new_host(400)
	var guest := new_match("blue")
	var desyncs := record(guest.desynced, 1)
	guest.join(host.ticket)
	same(guest.inject_desync(20, "units.hp[3]"), OK)
	var results := [await result_of(host), await result_of(guest)]
	same([results[0].ending, desyncs], ["desync", [20]])
	var found := phalanx(["bisect", results[0].reports[0], results[1].reports[0]])
	expect("units.hp[3]" in found[1], found[1])


func test_the_command_joins_a_godot_host_by_its_code() -> void:
	spawn("PHALANX", ["hub", "--listen", "127.0.0.1:0", "--hub-file", folder + "hub"])
	var host := new_match()
	host.hub = await line_of(folder + "hub")
	host.setup.players = 3
	host.setup.scenario = "skirmish"
	host.setup.turns = 60
	var codes := record(host.code_received)
	same(host.host(), OK)
	await until(func() -> bool: return codes.size() == 1)
	var command := spawn("PHALANX", ["join", host.code, "--hub", folder + "hub", "--json"])
	var guest := new_match("blue")
	guest.hub = host.hub
	same(guest.join(codes[0]), OK)
	var result := await result_of(host)
	same((await result_of(guest)).hash, result.hash)
	same(JSON.parse_string(await output_of(command)).final_hash, result.hash)
	same(guest.join(codes[0]), OK)
	same((await result_of(guest)).ending, "failed")


func test_a_referee_heals_a_desync_and_the_reports_are_kept() -> void:
	var serve := "serve --referee --players 1 --scenario skirmish --turns 200 --rate 60".split(" ")
	spawn("PHALANX", Array(serve) + ["--listen", "127.0.0.1:0", "--ticket-file", folder + "ticket"])
	var guest := new_match("blue")
	var reports := []
	guest.desynced.connect(func(_turn: int, files: Array) -> void: reports.append_array(files))
	guest.join(await line_of(folder + "ticket"))
	guest.inject_desync(20, "units.hp[3]")
	same([(await result_of(guest)).ending, reports.size()], ["completed", 2])
	var found := phalanx(["bisect"] + reports)
	expect("units.hp[3]" in found[1], found[1])


func test_godot_quits_in_a_match_of_the_command_and_returns() -> void:
	var serve := "serve --bot random --units 40 --turns 400 --listen 127.0.0.1:0 --json".split(" ")
	var command := spawn("PHALANX", serve + PackedStringArray(["--ticket-file", folder + "ticket"]))
	await line_of(folder + "ticket")
	var project := ProjectSettings.globalize_path("res://")
	var join := ["--headless", "--path", project, "--script", "scripts/join.gd", "--"]
	join += [folder + "ticket", folder + "guest"]
	await output_of(spawn("GODOT", join + ["20"]))
	verify(folder + "guest/match.replay")
	var output := await output_of(spawn("GODOT", join))
	var final_hash: String = JSON.parse_string(await output_of(command)).final_hash
	expect("final hash " + final_hash in output, output)
	verify(folder + "guest/match.replay", final_hash)


func _new_host(turns: int, scenario := "res://frontier/scenario.toml") -> PhalanxMatch:
	var host := new_match("red", scenario)
	host.setup.turns = turns
	host.setup.rate = 60
	if scenario == "battle":
		host.setup.units = 40
		host.setup.map = folder + "small.map"
		var map := "type octile\nheight 24\nwidth 24\nmap\n" + (".".repeat(24) + "\n").repeat(24)
		FileAccess.open(host.setup.map, FileAccess.WRITE).store_string(map)
	host.folder = folder + "host"
	same(host.host(), OK)
	return host
