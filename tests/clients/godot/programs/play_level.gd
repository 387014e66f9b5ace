extends "program.gd"
## Plays the platformer, a tick of a stepped daemon in each frame, and tells what its hero did.

var _client: Node
var _hero: CharacterBody2D


func _initialize() -> void:
	await process_frame
	_client = root.get_node("Inputd")
	while not _client.has_daemon():
		OS.delay_msec(2)
		await process_frame
	_client.auto_poll = false
	var level: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	root.add_child(level)
	_hero = level.get_node("Hero")
	_hero.jumped.connect(_on_jumped)
	for _tick in int(OS.get_cmdline_user_args()[0]):
		await process_frame
		_client.step()
	say({"hud": level.get_node("Hud").text})
	end()


func _on_jumped() -> void:
	say({"jumped": _client.get_tick(), "on_floor": _hero.is_on_floor()})
