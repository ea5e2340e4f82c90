extends SceneTree
## Runs every `test_` method of every `_test.gd` file here, or those that an argument names.


func _initialize() -> void:
	await process_frame
	var wanted := " ".join(OS.get_cmdline_user_args())
	var passed := 0
	var failed := 0
	for file in DirAccess.get_files_at("res://tests"):
		if not file.ends_with("_test.gd"):
			continue
		var script: GDScript = load("res://tests/" + file)
		for method in script.get_script_method_list():
			var title: String = "%s %s" % [file, method.name]
			if method.name.begins_with("test_") and (wanted.is_empty() or wanted in title):
				var is_good: bool = await _run(script.new(), method.name)
				print("ok   " if is_good else "FAIL ", title)
				passed += int(is_good)
				failed += int(not is_good)
	print("%d passed, %d failed" % [passed, failed])
	quit(0 if passed > 0 and failed == 0 else 1)


func _run(test: TestCase, method: String) -> bool:
	root.add_child(test)
	await test.call(method)
	var is_good := test.checks > 0 and test.failures == 0
	test.queue_free()
	await process_frame
	await process_frame
	return is_good
