extends "program.gd"
## Tells what becomes of the autoload, and runs until it is killed.


func _initialize() -> void:
	Engine.max_fps = 30
	var client := root.get_node("Inputd")
	client.timeout = 600
	client.connected.connect(func() -> void: say({"table": client.get_table()}))
	client.connection_failed.connect(func(_why: String, text: String) -> void: printerr(text))
	client.warned.connect(func(text: String) -> void: say({"warned": text}))
