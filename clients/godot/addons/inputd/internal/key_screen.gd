extends RefCounted
## Keeps what is typed inside the game: the spec's "Keys and mouse buttons".

const ANY_BUTTON := "any_button"
const WHEEL: Array[String] = ["wheel_up", "wheel_down"]

var _named: Dictionary[String, bool] = {}
var _hidden: Dictionary[String, bool] = {}
var _is_any_down := false


## What may leave the game of these changes. [param passed] is the legend's.
func screen(values: Dictionary, passed: Array, is_listening: bool) -> Dictionary:
	var sent := {}
	var has_hidden := false
	for control: String in values:
		var value: float = values[control]
		if _named.has(control):
			sent[control] = value
			if value == 0:
				_named.erase(control)
		elif value == 0:
			_hidden.erase(control)
		elif _hidden.has(control):
			continue
		elif control != ANY_BUTTON and (is_listening or control in passed):
			sent[control] = value
			is_listening = false
			if control not in WHEEL:
				_named[control] = true
		elif control not in WHEEL:
			_hidden[control] = true
			has_hidden = true
	if has_hidden and not _is_any_down and ANY_BUTTON in passed:
		_is_any_down = true
		sent[ANY_BUTTON] = 1.0
	elif _is_any_down and _hidden.is_empty():
		_is_any_down = false
		sent[ANY_BUTTON] = 0.0
	return sent
