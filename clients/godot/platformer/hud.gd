extends Label
## Prompts for the device in the player's hands, a pause, and a controls menu of one line.

const CONTROLS_PATH := "user://controls.toml"

var _news := ""


func _ready() -> void:
	Inputd.load_bindings(FileAccess.get_file_as_string(CONTROLS_PATH))
	Inputd.rebound.connect(_on_rebound)
	Inputd.action_missed.connect(_on_missed)
	Inputd.connection_failed.connect(_on_connection_failed)
	Inputd.connected.connect(func() -> void: _news = "")


func _process(_delta: float) -> void:
	if Input.is_action_just_pressed("pause"):
		get_tree().paused = not get_tree().paused
		Inputd.set_time_scale(0 if get_tree().paused else 1)
	if get_tree().paused and Inputd.just_triggered("remap"):
		Inputd.listen("jump", true, true, ["key_escape", "start"])
	text = _help() + "\n" + _news


func _help() -> String:
	if not Inputd.has_daemon():
		return "No daemon, so this is Godot's own input: no buffer, and no coyote time."
	if Inputd.get_listening():
		return "Press the new control for jump."
	if get_tree().paused:
		return "Paused.    %s: go on    %s: change jump" % ["pause", "remap"].map(Inputd.get_prompt)
	var prompts := ["move", "jump", "dash", "pause"].map(Inputd.get_prompt)
	return "%s: run    %s: jump    %s: dash    %s: pause" % prompts


func _on_rebound(_target: StringName, _conflicts: PackedStringArray, heard: bool) -> void:
	if heard:
		FileAccess.open(CONTROLS_PATH, FileAccess.WRITE).store_string(Inputd.save_bindings())


func _on_missed(edge: Inputd.Edge) -> void:
	_news = "That %s was missed: %s." % [edge.action, edge.reason]


func _on_connection_failed(_reason: StringName, message: String) -> void:
	_news = message


func _on_goal_entered(_hero: Node2D) -> void:
	_news = "You made it!"
	Inputd.rumble(0.5, 0.5, 0.3)
