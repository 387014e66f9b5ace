extends RefCounted
## The config's names, as the daemon gives them.

const SECOND_NS := 1_000_000_000
const SIDES := {1: ["negative", "positive"], 2: ["left", "right", "up", "down"]}

var fields: Dictionary
var tick_hz: int
var actions: Dictionary[String, Dictionary] = {}
var axes: Dictionary[String, Dictionary] = {}


func _init(table: Dictionary = {"tick_hz": 60}) -> void:
	fields = {"actions": [], "axes": [], "flags": [], "contexts": []}.merged(table, true)
	tick_hz = fields["tick_hz"]
	for action: Dictionary in fields["actions"]:
		actions[action["name"]] = action
	for axis: Dictionary in fields["axes"]:
		axes[axis["name"]] = axis


## The names of one kind: "action", "axis", "side", "flag" or "context".
func names(kind: String) -> Array:
	match kind:
		"action":
			return actions.keys()
		"axis":
			return axes.keys()
		"side":
			var sides := []
			for axis in axes:
				for side: String in SIDES[axes[axis]["dimensions"]]:
					sides.append(axis + "." + side)
			return sides
	return fields[kind + "s"]


## 0 if there is no such axis.
func dimensions(axis: String) -> int:
	return axes[axis]["dimensions"] if axes.has(axis) else 0


func is_motion(axis: String) -> bool:
	return axes.has(axis) and axes[axis].get("motion", false)


# Whole seconds are taken out first, or the products could pass 63 bits.
@warning_ignore_start("integer_division")


func tick_at(time_ns: int) -> int:
	return time_ns / SECOND_NS * tick_hz + ((time_ns % SECOND_NS + 1) * tick_hz - 1) / SECOND_NS


func time_of(tick: int) -> int:
	return tick / tick_hz * SECOND_NS + tick % tick_hz * SECOND_NS / tick_hz
