class_name InputdEdge
extends RefCounted
## A change in one action: it began, triggered, ended, was interrupted or cancelled, or was missed.
##
## The [code]action_*[/code] signals of [InputdClient] give these. A field that does not apply is
## 0 or empty.

var action: StringName
var player: int
## [code]begin[/code], [code]trigger[/code], [code]end[/code], [code]interrupt[/code],
## [code]cancel[/code] or [code]missed[/code].
var kind: StringName
var tick: int
## The game time of [member tick].
var time_ns: int
## Numbers the player's activations from 1. A miss has none.
var id: int
## The game time of the press.
var input_ns: int
## The binding behind the press, as a config writes it.
var control: String
## The ticks charged, on a trigger.
var charge: int
## How hard the control was pressed, from 0 to 1, on a trigger.
var strength: float
## Every axis on the tick of a trigger, so that a dash goes where the stick pointed.
## A 1-D axis is in [code]x[/code].
var axes: Dictionary[StringName, Vector2] = {}
## Why it was missed, cancelled or interrupted.
var reason: StringName
## The action that caused that.
var by: StringName
## True if no press is behind it: it closes or reopens an action around a lost connection.
## Check this before firing a shot.
var synthetic: bool


func _init(line: Dictionary = {}) -> void:
	for field: String in line:
		if field != "axes":
			set(field, line[field])
	for axis: String in line.get("axes", {}):
		axes[axis] = _as_vector(line["axes"][axis])


func _to_string() -> String:
	return ("%s %s at tick %d %s" % [action, kind, tick, reason]).strip_edges()


static func _as_vector(value: Variant) -> Vector2:
	return Vector2(value[0], value[1]) if value is Array else Vector2(value, 0)
