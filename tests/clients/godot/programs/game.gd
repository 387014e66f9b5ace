extends RefCounted
## Obeys a driver's instructions through the client's public API. tests/conformance/README.md.

signal said(line: Dictionary)

const Client := preload("res://addons/inputd/client.gd")

var client: Client

var _printed: Array[String] = []
var _totals := {}
var _lacks_game := false


func _init(of_client: Client) -> void:
	client = of_client
	client.line_received.connect(_print_line)
	client.warned.connect(_note_warning)


static func as_json_line(line: Dictionary) -> Dictionary:
	var fields := line.duplicate()
	var type: String = fields["type"]
	fields.erase("type")
	match type:
		"edge":
			_rename(fields, "kind", "edge")
		"axis":
			pass
		"pad":
			fields["event"] = "plug" if fields["plugged"] else "unplug"
			fields.erase("plugged")
		"axis_rebound":
			fields.merge({"event": "rebound", "of_axis": true})
		_:
			fields["event"] = type
			_rename(fields, "axis", "name" if type == "motion" else "of_axis")
	for field: String in ["synthetic", "heard", "of_axis", "conflicts"]:
		if not fields.get(field):
			fields.erase(field)
	return fields


func obey(instruction: String) -> void:
	var words := instruction.split(" ")
	match Array(words):
		["step", var ticks]:
			assert(client.step(int(ticks)) == OK)
			_add_deltas()
		["until", var word, var count]:
			var holds_word := func(text: String) -> bool: return '"%s"' % word in text
			while _printed.filter(holds_word).size() < int(count):
				_run_frame()
		["frames", var count]:
			for _frame in int(count):
				_run_frame()
		["lead"], ["synced"]:
			while words[0] == "lead" and not client.is_synced():
				_run_frame()
			said.emit({"synced": client.is_synced()})
		_:
			_lacks_game = false
			var answer := _ask(words[0], words[-1])
			if answer.is_empty():
				_command(words)
			if _lacks_game or answer:
				said.emit({"lacks": "game"} if _lacks_game else answer)


static func _rename(fields: Dictionary, old: String, new: String) -> void:
	if fields.has(old):
		fields[new] = fields[old]
		fields.erase(old)


static func _pairs(words: PackedStringArray, read: Callable) -> Dictionary:
	var pairs := {}
	for at in range(0, words.size(), 2):
		pairs[words[at]] = read.call(words[at + 1])
	return pairs


static func _as_value(word: String) -> Variant:
	if word.is_valid_float():
		return float(word)
	return word == "on"


func _print_line(line: Dictionary) -> void:
	var fields := as_json_line(line)
	_printed.append(JSON.stringify(fields))
	said.emit(fields)


func _note_warning(text: String) -> void:
	_lacks_game = _lacks_game or "the feature `game`" in text


func _run_frame() -> void:
	OS.delay_msec(16 if client.sync else 4)
	client.poll()
	_add_deltas()


func _add_deltas() -> void:
	for axis: Dictionary in client.get_table()["axes"]:
		var name: String = axis["name"]
		_totals[name] = _totals.get(name, Vector2.ZERO) + client.get_delta(name)


func _ask(verb: String, name: String) -> Dictionary:
	match verb:
		"state":
			return {
				"state": name,
				"active": client.is_active(name),
				"charging": client.is_charging(name),
				"just_triggered": client.just_triggered(name),
				"just_ended": client.just_ended(name),
				"charge": client.get_charge(name),
				"strength": client.get_strength(name),
			}
		"axis":
			return {"state": name, "value": [client.get_axis(name), client.get_vector(name).y]}
		"delta", "total":
			var value: Vector2 = client.get_delta(name) if verb == "delta" else _totals[name]
			return {verb: name, "value": [value.x, value.y]}
		"family":
			return {verb: client.get_family()}
		"listening" when client.get_listening().is_empty():
			return {verb: null}
		"listening":
			return {verb: client.get_listening()}
		"caption":
			var bindings := client.get_bindings(name)
			return {verb: name, "prompt": client.get_prompt(name), "bindings": bindings}
		"tuning":
			return {verb: name}.merged(client.get_tuning(name))
		"save_bindings":
			return {"saved": client.save_bindings()}
	return {}


func _command(words: PackedStringArray) -> void:
	var at_tick := Client.NOW
	if words.size() > 2 and words[-2] == "at":
		at_tick = int(words[-1])
		words = words.slice(0, -2)
	match Array(words):
		["flag", var flag, var on]:
			client.set_flag(flag, on == "on", at_tick)
		["capture", var on]:
			client.capture(on == "on", at_tick)
		["context", var context]:
			client.set_context(context, at_tick)
		["trigger", _], ["finish", _], ["interrupt", _]:
			client.call(words[0], words[1], at_tick)
		["clear"]:
			client.clear(at_tick)
		["pause", var ticks]:
			client.pause(int(ticks), at_tick)
		["rebind", var target]:
			client.rebind(target, null, false, at_tick)
		["rebind", var target, ..]:
			client.rebind(target, words.slice(2), false, at_tick)
		["listen", ..]:
			var cancel := words.slice(words.find("cancel") + 1 if "cancel" in words else len(words))
			var target := words[1] if words.size() > 1 else ""
			client.listen(target, "keep" in words, "swap" in words, cancel, false, at_tick)
		["tune", var axis, ..]:
			client.tune(axis, _pairs(words.slice(2), _as_value), at_tick)
		["time_scale", var scale]:
			client.set_time_scale(float(scale), at_tick)
		["rumble", var low, var high, var ms]:
			client.rumble(float(low), float(high), float(ms) / 1000, at_tick)
		["load_bindings", var path]:
			client.load_bindings(FileAccess.get_file_as_string(path), at_tick)
		["input", ..]:
			client.pass_keys(_pairs(words.slice(1), _as_value))
		["move", var control, var dx, var dy]:
			client.pass_motion(control, Vector2(float(dx), float(dy)))
		["focus_lost"]:
			client.pass_focus_lost()
		["key_labels", ..]:
			client.set_key_labels(_pairs(words.slice(1), str))
		["seat", var from_seat, var to_seat]:
			client.seat(int(from_seat), int(to_seat))
		_:
			push_error("no instruction: %s" % words)
