extends RefCounted
## Drives the [InputMap]'s actions from the daemon's.
##
## Their own events are set aside meanwhile, or each press would count twice. They stay aside
## through a silence, whose presses may yet arrive, and return when the connection is gone.

const Edge := preload("../edge.gd")
const Table := preload("table.gd")

const CHECK_POLLS := 15  # the game may add an action or an event at any time
const SIDES := {
	1: {"negative": Vector2.LEFT, "positive": Vector2.RIGHT},
	2: {"left": Vector2.LEFT, "right": Vector2.RIGHT, "up": Vector2.UP, "down": Vector2.DOWN},
}


## One action of the InputMap.
class Target:
	var name: StringName
	## For a side of an axis.
	var direction := Vector2.ZERO
	var strength := 0.0
	var own_events: Array[InputEvent] = []
	var own_deadzone: float
	var is_taken := false


var _prefix: String
var _names: Dictionary[String, String]
var _targets: Array[Target] = []
var _of_actions: Dictionary[String, Target] = {}
var _of_axes: Dictionary[String, Array] = {}
var _polls := 0
var _has_events := false
var _has_lost_focus := false


func _init(prefix: String, names: Dictionary[String, String]) -> void:
	_prefix = prefix
	_names = names


## A target that the table still has goes on as it is, so a reload lets go of nothing.
func take_over(table: Table) -> void:
	var old := {}
	for target in _targets:
		old[[target.name, target.direction]] = target
	_targets = []
	_of_actions = {}
	_of_axes = {}
	for action in table.actions:
		var target := _add(old, _names.get(action, action), Vector2.ZERO)
		if target:
			_of_actions[action] = target
	for axis in table.axes:
		if not table.is_motion(axis):
			_of_axes[axis] = _add_sides(old, axis, table.dimensions(axis))
	_restore(old.values())
	for target in _targets:
		_set_aside(target)


func give_back() -> void:
	var targets := _targets
	_targets = []
	_of_actions = {}
	_of_axes = {}
	_restore(targets)


func note_edge(edge: Dictionary) -> void:
	var target: Target = _of_actions.get(edge["action"])
	if not target:
		return
	match edge["kind"]:
		# Input cannot hold an action without calling it just pressed, which would double the press.
		"trigger" when not edge.get("synthetic", false):
			_feed(target, maxf(edge.get("strength", 1.0), 0.001))
		"end", "interrupt":
			_feed(target, 0)


func note_line(line: Dictionary, table: Table) -> void:
	match line["type"]:
		"axis":
			_lean(line["axis"], Edge._as_vector(line["value"]))
		"gap", "goodbye":
			for axis in _of_axes:
				_lean(axis, Vector2.ZERO)
		"table":
			take_over(table)


## Godot then releases every action, though a pad's stick is still where it was.
func note_focus_lost() -> void:
	_has_lost_focus = true


func end_poll(has_connection: bool) -> void:
	if _targets.is_empty():
		return
	if not has_connection:
		give_back()
		return
	_polls += 1
	if _polls % CHECK_POLLS == 0:
		for target in _targets:
			_set_aside(target)
	if _has_lost_focus:
		_has_lost_focus = false
		for target in _targets:
			if target.direction and target.strength:
				_send(target)
	_flush()


func _add_sides(old: Dictionary, axis: String, dimensions: int) -> Array:
	var targets := []
	var sides: Dictionary = SIDES[dimensions]
	for side: String in sides:
		targets.append(_add(old, _names.get(axis + "." + side, axis + "_" + side), sides[side]))
	if dimensions == 1:  # a trigger or a pedal
		targets.append(_add(old, _names.get(axis, axis), Vector2.RIGHT))
	return targets.filter(is_instance_valid)


## Null if that name is empty, or has been given to another.
func _add(old: Dictionary, unprefixed: String, direction: Vector2) -> Target:
	var name := StringName(_prefix + unprefixed)
	if unprefixed.is_empty() or _targets.any(func(each: Target) -> bool: return each.name == name):
		return null
	var target: Target = old.get([name, direction], Target.new())
	old.erase([name, direction])
	target.name = name
	target.direction = direction
	_targets.append(target)
	return target


func _set_aside(target: Target) -> void:
	if not InputMap.has_action(target.name):
		target.is_taken = false
		return
	var events := InputMap.action_get_events(target.name)
	if events:
		for event in events:
			if not target.own_events.any(event.is_match):
				target.own_events.append(event)
		InputMap.action_erase_events(target.name)
		if Input.get_action_raw_strength(target.name) > 0:  # a drifting stick's would stay for ever
			Input.action_release(target.name)
	var deadzone := InputMap.action_get_deadzone(target.name)
	if deadzone > 0 or not target.is_taken:
		target.own_deadzone = deadzone
		if target.direction:  # the daemon has applied one, and get_vector would apply this too
			InputMap.action_set_deadzone(target.name, 0)
	var is_new := not events.is_empty() or not target.is_taken
	target.is_taken = true
	if is_new and target.direction and target.strength:
		_send(target)


func _restore(targets: Array) -> void:
	for target: Target in targets:
		_feed(target, 0)
	_flush()  # before the events return, since Input keeps an action's state by their number
	for target: Target in targets:
		if target.is_taken and InputMap.has_action(target.name):
			InputMap.action_set_deadzone(target.name, target.own_deadzone)
			for event in target.own_events:
				InputMap.action_add_event(target.name, event)


func _lean(axis: String, value: Vector2) -> void:
	for target: Target in _of_axes.get(axis, []):
		_feed(target, maxf(value.dot(target.direction), 0))


func _feed(target: Target, strength: float) -> void:
	if strength != target.strength:
		target.strength = strength
		if target.is_taken:
			_send(target)


## As an event, so that `_input` and `_unhandled_input` get it too.
func _send(target: Target) -> void:
	var event := InputEventAction.new()
	event.action = target.name
	event.pressed = target.strength > 0
	event.strength = target.strength
	if InputMap.has_action(target.name):
		Input.parse_input_event(event)
		_has_events = true


func _flush() -> void:
	if _has_events:
		_has_events = false
		Input.flush_buffered_events()
