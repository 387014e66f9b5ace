extends RefCounted
## When a poll asks for its tick, and how long it waits: the spec's "Frames". One a connection.

const SAME_FRAME_NS := 2_000_000
const MAX_WAIT_NS := 4_000_000
const MAX_VAIN_WAITS := 3
const REST_NS := 1_000_000_000

var tick: int

var _answered := 0
var _leads := false
var _is_in_step := true
var _asked := 0
var _asked_ns := -SAME_FRAME_NS
var _vain_waits := 0


func _init(first_tick: int) -> void:
	tick = first_tick


## Whether the game's tick is the daemon's answer, and not the clock's.
func sets_tick() -> bool:
	return _is_in_step and _vain_waits < MAX_VAIN_WAITS


func is_synced() -> bool:
	return _leads and sets_tick()


func should_ask(began_ns: int) -> bool:
	var is_resting := _vain_waits >= MAX_VAIN_WAITS
	return began_ns - _asked_ns >= (REST_NS if is_resting else SAME_FRAME_NS)


## The number of its request.
func ask(began_ns: int) -> int:
	_vain_waits %= MAX_VAIN_WAITS
	_asked += 1
	_asked_ns = began_ns
	return _asked


func note_answer(number: int, last_tick: int, leads: bool, is_in_step: bool) -> void:
	_answered = number
	tick = last_tick
	_leads = leads
	_is_in_step = is_in_step


func is_waiting() -> bool:
	return _is_in_step and _answered < _asked


func end_wait() -> void:
	_vain_waits = _vain_waits + 1 if is_waiting() else 0
