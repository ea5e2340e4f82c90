extends TestCase
## What the match puts into a MultiMesh.


func test_a_2d_multimesh_has_what_the_player_sees() -> void:
	var game := new_match()
	game.start_local()
	game.advance(1)
	var multimesh := MultiMesh.new()
	multimesh.use_colors = true
	same(game.fill_multimesh(multimesh), game.get_units().size())
	same(game.fill_multimesh(multimesh, "heart_tree"), 0)
	same(game.fill_multimesh(multimesh, "town_hall"), 1)
	same(multimesh.visible_instance_count, 1)
	var at: Vector2 = game.get_unit(game.get_units(0, "town_hall")[0]).position
	var color := game.player_colors[0]
	var expected := [4, 0, 0, at.x, 0, 4, 0, at.y, color.r, color.g, color.b, color.a]
	same(Array(multimesh.buffer.slice(0, 12)), Array(PackedFloat32Array(expected)))


func test_a_3d_multimesh_has_heights_headings_and_custom_data() -> void:
	var game := new_match()
	game.height_step = 0.5
	game.start_local()
	var worker := game.get_units(0, "settler")[0]
	game.selection = [worker, 999_999]
	same(game.selection, PackedInt64Array([worker]))
	game.submit([worker], PhalanxOrder.move(game.get_unit(worker).position + Vector2(0, 4)))
	game.advance(10)
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_custom_data = true
	game.paused = true
	game.fill_multimesh(multimesh)
	game.advance(1)
	same(game.fill_multimesh(multimesh, "settler"), 5)
	var first := multimesh.buffer.slice(0, 16)
	var ground: Image = game.get_ground_image()
	var height := ground.get_pixel(int(first[3]), int(first[11])).r8
	expect(height > 0 and is_equal_approx(first[7], height * 0.5), str(first))
	expect(first[8] > 0.7, "Its X axis points where it walks: %s" % first)
	same(game.get_types()[int(first[12])].name, "settler")
	same([first[13], int(first[14])], [1.0, PhalanxMatch.UNIT_SELECTED | PhalanxMatch.UNIT_MOVING])


func test_units_move_between_turns() -> void:
	var game := new_match()
	game.start_local()
	var workers := game.get_units(0, "settler")
	game.submit(workers, PhalanxOrder.move(Vector2(48, 48)))
	game.advance(10)
	game.speed = 1.0 / 64
	var multimesh := MultiMesh.new()
	var places := {}
	var turn := game.turn
	while places.size() < 3 and game.turn <= turn + 1:
		await get_tree().process_frame
		game.fill_multimesh(multimesh, "settler")
		places[Vector2(multimesh.buffer[3], multimesh.buffer[7])] = true
	same(places.size(), 3)


func test_a_remembered_building_does_not_show_its_owners_research() -> void:
	var rules := FileAccess.get_file_as_string("res://frontier/rules.toml")
	rules = rules.replace("[buildings.heart_tree]", '[buildings.heart_tree]\nresearches = ["bark"]')
	rules += "[research.bark]\ncost = { gold = 1 }\ntime = 1\n"
	rules += 'effects = [{ types = ["heart_tree"], stat = "hp", percent = 100 }]\n'
	FileAccess.open(folder + "rules.toml", FileAccess.WRITE).store_string(rules)
	var scout := new_match()
	var owner_side := new_match("blue")
	scout.setup.rules = folder + "rules.toml"
	scout.setup.rate = 120
	scout.host()
	owner_side.join(scout.ticket)
	await reach_turn(owner_side, 3)
	var tree := owner_side.get_units(1, "heart_tree")[0]
	var walker := scout.get_units(0, "settler").slice(0, 1)
	scout.submit(walker, PhalanxOrder.move(scout.get_start(1)))
	await until(func() -> bool: return not scout.get_unit(tree).is_empty())
	scout.submit(walker, PhalanxOrder.move(scout.get_start(0)))
	await until(func() -> bool: return scout.get_unit(tree).is_remembered)
	owner_side.submit([tree], PhalanxOrder.research("bark"))
	await until(func() -> bool: return owner_side.get_unit(tree).hp > scout.get_unit(tree).hp)
	await reach_turn(scout, owner_side.turn + 1)
	var multimesh := MultiMesh.new()
	multimesh.use_custom_data = true
	scout.fill_multimesh(multimesh, "heart_tree")
	expect(is_equal_approx(multimesh.buffer[9], 1), str(multimesh.buffer[9]))
