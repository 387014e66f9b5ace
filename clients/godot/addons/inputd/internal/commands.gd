extends RefCounted
## Checks what the game asks for, and makes requests of it.

const KeyScreen := preload("key_screen.gd")
const Log := preload("log.gd")
const Outbox := preload("outbox.gd")
const Session := preload("session.gd")
const View := preload("view.gd")

const KINDS: Array[String] = ["action", "axis", "side", "flag", "context"]
const MAX_LABELS := 24  # in one command
const MAX_RUMBLE_S := 30
const MAX_SAVED_BYTES := 256 * 1024
const TUNING_RANGES := {"scale": 1000.0, "deadzone": 0.9}

## The name that `listen` waits to bind.
var listening := ""

var _session: Session  # null while the client is closed
var _view: View
var _log: Log
var _screen := KeyScreen.new()
var _names := {}  # by kind. One that a reload took away stays, and reads neutral


func _init(session: Session, view: View, to_log: Log) -> void:
	_session = session
	_view = view
	_log = to_log


func note_table() -> void:
	for kind in KINDS:
		var known: Dictionary = _names.get_or_add(kind, {})
		for each: String in _view.table.names(kind):
			known[each] = true


func note_line(line: Dictionary) -> void:
	match line["type"]:
		"table":
			note_table()
		"goodbye":
			listening = ""
		"gap" when line["reason"] != "silence":
			listening = ""
		"listen_cancelled" when line["action"] == listening:
			listening = ""
		"rebound", "axis_rebound":
			var of_side := listening.get_basename() if line["type"] == "axis_rebound" else listening
			# A daemon without `game` does not say what ends a listen.
			var is_heard: bool = line.get("heard", not _session.outbox.has_game)
			if is_heard and line["action"] in [listening, of_side]:
				listening = ""


## Warns of a name that no config has had. Until there is a table, any name passes.
func knows(kind: String, name: String) -> bool:
	if _names.is_empty() or _names[kind].has(name):
		return true
	var known := ", ".join(PackedStringArray(_view.table.names(kind)))
	_log.warn('the config has no %s "%s". It has: %s' % [kind, name, known if known else "none"])
	return false


func is_within(what: String, value: float, low: float, high: float) -> bool:
	if not (value >= low and value <= high):
		_log.warn("%s is from %s to %s, not %s" % [what, low, high, value])
		return false
	return true


## A field of the player's legend.
func of_legend(field: String, default: Variant) -> Variant:
	if _names.is_empty():
		return default
	if not _session.outbox.has_game:
		_log.warn("this call needs the feature `game`, which this daemon lacks. Update it")
		return default
	return _session.legends.get(_view.player, {}).get(field, default)


func caption(target: String, is_axis: bool) -> Dictionary:
	if not _knows_target(target, is_axis):
		return {}
	var is_action := not is_axis and _view.table.actions.has(target)
	return of_legend("actions" if is_action else "axes", {}).get(target, {})


## Whether it was sent.
func give(request: Dictionary, at_tick := -1) -> bool:
	if not _may_command():
		return false
	if at_tick >= 0:
		request["at_tick"] = at_tick
	return _session.give(request)


## Names the activation that the game sees, so that a late command cannot hit its successor.
func steer(type: String, action: String, at_tick: int) -> void:
	if knows("action", action) and _view.own.open.has(action):
		var id: int = _view.own.open[action].begin.get("id", 0)
		give({"type": type, "action": action, "id": id}, at_tick)


func rebind(target: String, bindings: Variant, is_axis: bool, at_tick: int) -> void:
	var request := {"type": "rebind", "action": target, "bind": null, "axis": _if_set(is_axis)}
	if bindings != null:
		var is_list := bindings is Array or bindings is PackedStringArray
		request["bind"] = (Array(bindings) if is_list else [bindings]).map(_as_binding)
	if _knows_target(target, is_axis):
		give(request, at_tick)


func listen(target: String, options: Dictionary, is_axis: bool, at_tick: int) -> void:
	var request := {"type": "listen"}
	if target:
		if not _knows_target(target, is_axis):
			return
		request.merge({"action": target, "axis": _if_set(is_axis)})
		for option: String in options:
			request[option] = _if_set(options[option])
	if give(request, at_tick) or target.is_empty():
		listening = target


func tune(axis: String, tuning: Dictionary, at_tick: int) -> void:
	var request := {"type": "tune", "axis": axis}
	for field: Variant in tuning:
		var value: Variant = tuning[field]
		if field in ["invert_x", "invert_y"] and value is bool:
			request[str(field)] = value
		elif field in TUNING_RANGES and (value is int or value is float):
			if not is_within("a " + field, value, 0, TUNING_RANGES[field]):
				return
			request[str(field)] = float(value)
		else:
			_log.warn("tune() takes scale and deadzone as numbers, invert_x and invert_y as bools")
			return
	if knows("axis", axis):
		give(request, at_tick)


func load_bindings(text: String, at_tick: int) -> void:
	if is_within("the size of saved bindings", text.to_utf8_buffer().size(), 0, MAX_SAVED_BYTES):
		give({"type": "load_bindings", "text": text}, at_tick)


func rumble(low: float, high: float, seconds: float, at_tick: int) -> void:
	var are_sound := is_within("a motor", low, 0, 1) and is_within("a motor", high, 0, 1)
	if are_sound and is_within("a rumble's time", seconds, 0, MAX_RUMBLE_S):
		var duration_ms := ceili(roundf(seconds * 1e6) / 1e3)  # 0.07 * 1000 is a little over 70
		give({"type": "rumble", "low": low, "high": high, "duration_ms": duration_ms}, at_tick)


func seat(from_seat: int, to_seat: int) -> void:
	var most := Session.MAX_PLAYERS
	if is_within("a seat", from_seat, 1, most) and is_within("a seat", to_seat, 1, most):
		give({"type": "seat", "from_seat": from_seat, "to_seat": to_seat})


func pass_keys(values: Dictionary) -> void:
	var levels := {}
	for control: String in values:
		levels[control] = float(values[control])
		if not is_within("a key", levels[control], 0, 1):
			return
	if _may_command():
		var sent := _screen.screen(levels, of_legend("passed", []), not listening.is_empty())
		if sent:
			give({"type": "input", "values": sent})


func pass_motion(control: String, amount: Vector2) -> void:
	var most := Outbox.MAX_MOTION
	if control != "mouse" and control != "gyro":
		_log.warn('motion is of the "mouse" or the "gyro", not "%s"' % control)
	elif is_within("motion", amount.x, -most, most) and is_within("motion", amount.y, -most, most):
		if _may_command() and control in of_legend("passed", []) and amount != Vector2.ZERO:
			_session.move(control, amount.x, amount.y)


func pass_focus_lost() -> void:
	_screen = KeyScreen.new()
	give({"type": "focus_lost"})


func set_key_labels(labels: Dictionary) -> void:
	var keys := labels.keys()
	for start in range(0, keys.size(), MAX_LABELS):
		var some := {}
		for key: String in keys.slice(start, start + MAX_LABELS):
			some[key] = str(labels[key])
		give({"type": "key_labels", "labels": some})


## Whether the window's input has anywhere to go.
func takes_window() -> bool:
	return _names and _session.outbox.has_game and _session.link.join["role"] == "own"


func _may_command() -> bool:
	if _session and _session.link.join["role"] != "own":
		_log.warn("a client that only watches gives no commands")
		return false
	return _session != null


func _knows_target(target: String, is_axis: bool) -> bool:
	if _names.is_empty() or _names["axis"].has(target) or _names["side"].has(target):
		return true
	return knows("axis" if is_axis else "action", target)


static func _if_set(value: Variant) -> Variant:
	return value if value else null


static func _as_binding(binding: Variant) -> String:
	if binding is not Dictionary:
		return str(binding)
	var sides := PackedStringArray()
	for side: Variant in binding:
		sides.append("%s = %s" % [side, JSON.stringify(binding[side])])
	return "{ %s }" % ", ".join(sides)
