extends RefCounted
## When a poll asks for its tick, and how long it waits: the spec's "Frames". One a connection.

const SAME_FRAME_NS := 2_000_000
const MAX_WAIT_NS := 4_000_000
const MAX_VAIN_WAITS := 3
const REST_NS := 1_000_000_000

# The daemon's latest answer.
var answered := 0
var tick: int
var leads := false
var is_in_step := true

## The number of the last request.
var asked := 0
var is_resting := false

var _next_ns := 0  # no poll asks before this
var _vain_waits := 0
var _last_vain := 0  # the number of the last request that was waited for in vain


func _init(first_tick: int) -> void:
	tick = first_tick


## Whether this poll is to send a request, which then has the number [member asked].
func ask(began_ns: int) -> bool:
	if began_ns < _next_ns:
		return false
	asked += 1
	is_resting = false
	_next_ns = began_ns + SAME_FRAME_NS
	return true


func note_vain_wait(began_ns: int) -> void:
	_vain_waits = _vain_waits + 1 if _last_vain == asked - 1 else 1
	_last_vain = asked
	if _vain_waits == MAX_VAIN_WAITS:
		_vain_waits = 0
		is_resting = true
		_next_ns = began_ns + REST_NS
