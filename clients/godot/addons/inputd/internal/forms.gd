extends RefCounted
## What the daemon may send, as the spec's tables give it, and the check against that.
##
## A form is one of the enum below, [code][form][/code] for an array, or a Dictionary of a map's
## fields. There a name that ends in [code]?[/code] may be absent, and [code]*[/code] is any name.

enum {
	INT = TYPE_INT,
	STR = TYPE_STRING,
	BOOL = TYPE_BOOL,
	FLOAT = TYPE_FLOAT,
	BIN = TYPE_PACKED_BYTE_ARRAY,
	PAIR = TYPE_MAX,
	AXIS_VALUE,
	TICK,
	TICK_HZ,
	DIMENSIONS,
	EDGE_KIND,
	ANY,
}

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


## The form of a map, ready for use.
class Fields:
	var forms := {}
	var required := []
	var of_any_name: Variant


static var challenge: Fields = _prepared(CHALLENGE)
static var refusal: Fields = _prepared(REFUSAL)
static var down: Fields = _prepared(DOWN)
static var _of_types := {}


static func _static_init() -> void:
	for type: String in MESSAGES:
		_of_types[type] = _prepared({"type": STR}.merged(MESSAGES[type]))
	for type: String in LINES:
		_of_types[type] = _prepared({"type": STR}.merged(OF_EVERY_LINE).merged(LINES[type]))


## The map as a message. It is empty if it is of an unknown type, or malformed.
static func read_message(map: Variant) -> Dictionary:
	var fields: Fields = _of_types.get(map.get("type")) if map != null else null
	return map if fields and fit(map, fields) else {}


## Whether the map fits. It loses its nil and unknown fields, and its numbers get the right type.
static func fit(map: Dictionary, fields: Fields) -> bool:
	for key: String in map.keys():
		var value: Variant = map[key]
		var form: Variant = fields.forms.get(key, fields.of_any_name)
		if form is int and typeof(value) == form and (form != INT or value >= 0):
			continue
		if typeof(form) == TYPE_NIL or typeof(value) == TYPE_NIL:
			map.erase(key)
		else:
			map[key] = _fitted(value, form)
			if typeof(map[key]) == TYPE_NIL:
				return false
	return map.has_all(fields.required)


static func _prepared(form: Variant) -> Variant:
	if form is Array:
		return [_prepared(form[0])]
	if form is not Dictionary:
		return form
	var fields := Fields.new()
	for name: String in form:
		if name == "*":
			fields.of_any_name = _prepared(form[name])
		else:
			fields.forms[name.trim_suffix("?")] = _prepared(form[name])
			if not name.ends_with("?"):
				fields.required.append(name)
	return fields


## The value as the form has it, or null if it does not fit.
static func _fitted(value: Variant, form: Variant) -> Variant:
	if form is Fields:
		return value if value is Dictionary and fit(value, form) else null
	if form is Array:
		return _fitted_array(value, form[0]) if value is Array else null
	var fits: bool = typeof(value) == form
	match form:
		INT:
			fits = fits and value >= 0
		FLOAT when value is int:
			return float(value)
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
		ANY:
			fits = true
	return value if fits else null


static func _fitted_array(array: Array, form: Variant) -> Variant:
	var fitted := []
	for item: Variant in array:
		fitted.append(_fitted(item, form))
		if typeof(fitted[-1]) == TYPE_NIL:
			return null
	return fitted
