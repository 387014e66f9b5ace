extends RefCounted
## One player's state, as the lines so far have left it.

const Table := preload("table.gd")

const WHOLE := 256  # a charge is counted in so many parts of a tick
const MAX_SCALE := 4.0


class Activation:
	var begin: Dictionary
	## Empty while it charges.
	var trigger := {}
	## The parts of a tick that it had charged before `counted_tick`.
	var parts: int
	var counted_tick: int


## By action, in the order in which they began.
var open: Dictionary[String, Activation] = {}
## The last line of each axis, and of each motion axis.
var axes: Dictionary[String, Dictionary] = {}
var motions: Dictionary[String, Dictionary] = {}

var _pads: Array[String] = []
var _family := ""
var _scale := 1.0
var _pause_end_tick := 0


## Whether the edge fits. If not, it has changed nothing.
func apply_edge(edge: Dictionary) -> bool:
	var action: String = edge["action"]
	var kind: String = edge["kind"]
	if kind == "missed":
		return true
	if kind == "begin":
		var begun := Activation.new()
		begun.begin = edge
		begun.parts = WHOLE * edge.get("charge", 0) + edge.get("fraction", 0)
		begun.counted_tick = edge["tick"]
		open[action] = begun
		return true
	var activation: Activation = open.get(action)
	if not activation or activation.begin.get("id", 0) != edge.get("id", 0):
		return false
	if activation.trigger.is_empty() != (kind == "trigger" or kind == "cancel"):
		return false
	if kind == "trigger":
		activation.trigger = edge
	else:
		open.erase(action)
	return true


func apply_other(line: Dictionary, table: Table) -> void:
	match line["type"]:
		"axis":
			axes[line["axis"]] = line
		"motion":
			motions[line["axis"]] = line
		"pad" when line["plugged"]:
			_pads.append(line["name"])
		"pad":
			_pads.erase(line["name"])
		"device":
			_family = line["family"]
		"paused":
			_count_charges(line["tick"], table)
			_pause_end_tick = line["tick"] + line["ticks"]
		"time_scale":
			_count_charges(line["tick"], table)
			_scale = line["scale"] if line["scale"] >= 0 and line["scale"] <= MAX_SCALE else 1.0


func change_table(old: Table, new: Table) -> void:
	for axis: String in axes.keys():
		if new.dimensions(axis) != old.dimensions(axis) or new.is_motion(axis):
			axes.erase(axis)
	for axis: String in motions.keys():
		if not new.is_motion(axis):
			motions.erase(axis)


## For a gap, once the activations have been closed. Motion keeps its totals.
func forget() -> void:
	axes.clear()
	_pads.clear()
	_scale = 1.0
	_pause_end_tick = 0


## The whole ticks that a charging action has reached.
func charge(action: String, tick: int, table: Table) -> int:
	return _parts(action, tick, table) >> 8


## The lines that take a neutral view to this one, but for the fields that every line has.
func snapshot(tick: int, table: Table) -> Array[Dictionary]:
	var lines: Array[Dictionary] = []
	for pad in _pads:
		lines.append({"type": "pad", "name": pad, "plugged": true})
	if _family:
		lines.append({"type": "device", "family": _family})
	if _scale != 1.0:
		lines.append({"type": "time_scale", "scale": _scale})
	if _pause_end_tick > tick:
		lines.append({"type": "paused", "ticks": _pause_end_tick - tick})
	lines.append_array(axes.values())
	for action in open:
		var trigger := open[action].trigger
		var parts := _parts(action, tick, table)
		if trigger:
			parts = WHOLE * trigger.get("charge", 0)
		var begin := open[action].begin.merged({"charge": parts >> 8, "synthetic": true}, true)
		begin.erase("fraction")
		if parts % WHOLE:
			begin["fraction"] = parts % WHOLE
		lines.append(begin)
		if trigger:
			lines.append(trigger.merged({"synthetic": true}, true))
	for axis in motions:
		lines.append(motions[axis].merged({"delta": [0.0, 0.0], "synthetic": true}, true))
	return lines


func _parts(action: String, tick: int, table: Table) -> int:
	var activation := open[action]
	var rules: Dictionary = table.actions.get(action, {})
	var ticks := maxi(tick - maxi(activation.counted_tick, _pause_end_tick), 0)
	var pace := WHOLE if rules.get("unscaled") else roundi(WHOLE * _scale)
	var parts := activation.parts + ticks * pace
	if rules.has("max_charge_ticks"):
		parts = mini(parts, WHOLE * rules["max_charge_ticks"])
	return maxi(parts, 0)


## Before the pace changes, so that the new one need only be applied from here on.
func _count_charges(tick: int, table: Table) -> void:
	for action in open:
		open[action].parts = _parts(action, tick, table)
		open[action].counted_tick = maxi(open[action].counted_tick, tick)
