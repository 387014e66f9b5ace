extends SceneTree
## A game at 60 frames a second that feeds Input, and prints how long each poll took, in µs.

const Client := preload("res://addons/inputd/client.gd")

var _client := Client.new()
var _polls_us := PackedInt32Array()
var _triggers := 0
var _is_over := false


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	for action in "a0 a1 a2 a3 move_left move_right move_up move_down".split(" "):
		InputMap.add_action(action)
	Engine.max_fps = 60
	_client.address = arguments[0]
	_client.sync = arguments[1] == "sync"
	_client.timeout = 60
	_client.feed_input = true
	_client.auto_poll = false
	_client.action_triggered.connect(func(_edge: Client.Edge) -> void: _triggers += 1)
	_client.daemon_stopped.connect(func() -> void: _is_over = true)
	root.add_child(_client)


func _process(_delta: float) -> bool:
	var start_us := Time.get_ticks_usec()
	_client.poll()
	if _client.has_daemon():
		_polls_us.append(Time.get_ticks_usec() - start_us)
	if _is_over:
		print(JSON.stringify({"polls_us": _polls_us, "triggers": _triggers}))
	return _is_over
