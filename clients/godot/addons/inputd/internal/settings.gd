extends RefCounted
## The project's settings, and the daemon's address, key and config: as given, or else found.

const PREFIX := "inputd/"
const DEFAULTS := {
	"connection/auto_open": true,
	"connection/address": "",
	"connection/player": 1,
	"connection/sync": true,
	"connection/config": "res://inputd.toml",
	"input/pass_window": true,
	"input/feed_input": true,
	"input/names": {},
	"daemon/program": "",
	"daemon/arguments": [],
}
const DEFAULT_HOST := "127.0.0.1"
const DEFAULT_PORT := 7477
const KEY_DIGITS := 64
const MAX_KEY_FILE_BYTES := 4096
const MAX_CONFIG_BYTES := 1_000_000  # what is sure to fit in one request
const NO_KEY := "a key is 64 hexadecimal digits, as `inputd keygen` prints them"

var host := DEFAULT_HOST
var port := DEFAULT_PORT
var key := PackedByteArray()
var config := PackedByteArray()
## What is wrong with them: `reason` and `message`.
var failure := {}


func _init(address: String, key_text: String, config_path: String) -> void:
	_find_address(address)
	_find_key(key_text)
	if config_path:
		config = _read(config_path, MAX_CONFIG_BYTES, "config", config_path)


static func of_project(setting: String) -> Variant:
	if ProjectSettings.has_setting(PREFIX + setting):
		return ProjectSettings.get_setting_with_override(PREFIX + setting)
	return DEFAULTS[setting]


## The project's config. Only the default one need not exist.
static func project_config_path() -> String:
	var path: String = of_project("connection/config")
	var is_optional: bool = path == DEFAULTS["connection/config"]
	return "" if is_optional and not FileAccess.file_exists(path) else path


func address_text() -> String:
	return ("[%s]:%d" if ":" in host else "%s:%d") % [host, port]


func _find_address(given: String) -> void:
	var text := (given if given else OS.get_environment("INPUTD_ADDRESS")).strip_edges()
	if text.is_empty():
		return
	var form := RegEx.create_from_string(r"^(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$")
	var found := form.search(text)
	if found:
		host = found.get_string(1) + found.get_string(2)
		port = int(found.get_string(3)) if found.get_string(3) else DEFAULT_PORT
	var is_sound := host.is_valid_ip_address() or not (host.is_valid_int() or ":" in host)
	if not (found and is_sound) or port < 1 or port > 0xFFFF:
		var cause := '"%s" is not an address. Write it like 127.0.0.1:7477 or [::1]:7477' % text
		_fail("setting", "address" if given else "INPUTD_ADDRESS", cause)


func _find_key(given: String) -> void:
	var path := OS.get_environment("INPUTD_KEY_FILE")
	if given:
		_read_key(given, "key")
	elif OS.get_environment("INPUTD_KEY"):
		_read_key(OS.get_environment("INPUTD_KEY"), "INPUTD_KEY")
	elif path:
		var place := "INPUTD_KEY_FILE: " + path
		if path.is_relative_path() and OS.has_environment("PWD"):  # Godot has left that folder
			path = OS.get_environment("PWD").path_join(path)
		# Without its zeros and byte order mark it is ASCII, however it was saved.
		var bytes := Array(_read(path, MAX_KEY_FILE_BYTES, "setting", place))
		var text := PackedByteArray(bytes.filter(func(byte: int) -> bool: return byte != 0))
		_read_key(text.get_string_from_ascii().lstrip("\u00EF\u00BB\u00BF\u00FE\u00FF"), place)


func _read_key(text: String, place: String) -> void:
	var digits := text.strip_edges().to_lower()
	if digits.length() == KEY_DIGITS and digits.lstrip("0123456789abcdef").is_empty():
		key = digits.hex_decode()
	else:
		_fail("setting", place, NO_KEY)


func _read(path: String, max_bytes: int, reason: String, place: String) -> PackedByteArray:
	var file := FileAccess.open(path, FileAccess.READ)
	if not file:
		var cause := error_string(FileAccess.get_open_error()).to_lower()
		_fail(reason, place, "cannot be read: " + cause)
	elif file.get_length() > max_bytes:
		_fail(reason, place, "is longer than the limit of %d bytes" % max_bytes)
	else:
		return file.get_buffer(file.get_length())
	return PackedByteArray()


func _fail(reason: String, place: String, cause: String) -> void:
	if failure.is_empty():
		failure = {"reason": reason, "message": "%s: %s" % [place, cause]}
