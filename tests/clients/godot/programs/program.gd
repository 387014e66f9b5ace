extends SceneTree
## What the test programs share. Godot goes on after an error in a script, so they count those.

const FAULTY := 70


class Faults:
	extends Logger

	var errors := 0
	var warnings := 0

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		_code: String,
		_rationale: String,
		_notifies: bool,
		type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		if type == ERROR_TYPE_WARNING:
			warnings += 1
		else:
			errors += 1

	func _log_message(_message: String, is_error: bool) -> void:
		errors += int(is_error)  # as Godot tells of bad UTF-8


var faults := Faults.new()


func _init() -> void:
	OS.add_logger(faults)


static func say(value: Variant) -> void:
	print(JSON.stringify(value, "", false, true).replace("\\v", "\\u000b"))  # which JSON lacks


## Empty at the end of the input.
static func read_line() -> String:
	return OS.read_string_from_stdin(1 << 22).strip_edges()


func end(status := 0) -> void:
	OS.remove_logger(faults)
	quit(FAULTY if faults.errors else status)
