extends RefCounted
## The client's end of the protocol, across connections. It has no thread, and runs when polled.

const Forms := preload("forms.gd")
const FrameSync := preload("frame_sync.gd")
const Link := preload("link.gd")
const Outbox := preload("outbox.gd")
const Table := preload("table.gd")
const Transport := preload("transport.gd")

const MAX_PLAYERS := 64
const NEVER := 0x7FFFFFFFFFFFFFFF
const FROZEN_NS := 3_000_000_000
const STEPPED_FROZEN_NS := 5_000_000_000
const OWNER_DYING_NS := 1_500_000_000
const AFTER_GOODBYE_NS := 500_000_000
const AFTER_REJECTION_NS := 1_000_000_000
const MAX_CLOSING_NS := 1_000_000_000
const MAX_COASTING_NS := 500_000_000
const REFUSALS := {
	"key": "the daemon has a key, and this game another or none. Set INPUTD_KEY to the daemon's",
	"keyless": "a key was given, but the daemon has none. Give it the same, or unset INPUTD_KEY",
	"version": "the daemon speaks another version of the protocol. Update the older of the two",
	"full": "the daemon has no room for another client, or no player left to own",
	"owned": "another game owns the player. Choose another, or only watch",
	"player": "there is no such player. They count from 1 to 64",
	"config": "only a game that owns a player may bring a config. To watch, give none",
}

static var _with_motion: Dictionary[int, bool] = {}  # ids of the sessions that hold some back

var link: Link
var outbox := Outbox.new()
## The latest welcome, or empty.
var welcome := {}
## Whether a first `ready` has come.
var has_connected := false
## Why the first connect has failed for good: `reason` and `message`.
var failure := {}
## What the game has yet to be given: lines, and marks of what happened to the connection.
var inbox: Array[Dictionary] = []
var legends: Dictionary[int, Dictionary] = {}
## The last tick that `stepped` told of, and the last that was allowed.
var stepped_tick := 0
var allowed_tick := 0

var _transport: Transport
var _config: Dictionary
var _wants_sync: bool
var _sync: FrameSync
var _table_tick := -1
var _has_gap := true  # the game has been told that lines have stopped
var _now_ns: int
var _frozen_ns := FROZEN_NS
var _taken_since_ns := -1


## [param config] is the request that brings the game's own, or empty.
func _init(
	transport: Transport, key: PackedByteArray, join: Dictionary, config: Dictionary, sync: bool
) -> void:
	_transport = transport
	_config = config
	_wants_sync = sync
	_now_ns = transport.now_ns()
	link = Link.new(transport, key, join, outbox.lasting)
	link.opened.connect(_on_opened)
	link.down_accepted.connect(_on_down)
	link.fell_silent.connect(_on_silence)
	link.resumed.connect(_on_resumed)
	link.refused.connect(_on_refused)
	link.send(_now_ns)


## Whether there is a connection with a welcome, though it may be silent.
func is_welcomed() -> bool:
	return outbox.connection != null


func is_live() -> bool:
	return outbox.connection != null and not link.is_silent


func is_synced() -> bool:
	return _sync and is_live() and _sync.leads and _sync.is_in_step and not _sync.is_resting


## The daemon's game time, as of the last datagram and the time since.
func time_ns(now_ns: int) -> int:
	if not is_welcomed():
		return 0
	var connection := outbox.connection
	var coasted_ns := mini(now_ns - connection.heard_ns, MAX_COASTING_NS)
	return connection.time_ns + (coasted_ns if connection.is_running else 0)


## The tick for the game, or -1 if the daemon does not say.
func tick() -> int:
	if not outbox.connection or link.is_silent:
		return -1
	return _sync.tick if _sync and _sync.is_in_step and not _sync.is_resting else _clock_tick()


## One frame's work. With sync, that includes waiting for the frame's tick.
func poll() -> void:
	_receive()
	var began_ns := _now_ns
	if _with_motion:
		_send_everyones_motion()
	var sync := _sync
	if not (sync and outbox.connection and not link.is_silent and sync.ask(began_ns)):
		link.send(began_ns)
		return
	outbox.connection.request_poll(sync.asked, began_ns)
	link.send(began_ns)
	var until_ns := began_ns + FrameSync.MAX_WAIT_NS
	while sync.is_in_step and sync.answered < sync.asked:
		if _now_ns >= until_ns or sync != _sync or not is_live():
			sync.note_vain_wait(began_ns)
			break
		keep(until_ns)


## One turn of a wait that must end at [param until_ns].
func keep(until_ns := NEVER) -> void:
	_transport.doze(until_ns - _now_ns)
	_receive()
	link.send(_now_ns)


## Whether the request was sent.
func give(request: Dictionary) -> bool:
	var is_sent := outbox.give(request)
	if is_sent:
		link.send(_transport.now_ns())
	return is_sent


func move(control: String, dx: float, dy: float) -> void:
	var now_ns := _transport.now_ns()
	outbox.add_motion(control, dx, dy)
	outbox.put_motion_if_due(now_ns)
	link.send(now_ns)
	if outbox.has_motion():
		_with_motion[get_instance_id()] = true


func close() -> void:
	outbox.put_motion()
	var until_ns := _transport.now_ns() + MAX_CLOSING_NS
	while is_live() and outbox.connection.unacked and _now_ns < until_ns:
		keep()
	_leave(0)
	_transport.close()


## So that a second player's motion is in the tick that the first one's poll runs.
func _send_everyones_motion() -> void:
	for id in _with_motion:
		var session := instance_from_id(id)
		if session:
			session.outbox.put_motion()
			if session != self:
				session.link.send(_now_ns)
	_with_motion.clear()


func _receive() -> void:
	var now_ns := _transport.now_ns()
	if now_ns - _now_ns >= _frozen_ns:  # the socket holds old presses
		_on_silence()
		_leave(0)
	_now_ns = now_ns
	link.receive(now_ns)
	if not link.connection:
		outbox.connection = null


func _leave(pause_ns: int) -> void:
	link.leave(_now_ns + pause_ns)
	outbox.connection = null


func _clock_tick() -> int:
	return outbox.table.tick_at(time_ns(_now_ns))


func _on_opened() -> void:
	outbox.connection = null
	if not has_connected:
		inbox.clear()
		welcome = {}
	if _config:
		link.connection.request(_config)


func _on_silence() -> void:
	if not _has_gap:
		_has_gap = true
		inbox.append({"type": "silence", "tick": _clock_tick()})


func _on_resumed() -> void:
	if is_welcomed():
		_has_gap = false
		inbox.append({"type": "resumed"})


func _on_refused(reason: String) -> void:
	if reason == "cookie":
		return
	if reason in ["owned", "full"]:  # that game may just have died
		if _taken_since_ns < 0:
			_taken_since_ns = _now_ns
		if _now_ns - _taken_since_ns < OWNER_DYING_NS:
			return
	_fail("key" if reason == "keyless" else reason, REFUSALS.get(reason, "refused: " + reason))


func _fail(reason: String, message: String) -> void:
	if has_connected:
		_warn("cannot reconnect yet: " + message)
	else:
		failure = {"reason": reason, "message": message}


func _warn(text: String) -> void:
	inbox.append({"type": "refused", "text": text})


func _on_down() -> void:
	var connection := link.connection
	var messages := connection.messages
	connection.messages = []
	if is_welcomed() and not outbox.lasting.is_at_rest:
		outbox.lasting.acknowledge(connection.acked, _clock_tick())
	for message in messages:
		if is_welcomed():
			_on_message(message)
		elif connection == link.connection:
			_on_first_message(message)


func _on_first_message(message: Dictionary) -> void:
	if message["type"] == "rejected":
		_reject(message["text"])
	elif message["type"] == "welcome":
		if _config and "game" not in message.get("features", []):
			_reject("the daemon lacks the feature `game`, so it takes no config. Update it")
		else:
			_on_welcome(message)


func _reject(text: String) -> void:
	_leave(AFTER_REJECTION_NS)
	_fail("config", text)


func _on_welcome(message: Dictionary) -> void:
	var features: Array = message.get("features", [])
	outbox.is_game_behind = not welcome.is_empty()
	outbox.is_new_epoch = outbox.is_game_behind and message["epoch"] != welcome["epoch"]
	outbox.has_game = "game" in features
	outbox.table = Table.new(message["table"])
	for type in outbox.start(link.connection):
		_warn("the daemon lacks the feature `game`, so `%s` is left out" % type)
	welcome = message
	stepped_tick = message["tick"]
	allowed_tick = stepped_tick
	var syncs: bool = _wants_sync and "sync" in features and not message["stepped"]
	_sync = FrameSync.new(maxi(stepped_tick, 0)) if syncs else null
	link.connection.sync = _sync
	_frozen_ns = STEPPED_FROZEN_NS if message["stepped"] else FROZEN_NS
	_table_tick = -1
	_taken_since_ns = -1
	_has_gap = false
	if message.has("player"):
		link.join["player"] = message["player"]
	inbox.append(message)


func _on_message(message: Dictionary) -> void:
	var type: String = message["type"]
	if Forms.LINES.has(type):
		if message["player"] >= 1 and message["player"] <= MAX_PLAYERS:
			inbox.append(message)
			if type == "rebound" and not outbox.has_game:
				outbox.lasting.note_rebound(message, _table_tick)
		return
	match type:
		"polled" when _sync != null:
			_sync.answered = message["number"]
			_sync.tick = message["tick"]
			_sync.leads = message.get("leads", false)
			_sync.is_in_step = message.get("in_step", false)
		"stepped":
			stepped_tick = message["tick"]
		"ready":
			has_connected = true
			inbox.append(message)
		"table":
			outbox.table = Table.new(message["table"])
			_table_tick = message["tick"]
			inbox.append(message)
		"legend":
			for player: int in message["players"]:
				if player >= 1 and player <= MAX_PLAYERS:
					legends.get_or_add(player, {}).merge(message, true)
			inbox.append(message)
		"settled":
			outbox.lasting.settle(message)
		"refused":
			_warn(message["text"])
		"goodbye":
			inbox.append({"type": "goodbye", "tick": tick()})
			_has_gap = true
			_leave(AFTER_GOODBYE_NS)
