extends Node
## A game that knows nothing of inputd, and notes what [Input] tells it.

signal frame_ended

var seen: Array[String] = []

var _client: Node
var _actions: Array


func _init(client: Node, keys: Dictionary) -> void:
	_client = client
	_actions = keys.keys()
	process_mode = PROCESS_MODE_ALWAYS
	for action: String in keys:
		if InputMap.has_action(action):
			Input.action_release(action)
			InputMap.erase_action(action)
		InputMap.add_action(action)
		InputMap.action_add_event(action, key_event(keys[action], false))


static func key_event(key: String, is_pressed: bool) -> InputEventKey:
	var event := InputEventKey.new()
	event.physical_keycode = OS.find_keycode_from_string(key)
	event.pressed = is_pressed
	return event


func _unhandled_input(event: InputEvent) -> void:
	for action: String in _actions:
		if event.is_action_pressed(action):
			seen.append("event " + action)


func _physics_process(_delta: float) -> void:
	_look("physics")


func _process(_delta: float) -> void:
	_look("process")
	frame_ended.emit.call_deferred()


func _look(place: String) -> void:
	for action: String in _actions:
		if Input.is_action_just_pressed(action):
			seen.append("%s +%s" % [place, action])
		if Input.is_action_just_released(action):
			seen.append("%s -%s" % [place, action])
	if _client.just_triggered("jump"):
		seen.append(place + " just_triggered")
	if _client.get_delta("look"):
		seen.append("%s delta %d" % [place, _client.get_delta("look").x])
