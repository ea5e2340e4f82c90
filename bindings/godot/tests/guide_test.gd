extends TestCase
## Runs the guide's code. `check` joins its blocks into res://guide.gd.


func test_two_players_meet_and_fight() -> void:
	var host := _open()
	var guest := _open()
	host._host()
	guest.ticket.text = host.ticket.text
	guest._join()
	await reach_turn(guest.game, 5)
	var units: PackedInt64Array = guest.game.get_units(1)
	expect(guest.dots.multimesh.visible_instance_count >= units.size() and units.size() == 100)
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_RIGHT
	click.pressed = true
	guest._unhandled_input(click)
	await until(func() -> bool: return guest.game.get_unit(units[0]).order == "attack_move")
	guest.game.resign()
	await until(func() -> bool: return "hash" in host.status.text and "hash" in guest.status.text)
	same(host.status.text, guest.status.text)


func test_single_player_is_saved_and_replayed() -> void:
	var guide := _open()
	guide.play_alone()
	guide.game.advance(300)
	guide.save_and_load()
	same([guide.game.mode, guide.game.turn], [PhalanxMatch.MODE_LOCAL, 300])
	guide.watch_again()
	same([guide.game.mode, guide.game.turn], [PhalanxMatch.MODE_REPLAY, 100])
	same(guide.game.error_message, "")


func _open() -> Node2D:
	var guide: Node2D = load("res://guide.gd").new()
	add_child(guide)
	return guide
