@icon("icon.svg")
class_name InputdClient
extends Node
## One player's input, from an inputd daemon.
##
## The autoload [code]Inputd[/code] is one of these. Add another to a scene for each further
## player. In the tree it connects, polls at the start of every frame, even while the tree is
## paused, and reconnects by itself. Without a daemon everything reads neutral.
## [codeblock]
## func _physics_process(_delta):
##     velocity.x = 200 * Inputd.get_vector("move").x
##     if Inputd.just_triggered("jump"):
##         velocity.y = -400
##     move_and_slide()
##     Inputd.set_flag("grounded", is_on_floor())
## [/codeblock]
## A command takes effect on the daemon's next tick, or on its [code]at_tick[/code].
## Use a client from the main thread only.

## The daemon's input has begun to come: at first, and again after each gap or stop.
signal connected
## The first connect has failed. After [code]unreachable[/code] the client keeps trying. After
## [code]setting[/code], [code]key[/code], [code]version[/code], [code]owned[/code],
## [code]full[/code], [code]player[/code] or [code]config[/code] it is closed.
signal connection_failed(reason: StringName, message: String)
## Edges may be missing, and all reads as if the player had let go. The reason is
## [code]silence[/code], [code]reconnect[/code] or [code]restart[/code].
signal gap_occurred(reason: StringName)
## The daemon has said goodbye. The client waits for the next one.
signal daemon_stopped

## An action has begun to charge, or is about to trigger.
signal action_began(edge: Edge)
## An action has fired.
signal action_triggered(edge: Edge)
## An active action has run its course.
signal action_ended(edge: Edge)
## An active action was cut short.
signal action_interrupted(edge: Edge)
## A charging action will not fire.
signal action_cancelled(edge: Edge)
## A press did nothing, for [member InputdEdge.reason].
signal action_missed(edge: Edge)

## An axis has moved. A 1-D one is in [code]x[/code]. A gap zeroes axes without this signal.
signal axis_changed(axis: StringName, value: Vector2)
## A pad has come to the player's seat, or left it.
signal pad_changed(pad_name: String, plugged: bool)
## [method get_prompt], [method get_family], [method get_bindings] or [method get_tuning] may
## answer differently.
signal prompts_changed
## The bindings of an action or axis have changed. [param conflicts] are the others that now share
## one. [param heard] is true if this ends a [method listen].
signal rebound(target: StringName, conflicts: PackedStringArray, heard: bool)
## A [method listen] was ended by one of its [code]cancel[/code] controls.
signal listen_cancelled(target: StringName)
## The config was reloaded, and [method get_table] has its names.
signal table_changed
## A call or command had no effect. The text is also logged, once.
signal warned(text: String)
## Every line of every player that is followed, as the protocol has it, before its own signal.
## There are also the types [code]gap[/code] and [code]goodbye[/code]. Do not change it.
signal line_received(line: Dictionary)

const Edge := preload("edge.gd")
const _Commands := preload("internal/commands.gd")
const _FrameHook := preload("internal/frame_hook.gd")
const _InputFeed := preload("internal/input_feed.gd")
const _Latches := preload("internal/latches.gd")
const _Launcher := preload("internal/launcher.gd")
const _Log := preload("internal/log.gd")
const _Session := preload("internal/session.gd")
const _Settings := preload("internal/settings.gd")
const _Transport := preload("internal/transport.gd")
const _View := preload("internal/view.gd")
const _WindowInput := preload("internal/window_input.gd")

## As [member player]: the lowest that nobody owns, or to a watcher every player.
const ANY_PLAYER := 0
## As [code]at_tick[/code]: the next tick.
const NOW := -1

## The player to own, from 1 to 64, or [constant ANY_PLAYER].
@export_range(0, 64) var player := 1
## Only watch, and give no commands. A watcher of every player has no state: it gets the
## [code]action_*[/code] signals and [signal line_received].
@export var watch := false
## Call [method open] on entering the tree.
@export var auto_open := true
## Call [method poll] at the start of each frame.
@export var auto_poll := true

@export_group("Connection")
## [code]HOST:PORT[/code]. If empty: the project's setting, [code]INPUTD_ADDRESS[/code], or
## [code]127.0.0.1:7477[/code].
@export var address := ""
## Make the game's frame the tick, which halves the lag. A poll may then wait for up to 4 ms.
@export var sync := true
## Seconds until [signal connection_failed] says that nobody answers.
@export_range(0, 60, 0.1, "or_greater", "suffix:s") var timeout := 5.0

@export_group("Godot's input")
## Pass on the window's keys and mouse. Keys that the config does not bind stay in the game.
@export var pass_window := true
## Drive the [InputMap]'s actions that the config names, in place of their own events.
@export var feed_input := false
## Goes before each name in the [InputMap], as [code]p2_[/code] for [code]p2_jump[/code].
@export var input_prefix := ""
## Names in the [InputMap] that differ: [code]{"move.up": "forward", "jump": "ui_accept"}[/code].
@export var input_names: Dictionary[String, String] = {}

## The daemon's key. If empty: [code]INPUTD_KEY[/code], or the file [code]INPUTD_KEY_FILE[/code].
var key := ""
## The config that the game brings, or empty for the daemon's. Unless set, an owner brings the
## project's.
var config_path: String = _Settings.project_config_path()
## A daemon to start if none answers on this machine. It ends with the game. A relative path
## starts at the exported game's folder, or in the editor at the project's.
var daemon_program := ""
## More arguments for its [code]serve[/code].
var daemon_arguments := PackedStringArray()

var _log := _Log.new()
var _view := _View.new()
var _commands := _Commands.new(null, _view, _log)
var _hook := _FrameHook.new()
var _window := _WindowInput.new(self)
var _settings: _Settings
var _transport: _Transport
var _session: _Session
var _feed: _InputFeed
var _launcher: _Launcher
var _waited_ns := 0  # for a first answer, or -1 once that has been reported
var _polled_ns := 0
var _is_polling := false


func _init() -> void:
	_log.warned.connect(warned.emit)
	_hook.frame_started.connect(_on_frame_started)
	_hook.physics_step_started.connect(_on_physics_step_started)


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			_hook.attach(get_tree())
			get_window().window_input.connect(_window.pass_event)
			if auto_open and not _settings:
				open()
		NOTIFICATION_EXIT_TREE:
			_hook.detach(get_tree())
			get_window().window_input.disconnect(_window.pass_event)
			close()
		NOTIFICATION_WM_WINDOW_FOCUS_OUT, NOTIFICATION_APPLICATION_FOCUS_OUT:
			_window.pass_focus_lost()
			if _feed:
				_feed.note_focus_lost()
		NOTIFICATION_WM_WINDOW_FOCUS_IN:
			_window.pass_labels()
		NOTIFICATION_PREDELETE:
			close()


#region Connecting


## Starts to connect with the properties as they are now, and returns at once.
## [signal connected] or [signal connection_failed] follows in a later poll.
func open() -> void:
	close()
	var is_default := config_path == _Settings.project_config_path()
	var path := "" if watch and is_default else config_path
	var given: String = address if address else _Settings.of_project("connection/address")
	_settings = _Settings.new(given, key, path)
	if OS.has_feature("web"):
		_settings.failure = {"reason": "setting", "message": "a web export has no UDP"}
	if _settings.failure:
		return
	var join := {"role": "watch" if watch else "own", "player": null, "features": ["game"]}
	if player != ANY_PLAYER:
		join["player"] = player
	var config := {}
	if path:
		join["config"] = true
		config = {"type": "config", "name": path, "data": _settings.config}
	_transport = _new_transport()
	_session = _Session.new(_transport, _settings.key, join, config, sync and not watch)
	_session.outbox.warned.connect(_log.warn)
	_view.line_given.connect(_on_line)
	_commands = _Commands.new(_session, _view, _log)
	_feed = _InputFeed.new(input_prefix, input_names) if feed_input else null
	_launcher = _Launcher.new(daemon_program, daemon_arguments, _settings, _log)
	_waited_ns = 0
	_polled_ns = _transport.now_ns()


## Frees the player, after waiting briefly for the last commands to arrive.
func close() -> void:
	var session := _session
	var feed := _feed
	_settings = null
	_session = null
	_feed = null
	if session:
		_view.line_given.disconnect(_on_line)
		_view = _View.new()
		_commands = _Commands.new(null, _view, _log)
		_window.forget_labels()
		session.close()
	if feed:
		feed.give_back()


## Reads the daemon's input, updates the state and emits the signals. With [member auto_poll]
## off, or outside the tree, call it once a frame.
func poll() -> void:
	if _is_polling:
		_log.warn("poll() may not be called from one of the client's own signals")
	elif _session:
		if _view.frame_latches.has_any:
			_view.frame_latches.clear()
		_session.poll()
		_deliver()
		if _session and not _session.outbox.connection:
			_launcher.start_if_needed(_session.link.unanswered)
		if _session and not _session.has_connected:
			_watch_first_connect()
	elif _settings:
		_give_up(_settings.failure)


## For tests: lets a daemon with a stepped clock run so many ticks, and blocks until they have.
## What they bring counts as one poll.
func step(ticks := 1) -> Error:
	if _is_polling or not (_session and _session.welcome.get("stepped", false)) or ticks < 0:
		_log.warn("step() needs a daemon with `--clock stepped`, and is not for a signal's handler")
		return ERR_UNAVAILABLE
	var session := _session
	var connection := session.outbox.connection
	session.allowed_tick = maxi(session.allowed_tick, session.stepped_tick) + ticks
	session.give({"type": "step", "tick": session.allowed_tick})
	_view.frame_latches.clear()
	while connection and session.outbox.connection == connection:
		session.keep()
		_deliver()
		var is_replaced := session.outbox.connection not in [connection, null]
		if session.stepped_tick >= session.allowed_tick and not is_replaced:
			return OK
	return ERR_CONNECTION_ERROR


## False before [signal connected], and while the client is reconnecting.
func has_daemon() -> bool:
	return _session != null and _session.has_connected and _session.is_live()


## Whether this client's frames lead the daemon's ticks.
func is_synced() -> bool:
	return _session != null and _session.is_synced()


## The player that it has got, or 0.
func get_player() -> int:
	return _view.player


## The daemon's tick, as of the last poll.
func get_tick() -> int:
	return _view.tick


## An estimate of the daemon's game time now. Less an edge's time, it is that edge's age.
func get_time_ns() -> int:
	if not has_daemon():
		return _view.table.time_of(_view.tick)
	return _session.time_ns(_transport.now_ns()) + (get_round_trip_ns() >> 1)


## The smoothed round trip, which includes the wait for the game's next poll.
func get_round_trip_ns() -> int:
	return _session.link.connection.round_trip_ns if has_daemon() else 0


## The config's [code]tick_hz[/code], [code]actions[/code], [code]axes[/code], [code]flags[/code]
## and [code]contexts[/code]. Each action and axis is a Dictionary with a [code]name[/code].
func get_table() -> Dictionary:
	return _view.table.fields.duplicate(true)


#endregion
#region State


## Whether the action has just fired, even if it has already ended. Like
## [method Input.is_action_just_pressed], it is true in one frame and in one step of physics.
func just_triggered(action: StringName) -> bool:
	return _commands.knows("action", action) and _latches().triggers.has(action)


## Whether it has just ended or been interrupted.
func just_ended(action: StringName) -> bool:
	return _commands.knows("action", action) and _latches().ends.has(action)


## Whether it has fired and not yet stopped.
func is_active(action: StringName) -> bool:
	return _is_open(action) and not _view.own.open[action].trigger.is_empty()


## Whether it has begun and not yet fired.
func is_charging(action: StringName) -> bool:
	return _is_open(action) and _view.own.open[action].trigger.is_empty()


## The ticks charged so far, or once it has fired, by then.
func get_charge(action: StringName) -> int:
	if is_charging(action) and not just_triggered(action):
		return _view.own.charge(action, _view.tick, _view.table)
	return _trigger_of(action).get("charge", 0)


## How hard it was pressed when it fired, from 0 to 1.
func get_strength(action: StringName) -> float:
	return _trigger_of(action).get("strength", 0.0)


## A 2-D axis. Right and down are positive.
func get_vector(axis: StringName) -> Vector2:
	if not (_commands.knows("axis", axis) and _view.own.axes.has(axis)):
		return Vector2.ZERO
	return Edge._as_vector(_view.own.axes[axis]["value"])


## A 1-D axis.
func get_axis(axis: StringName) -> float:
	return get_vector(axis).x


## How far a motion axis has moved since the last frame, or in physics since the last step.
func get_delta(axis: StringName) -> Vector2:
	if not _commands.knows("axis", axis):
		return Vector2.ZERO
	return _latches().deltas.get(axis, Vector2.ZERO)


#endregion
#region Prompts and the controls menu


## The device that the player used last: [code]xbox[/code], [code]playstation[/code],
## [code]nintendo[/code], [code]generic[/code] or [code]keyboard[/code].
func get_family() -> StringName:
	return _commands.of_legend("family", "generic")


## What is printed on that device for an action, an axis, or a side such as
## [code]move.left[/code]. An action wins over an axis of its name, unless [param is_axis].
func get_prompt(target: StringName, is_axis := false) -> String:
	return _commands.caption(target, is_axis).get("prompt", "")


## The bindings in force, as a config writes them.
func get_bindings(target: StringName, is_axis := false) -> PackedStringArray:
	return PackedStringArray(_commands.caption(target, is_axis).get("bindings", []))


## An axis's [code]scale[/code], [code]invert_x[/code], [code]invert_y[/code] and
## [code]deadzone[/code].
func get_tuning(axis: StringName) -> Dictionary:
	var tunings: Dictionary = _commands.of_legend("tunings", {})
	var tuning := {"scale": 1.0, "invert_x": false, "invert_y": false, "deadzone": 0.0}
	return tuning.merged(tunings.get(axis, {}), true) if _commands.knows("axis", axis) else tuning


## What [method listen] is waiting to bind, or empty.
func get_listening() -> StringName:
	return _commands.listening


## The player's rebinds and tuning, for [method load_bindings]. Empty before [signal connected].
func save_bindings() -> String:
	return _commands.of_legend("saved", "")


## Replaces all rebinds and tuning. Empty text restores the config's.
func load_bindings(text: String, at_tick := NOW) -> void:
	_commands.load_bindings(text, at_tick)


## Replaces the bindings with an array of them, as a config writes them, or with null restores the
## config's. Four keys for an axis are [code]{"left": "key_a", "right": "key_d", ...}[/code].
func rebind(target: StringName, bindings: Variant = null, is_axis := false, at_tick := NOW) -> void:
	_commands.rebind(target, bindings, is_axis, at_tick)


## Binds the next control that the player presses. [param keep] leaves the bindings on other kinds
## of device, [param swap] gives the old control to whatever had the new one, and a control in
## [param cancel] ends it with no change. An empty [param target] stops listening.
func listen(
	target := &"",
	keep := false,
	swap := false,
	cancel := PackedStringArray(),
	is_axis := false,
	at_tick := NOW
) -> void:
	_commands.listen(target, {"keep": keep, "swap": swap, "cancel": cancel}, is_axis, at_tick)


## Sets any of the fields of [method get_tuning], or with none restores the config's.
func tune(axis: StringName, tuning := {}, at_tick := NOW) -> void:
	_commands.tune(axis, tuning, at_tick)


#endregion
#region Commands


## Sets a flag, such as [code]grounded[/code]. It may be called in every frame.
func set_flag(flag: StringName, on := true, at_tick := NOW) -> void:
	if _commands.knows("flag", flag):
		_commands.give({"type": "flag", "name": flag, "on": on}, at_tick)


## Switches the context, as from [code]play[/code] to [code]menu[/code].
func set_context(context: StringName, at_tick := NOW) -> void:
	if _commands.knows("context", context):
		_commands.give({"type": "context", "name": context}, at_tick)


## Scales the player's durations, cooldowns and charges, from 0, a pause, to 4.
func set_time_scale(scale: float, at_tick := NOW) -> void:
	if _commands.is_within("a time scale", scale, 0, 4):
		_commands.give({"type": "time_scale", "scale": scale}, at_tick)


## Fires a charging action, ready or not.
func trigger(action: StringName, at_tick := NOW) -> void:
	_commands.steer("trigger", action, at_tick)


## Ends an active action, as when its animation is over.
func finish(action: StringName, at_tick := NOW) -> void:
	_commands.steer("finish", action, at_tick)


## Interrupts an active action or cancels a charging one, as when the player is hit.
func interrupt(action: StringName, at_tick := NOW) -> void:
	_commands.steer("interrupt", action, at_tick)


## Drops every buffered press.
func clear(at_tick := NOW) -> void:
	_commands.give({"type": "clear"}, at_tick)


## Takes the input for the game's own UI, or gives it back.
func capture(on := true, at_tick := NOW) -> void:
	_commands.give({"type": "capture", "on": on}, at_tick)


## Hit-stop: the player's timers stand still for so many ticks. 0 ends it.
func pause(ticks: int, at_tick := NOW) -> void:
	if _commands.is_within("a pause", ticks, 0, INF):
		_commands.give({"type": "pause", "ticks": ticks}, at_tick)


## Runs the heavy and the light motor, each from 0 to 1, for up to 30 seconds.
func rumble(low: float, high: float, seconds: float, at_tick := NOW) -> void:
	_commands.rumble(low, high, seconds, at_tick)


## Exchanges the pads of two seats.
func seat(from_seat: int, to_seat: int) -> void:
	_commands.seat(from_seat, to_seat)


#endregion
#region What pass_window does by itself


## Passes on keys and mouse buttons that have changed: [code]{"key_space": 1.0}[/code].
## This also serves for buttons on a touch screen.
func pass_keys(values: Dictionary) -> void:
	_commands.pass_keys(values)


## Passes on motion of the [code]mouse[/code] or the [code]gyro[/code].
func pass_motion(control: StringName, amount: Vector2) -> void:
	_commands.pass_motion(control, amount)


## Voids what keys and mouse buttons hold, so that no charge fires.
func pass_focus_lost() -> void:
	_commands.pass_focus_lost()


## Says what is printed on keys: [code]{"key_w": "Z"}[/code].
func set_key_labels(labels: Dictionary) -> void:
	_commands.set_key_labels(labels)


#endregion


func _new_transport() -> _Transport:
	return _Transport.new(_settings.host, _settings.port)


func _on_frame_started() -> void:
	if auto_poll and not _is_polling:
		poll()


func _on_physics_step_started() -> void:
	_view.start_physics_step()


func _latches() -> _Latches:
	if auto_poll and Engine.is_in_physics_frame() and is_inside_tree() and not _is_polling:
		return _view.physics_latches
	return _view.frame_latches


func _is_open(action: String) -> bool:
	return _commands.knows("action", action) and _view.own.open.has(action)


func _trigger_of(action: String) -> Dictionary:
	if just_triggered(action):
		return _latches().triggers[action]
	return _view.own.open[action].trigger if _view.own.open.has(action) else {}


func _watch_first_connect() -> void:
	# A long frame, as while the first scene loads, is no time spent trying.
	var now_ns := _transport.now_ns()
	var spent_ns := mini(now_ns - _polled_ns, _Session.MAX_COASTING_NS)
	_polled_ns = now_ns
	if _session.failure:
		var message := "%s: %s" % [_settings.address_text(), _session.failure["message"]]
		_give_up({"reason": _session.failure["reason"], "message": message})
	elif _waited_ns >= 0:
		_waited_ns += spent_ns
		if _waited_ns >= timeout * 1e9:
			_waited_ns = -1
			var cause := "nobody is listening. Start `inputd serve`"
			if not _transport.has_address():
				cause = "no machine of that name is known"
			_report_failure("unreachable", "%s: %s" % [_settings.address_text(), cause])


func _give_up(failure: Dictionary) -> void:
	close()
	_report_failure(failure["reason"], failure["message"])


func _report_failure(reason: String, message: String) -> void:
	if connection_failed.has_connections():
		connection_failed.emit(reason, _Log.printable(message))
	else:
		_log.warn(message)


## A handler may close the client, or open it anew, at any line.
func _deliver() -> void:
	var session := _session
	_is_polling = true
	if session.inbox and session.has_connected:
		var items := session.inbox
		session.inbox = []
		for item in items:
			if session == _session:
				_deliver_item(item, session)
	if session == _session:
		_view.tick = maxi(_view.tick, session.tick())
		if _feed:
			_feed.end_poll(session.outbox.connection != null)
	_is_polling = false


func _deliver_item(item: Dictionary, session: _Session) -> void:
	if is_same(item, session.welcome):  # first, so that a handler of the gap may give commands
		session.outbox.is_game_behind = false
	_view.apply(item)
	match item["type"] if session == _session else "":
		"refused":
			_log.warn(item["text"])
		"legend":
			prompts_changed.emit()
		"welcome":
			_commands.note_table()
			if _feed:
				_feed.take_over(_view.table)
			_window.pass_labels()
			connected.emit()
		"resumed":
			connected.emit()


func _on_line(line: Dictionary) -> void:
	var type: String = line["type"]
	if type == "edge":
		_on_edge(line)
		return
	var is_ours: bool = line.get("player", _view.player) == _view.player
	if is_ours:
		_commands.note_line(line)
		if _feed:
			_feed.note_line(line, _view.table)
	line_received.emit(line)
	match type if is_ours else "":
		"axis":
			axis_changed.emit(line["axis"], Edge._as_vector(line["value"]))
		"pad":
			pad_changed.emit(line["name"], line["plugged"])
		"rebound", "axis_rebound":
			var conflicts := PackedStringArray(line.get("conflicts", []))
			rebound.emit(line["action"], conflicts, line.get("heard", false))
		"listen_cancelled":
			listen_cancelled.emit(line["action"])
		"warning":
			_log.warn(line["text"])
		"table":
			table_changed.emit()
		"gap":
			gap_occurred.emit(line["reason"])
		"goodbye":
			daemon_stopped.emit()


func _on_edge(line: Dictionary) -> void:
	if _feed and line["player"] == _view.player:
		_feed.note_edge(line)
	line_received.emit(line)
	var of_kind := action_missed
	match line["kind"]:
		"begin":
			of_kind = action_began
		"trigger":
			of_kind = action_triggered
		"end":
			of_kind = action_ended
		"interrupt":
			of_kind = action_interrupted
		"cancel":
			of_kind = action_cancelled
	if of_kind.has_connections():
		of_kind.emit(Edge.new(line))
