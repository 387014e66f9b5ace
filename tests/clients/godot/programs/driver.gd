extends "program.gd"
## The conformance driver. tests/conformance/README.md gives the contract.

const Game := preload("game.gd")

var _client := Game.Client.new()
var _outcome := -1


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	_client.address = "" if arguments[0] == "-" else arguments[0]
	_client.watch = arguments[1] == "watch"
	_client.sync = arguments[1] == "sync"
	_client.player = int(arguments[2])
	_client.timeout = float(arguments[3]) / 1000
	_client.key = arguments[4] if arguments.size() > 4 else ""
	_client.config_path = OS.get_environment("DRIVER_CONFIG")
	_client.connected.connect(_on_connected, CONNECT_ONE_SHOT)
	_client.connection_failed.connect(_on_failed)
	var game := Game.new(_client)
	game.said.connect(say)
	_client.open()
	while _outcome < 0 and not faults.errors:
		OS.delay_msec(2)
		_client.poll()
	while _outcome == 0:
		var instruction := read_line()
		if instruction.is_empty():
			break
		game.obey(instruction)
	_client.free()
	end(_outcome)


func _on_connected() -> void:
	say({"connected": _client.get_player()})
	_outcome = 0


func _on_failed(reason: StringName, message: String) -> void:
	say({"refused": reason, "message": message})
	_outcome = 1
