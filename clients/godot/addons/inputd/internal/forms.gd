extends RefCounted
## What the daemon may send, as the spec's tables give it, and the check against that.
##
## A form is one of the enum below, [code][form][/code] for an array, or a Dictionary of a map's
## fields. There a name that ends in [code]?[/code] may be absent, and [code]*[/code] is any name.

enum { INT, STR, BOOL, FLOAT, BIN, PAIR, AXIS_VALUE, TICK, TICK_HZ, DIMENSIONS, EDGE_KIND, ANY }

const EDGE_KINDS: Array[String] = ["begin", "trigger", "end", "interrupt", "cancel", "missed"]

const CHALLENGE := {"cookie": BIN}
const REFUSAL := {"reason": STR}
const DOWN := {
	"offset": INT,
	"ack": INT,
	"round_trip_ns": INT,
	"stamp": INT,
	"time_ns": INT,
	"running": BOOL,
	"data": BIN,
}

const ACTION := {
	"name": STR,
	"cooldown_ticks?": INT,
	"ready_charge_ticks?": INT,
	"max_charge_ticks?": INT,
	"unscaled?": BOOL,
	"cooldown_group?": STR,
}
const TABLE := {
	"tick_hz": TICK_HZ,
	"actions?": [ACTION],
	"axes?": [{"name": STR, "dimensions": DIMENSIONS, "motion?": BOOL}],
	"flags?": [STR],
	"contexts?": [STR],
}
const CAPTIONS := {"*": {"prompt?": STR, "bindings?": [STR]}}
const TUNING := {"scale?": FLOAT, "invert_x?": BOOL, "invert_y?": BOOL, "deadzone?": FLOAT}
const REBOUND := {"action": STR, "bind": [STR], "conflicts?": [STR], "heard?": BOOL}

const MESSAGES := {
	"welcome": {
		"epoch": INT,
		"stepped": BOOL,
		"tick": TICK,
		"table": TABLE,
		"player?": INT,
		"features?": [STR],
		"totals_since?": {"*": INT},
	},
	"ready": {},
	"table": {"tick": INT, "time_ns": INT, "table": TABLE},
	"stepped": {"tick": INT},
	"polled": {"number": INT, "tick": INT, "leads?": BOOL, "in_step?": BOOL},
	"reply": {"id": INT, "result?": {"*": ANY}, "error?": STR},
	"refused": {"text": STR},
	"goodbye": {},
	"rejected": {"text": STR},
	"part": {"data": BIN, "last?": BOOL},
	"settled": {"ack": INT, "tick": INT, "text": STR},
	"legend": {
		"players": [INT],
		"family?": STR,
		"actions?": CAPTIONS,
		"axes?": CAPTIONS,
		"tunings?": {"*": TUNING},
		"passed?": [STR],
		"saved?": STR,
	},
}

const OF_EVERY_LINE := {"tick": INT, "time_ns": INT, "player": INT}
const LINES := {
	"edge": {
		"action": STR,
		"kind": EDGE_KIND,
		"id?": INT,
		"input_ns?": INT,
		"charge?": INT,
		"strength?": FLOAT,
		"axes?": {"*": AXIS_VALUE},
		"reason?": STR,
		"by?": STR,
		"synthetic?": BOOL,
		"control?": STR,
		"fraction?": INT,
	},
	"axis": {"axis": STR, "value": AXIS_VALUE, "input_ns": INT},
	"pad": {"name": STR, "plugged": BOOL},
	"paused": {"ticks": INT},
	"rebound": REBOUND,
	"axis_rebound": REBOUND,
	"listen_cancelled": {"action": STR, "axis?": BOOL},
	"motion": {"axis": STR, "delta": PAIR, "total": PAIR, "input_ns": INT, "synthetic?": BOOL},
	"device": {"family": STR},
	"time_scale": {"scale": FLOAT},
	"rumble": {"low": FLOAT, "high": FLOAT, "duration_ms": INT},
	"warning": {"text": STR},
}


## A message with only its known fields. It is empty if it is of an unknown type, or malformed.
static func read_message(map: Variant) -> Dictionary:
	if map == null or map.get("type") is not String:
		return {}
	var type: String = map["type"]
	var message := {"type": type}
	if LINES.has(type):
		if copy_fields(map, OF_EVERY_LINE, message) and copy_fields(map, LINES[type], message):
			return message
	elif MESSAGES.has(type) and copy_fields(map, MESSAGES[type], message):
		return message
	return {}


## Copies the fields that [param form] names, and says whether they fit it.
static func copy_fields(map: Dictionary, form: Dictionary, into: Dictionary) -> bool:
	for field: String in form:
		var key := field.trim_suffix("?")
		var value: Variant = map.get(key)
		if typeof(value) != TYPE_NIL or key == field:
			value = _fitted(value, form[field])
			if typeof(value) == TYPE_NIL:
				return false
			into[key] = value
	return true


## The value as the form has it, or null if it does not fit.
static func _fitted(value: Variant, form: Variant) -> Variant:
	if form is Dictionary:
		return _fitted_map(value, form) if value is Dictionary else null
	if form is Array:
		return _fitted_array(value, form[0]) if value is Array else null
	var fits := true
	match form:
		INT:
			fits = value is int and value >= 0
		STR:
			fits = value is String
		BOOL:
			fits = value is bool
		BIN:
			fits = value is PackedByteArray
		FLOAT:
			if value is int:
				return float(value)
			fits = value is float
		PAIR:
			return _fitted_array(value, FLOAT) if value is Array and len(value) == 2 else null
		AXIS_VALUE:
			return _fitted(value, PAIR if value is Array else FLOAT)
		EDGE_KIND:
			fits = value is String and EDGE_KINDS.has(value)
		TICK:
			fits = value is int and value >= -1
		TICK_HZ:
			fits = value is int and value >= 1 and value <= 1000
		DIMENSIONS:
			fits = value is int and value >= 1 and value <= 2
	return value if fits else null


static func _fitted_map(map: Dictionary, form: Dictionary) -> Variant:
	var fitted := {}
	if not form.has("*"):
		if not copy_fields(map, form, fitted):
			return null
		return fitted
	for key: String in map:
		fitted[key] = _fitted(map[key], form["*"])
		if typeof(fitted[key]) == TYPE_NIL:
			return null
	return fitted


static func _fitted_array(array: Array, form: Variant) -> Variant:
	var fitted := []
	for item: Variant in array:
		fitted.append(_fitted(item, form))
		if typeof(fitted[-1]) == TYPE_NIL:
			return null
	return fitted
