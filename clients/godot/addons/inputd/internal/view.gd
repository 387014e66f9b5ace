extends RefCounted
## What the game is shown: the spec's "The view".

## The state already holds the line.
signal line_given(line: Dictionary)

const Latches := preload("latches.gd")
const PlayerView := preload("player_view.gd")
const Table := preload("table.gd")

var table := Table.new()
var tick := 0
## The number and state of the player that is owned or watched. For a watcher of all, 0 and neutral.
var player := 0
var own := PlayerView.new()
## Since the last poll; for this step of physics; and for the next, which may be frames away.
var frame_latches := Latches.new()
var physics_latches := Latches.new()
var _coming_latches := Latches.new()

var _players: Dictionary[int, PlayerView] = {}
var _epoch := -1
var _is_first_snapshot := true
var _newest_tick := 0  # of any line
var _closed_by_silence: Array[Dictionary] = []


func start_physics_step() -> void:
	var spent := physics_latches
	spent.clear()
	physics_latches = _coming_latches
	_coming_latches = spent


## Takes one item of a session's inbox.
func apply(item: Dictionary) -> void:
	match item["type"]:
		"edge":
			_apply_edge(item)
		"welcome":
			_apply_welcome(item)
		"ready":
			_is_first_snapshot = false
		"table":
			_apply_table(item)
		"silence":
			_closed_by_silence = _snapshot()
			_close(item["tick"], "gap")
			line_given.emit({"type": "gap", "reason": "silence"})
		"resumed":
			for line in _closed_by_silence:
				apply(line)
		"goodbye":
			_close(item["tick"], "shutdown")
			_forget_totals({}, true)
			line_given.emit({"type": "goodbye"})
		"legend", "refused":
			pass
		_:
			_apply_other(item)


func _apply_edge(edge: Dictionary) -> void:
	var state := _state_of(edge)
	if edge["kind"] == "begin" and state.open.has(edge["action"]):
		_close_action(edge["player"], edge["action"], "gap")
	if state.apply_edge(edge):
		if state == own:
			frame_latches.note_edge(edge)
			_coming_latches.note_edge(edge)
		line_given.emit(edge)


func _apply_other(line: Dictionary) -> void:
	var state := _state_of(line)
	if line["type"] == "motion" and state == own and not _is_first_snapshot:
		# A Vector2 has 32 bits, which is enough for a difference but not for a total.
		var last: Array = own.motions.get(line["axis"], {}).get("total", [0.0, 0.0])
		var amount := Vector2(line["total"][0] - last[0], line["total"][1] - last[1])
		frame_latches.note_motion(line["axis"], amount)
		_coming_latches.note_motion(line["axis"], amount)
	state.apply_other(line, table)
	line_given.emit(line)


func _apply_table(line: Dictionary) -> void:
	var new := Table.new(line["table"])
	for number in _players:
		_players[number].change_table(table, new)
	table = new
	_note_tick(line["tick"])
	line_given.emit(line)


func _apply_welcome(welcome: Dictionary) -> void:
	var is_first := _epoch < 0
	var is_restart: bool = welcome["epoch"] != _epoch
	var new := Table.new(welcome["table"])
	_epoch = welcome["epoch"]
	tick = maxi(welcome["tick"], 0)
	_newest_tick = tick
	if is_first:
		table = new
		player = welcome.get("player", 0)
		_players[player] = own
		return
	_forget_totals(welcome.get("totals_since", {}), is_restart)
	line_given.emit({"type": "gap", "reason": "restart" if is_restart else "reconnect"})
	if new.fields != table.fields:
		var time_ns := new.time_of(tick)
		_apply_table({"type": "table", "tick": tick, "time_ns": time_ns, "table": new.fields})


func _state_of(line: Dictionary) -> PlayerView:
	_note_tick(line["tick"])
	var number: int = line["player"]
	if not _players.has(number):
		_players[number] = PlayerView.new()
	return _players[number]


func _note_tick(of_line: int) -> void:
	_newest_tick = maxi(_newest_tick, of_line)
	tick = maxi(tick, of_line)


func _numbers() -> Array[int]:
	var numbers: Array[int] = _players.keys()
	numbers.sort()
	return numbers


func _start_of_line(number: int, at_tick: int) -> Dictionary:
	return {"tick": at_tick, "time_ns": table.time_of(at_tick), "player": number}


func _snapshot() -> Array[Dictionary]:
	var lines: Array[Dictionary] = []
	for number in _numbers():
		for line in _players[number].snapshot(_newest_tick, table):
			lines.append(line.merged(_start_of_line(number, _newest_tick), true))
	return lines


func _close(at_tick: int, reason: String) -> void:
	tick = maxi(tick, at_tick)
	for number in _numbers():
		for action: String in _players[number].open.keys():
			_close_action(number, action, reason)
		_players[number].forget()


func _close_action(number: int, action: String, reason: String) -> void:
	var activation := _players[number].open[action]
	var edge := _start_of_line(number, tick).merged({"type": "edge", "action": action})
	edge["kind"] = "interrupt" if activation.trigger else "cancel"
	edge.merge({"id": activation.begin.get("id", 0), "reason": reason, "synthetic": true})
	var newest_tick := _newest_tick  # which only the daemon's lines move
	_apply_edge(edge)
	_newest_tick = newest_tick


func _forget_totals(since_ticks: Dictionary, forgets_all: bool) -> void:
	for number in _players:
		var motions := _players[number].motions
		for axis: String in motions.keys():
			if forgets_all or motions[axis]["tick"] < since_ticks.get(axis, 0):
				motions.erase(axis)
