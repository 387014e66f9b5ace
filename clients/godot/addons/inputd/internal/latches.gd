extends RefCounted
## What has happened to the player within one frame, or one step of physics.

var has_any := false
var triggers: Dictionary[String, Dictionary] = {}
var ends: Dictionary[String, bool] = {}
var deltas: Dictionary[String, Vector2] = {}


func clear() -> void:
	has_any = false
	triggers.clear()
	ends.clear()
	deltas.clear()


func note_edge(edge: Dictionary) -> void:
	has_any = true
	match edge["kind"]:
		"trigger" when not edge.get("synthetic", false):
			triggers[edge["action"]] = edge
		"end", "interrupt":
			ends[edge["action"]] = true


func note_motion(axis: String, amount: Vector2) -> void:
	has_any = true
	deltas[axis] = deltas.get(axis, Vector2.ZERO) + amount
