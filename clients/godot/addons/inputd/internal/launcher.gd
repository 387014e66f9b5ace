extends RefCounted
## Starts the daemon that ships with the game, when none answers on this machine.

const Log := preload("log.gd")
const Settings := preload("settings.gd")
const Transport := preload("transport.gd")

const UNANSWERED_HELLOS := 3
const MAX_STARTS := 3
const CONFIG_COPY := "user://inputd-daemon.toml"

var _program: String
var _arguments: PackedStringArray
var _settings: Settings
var _log: Log
var _pid := -1
var _starts := 0


func _init(program: String, arguments: PackedStringArray, settings: Settings, to_log: Log) -> void:
	_program = program if Transport.is_loopback(settings.host) else ""
	_arguments = arguments
	_settings = settings
	_log = to_log


func start_if_needed(unanswered_hellos: int) -> void:
	if _program.is_empty() or unanswered_hellos < UNANSWERED_HELLOS:
		return
	if _pid > 0 and OS.is_process_running(_pid):
		return
	var path := _full_path()
	if not FileAccess.file_exists(path):
		_give_up("no daemon can be started, since there is no file %s" % path)
	elif _starts == MAX_STARTS:
		_give_up("%s has ended %d times. Run it with `serve` to see why" % [path, _starts])
	else:
		_starts += 1
		_pid = _start(path)


func _give_up(text: String) -> void:
	_program = ""
	_log.warn(text)


func _full_path() -> String:
	var path := _program
	if path.is_relative_path() or path.begins_with("res://"):
		var folder := ProjectSettings.globalize_path("res://")
		if not OS.has_feature("editor"):
			folder = OS.get_executable_path().get_base_dir()
		path = folder.path_join(path.trim_prefix("res://"))
	return path + ".exe" if OS.has_feature("windows") and path.get_extension().is_empty() else path


func _start(path: String) -> int:
	var arguments := PackedStringArray(["serve", "--listen", _settings.address_text()])
	arguments.append_array(["--exit-with", str(OS.get_process_id())])
	if _settings.config and _copy_config():
		arguments.append_array(["--config", ProjectSettings.globalize_path(CONFIG_COPY)])
	# The key goes by the environment, since anyone can read a command line.
	var outer_key := OS.get_environment("INPUTD_KEY")
	OS.set_environment("INPUTD_KEY", _settings.key.hex_encode())
	var pid := OS.create_process(path, arguments + _arguments)
	OS.set_environment("INPUTD_KEY", outer_key)
	return pid


## A daemon takes its tick rate and its sticks' settings only from a file of its own, and cannot
## look into the game's pack.
func _copy_config() -> bool:
	if FileAccess.file_exists(CONFIG_COPY):
		if FileAccess.get_file_as_bytes(CONFIG_COPY) == _settings.config:
			return true
	var file := FileAccess.open(CONFIG_COPY, FileAccess.WRITE)
	return file != null and file.store_buffer(_settings.config)
