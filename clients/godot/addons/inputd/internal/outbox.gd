extends RefCounted
## The game's requests on their way out: which are sent, kept for later, summed or dropped.

signal warned(text: String)

const Connection := preload("connection.gd")
const Lasting := preload("lasting.gd")
const Table := preload("table.gd")

const MOTION_PERIOD_NS := 4_000_000
const MAX_MOTION := 1_000_000.0
const OF_THE_WINDOW: Array[String] = ["input", "focus_lost"]
const LASTING: Array[String] = [
	"flag", "capture", "context", "time_scale", "key_labels", "rebind", "tune", "load_bindings"
]
const OF_GAME: Array[String] = [
	"tune", "load_bindings", "time_scale", "rumble", "input", "focus_lost", "key_labels", "seat"
]
const FIELDS_OF_GAME: Array[String] = ["axis", "keep", "swap", "cancel"]

var lasting := Lasting.new()
## Null until the connection has had its welcome.
var connection: Connection
var table: Table
var has_game := false
## Until the game has been given the gap of a new connection, its ids and ticks are the old one's.
var is_game_behind := false
var is_new_epoch := false

var _sums: Dictionary[String, PackedFloat64Array] = {}
var _motion_ns := 0  # when motion may next be sent for its own sake


static func needs_game(request: Dictionary) -> bool:
	if request["type"] in ["rebind", "listen"]:
		return FIELDS_OF_GAME.any(func(field: String) -> bool: return request.get(field) != null)
	return request["type"] in OF_GAME


## Sends all that lasts, and gives the types of what this daemon cannot take.
func start(welcomed: Connection) -> Array[String]:
	var left_out: Array[String] = []
	connection = welcomed
	_sums.clear()
	lasting.start_anew(is_new_epoch)
	for entry in lasting.entries:
		_settle_axis(entry.request)
		if has_game or not needs_game(entry.request):
			entry.note_sent(connection.request(entry.request))
		else:
			left_out.append(entry.request["type"])
	return left_out


## Whether the request was put in the stream.
func give(request: Dictionary) -> bool:
	var type: String = request["type"]
	if is_game_behind and is_new_epoch:
		request.erase("at_tick")
	if not connection:
		lasting.add(request)
		return false
	if is_game_behind and type not in LASTING and type not in OF_THE_WINDOW:
		return false
	_settle_axis(request)
	if not has_game and needs_game(request):
		warned.emit("`%s` needs the feature `game`, which this daemon lacks. Update it" % type)
		return false
	put_motion()
	var end := connection.request(request)
	if type == "listen" and request.get("action") != null and not has_game:
		lasting.add_listen(request, end)
	lasting.add(request, end)
	return true


func add_motion(control: String, dx: float, dy: float) -> void:
	if not connection:
		return
	var sum: PackedFloat64Array = _sums.get(control, PackedFloat64Array([0, 0]))
	if maxf(absf(sum[0] + dx), absf(sum[1] + dy)) > MAX_MOTION:
		put_motion()
		sum = [0, 0]
	_sums[control] = PackedFloat64Array([sum[0] + dx, sum[1] + dy])


func has_motion() -> bool:
	return not _sums.is_empty()


func put_motion_if_due(now_ns: int) -> void:
	if _sums and connection and now_ns >= _motion_ns:
		if connection.unacked.size() < Connection.MAX_IN_FLIGHT_BYTES:
			_motion_ns = now_ns + MOTION_PERIOD_NS
			put_motion()


func put_motion() -> void:
	if connection:
		for control in _sums:
			var sum := _sums[control]
			connection.request({"type": "move", "control": control, "dx": sum[0], "dy": sum[1]})
	_sums.clear()


## An `axis` of null is left to the table, which a game that has only just started has not seen.
func _settle_axis(request: Dictionary) -> void:
	if request.has("axis") and request["axis"] == null:
		var target: String = request["action"]
		var is_axis := table.axes.has(target) or target in table.names("side")
		if is_axis and not table.actions.has(target):
			request["axis"] = true
		else:
			request.erase("axis")
