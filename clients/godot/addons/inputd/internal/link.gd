extends RefCounted
## At most one connection and one attempt: the spec's "Handshake" and "Liveness".

## A connection has been made, in place of any other.
signal opened
## A down has brought messages, or may matter to the commands that last.
signal down_accepted
signal fell_silent
## The silent connection goes on.
signal resumed
signal refused(reason: String)

const Connection := preload("connection.gd")
const Datagrams := preload("datagrams.gd")
const Lasting := preload("lasting.gd")
const Transport := preload("transport.gd")

const REPEAT_NS := 100_000_000
const SILENT_NS := 500_000_000
const FORGOTTEN_NS := 5_000_000_000
const HELLO_PADDING_BYTES := 128
const LEAVES := 3

var connection: Connection
var is_silent := false
## The fields of a join, but for the cookie.
var join: Dictionary
## How many hellos have been sent since anything answered.
var unanswered := 0

var _transport: Transport
var _key: PackedByteArray
var _lasting: Lasting
var _attempt: Datagrams
var _repeat_ns := 0  # when the next hello or join is due


func _init(transport: Transport, key: PackedByteArray, fields: Dictionary, kept: Lasting) -> void:
	_lasting = kept
	_transport = transport
	_key = key
	join = fields


## Drains the socket, and only then judges whether the daemon is silent.
func receive(now_ns: int) -> void:
	for datagram in _transport.receive():
		var got := connection.datagrams.read(datagram) if connection else null
		if got:
			_receive_down(now_ns, got)
		elif _attempt:
			_receive_answer(now_ns, _attempt.read(datagram))
	if connection and now_ns - connection.heard_ns >= SILENT_NS:
		if not is_silent:
			is_silent = true
			_repeat_ns = now_ns
			fell_silent.emit()
		if now_ns - connection.heard_ns >= FORGOTTEN_NS:
			connection = null


func send(now_ns: int) -> void:
	if connection and not is_silent:
		for datagram in connection.datagrams_to_send(now_ns):
			_transport.send(datagram)
	elif now_ns >= _repeat_ns:
		_send_attempt(now_ns)


## Ends the connection and any attempt. The next attempt starts at [param again_ns].
func leave(again_ns: int) -> void:
	if connection:
		for _time in LEAVES:
			_transport.send(connection.write_leave())
	connection = null
	_attempt = null
	_repeat_ns = again_ns


func _send_attempt(now_ns: int) -> void:
	if _transport.renew(now_ns) or not _attempt:  # a cookie is tied to the socket
		_attempt = Datagrams.new(_transport.new_id(), _key)
	if not _transport.has_address():
		return
	_repeat_ns = now_ns + REPEAT_NS
	if _attempt.cookie.is_empty():
		var padding := PackedByteArray()
		padding.resize(HELLO_PADDING_BYTES)
		_transport.send(_attempt.write(Datagrams.Kind.HELLO, 0, {"padding": padding}))
		unanswered += 1
	else:
		var body := {"cookie": _attempt.cookie}.merged(join)
		if connection:
			body["resume"] = connection.datagrams.id
		_transport.send(_attempt.write(Datagrams.Kind.JOIN, 0, body))


func _receive_answer(now_ns: int, got: Datagrams.Received) -> void:
	if not got:
		return
	unanswered = 0
	match got.kind:
		Datagrams.Kind.CHALLENGE when _attempt.cookie.is_empty():
			_attempt.cookie = got.cookie
			_repeat_ns = now_ns
		Datagrams.Kind.REFUSAL:
			_attempt = null
			_repeat_ns = now_ns + REPEAT_NS
			refused.emit(got.reason)
		Datagrams.Kind.DOWN when not _attempt.cookie.is_empty():
			connection = Connection.new(_attempt)
			is_silent = false
			opened.emit()
			_receive_down(now_ns, got)


func _receive_down(now_ns: int, got: Datagrams.Received) -> void:
	if got.kind != Datagrams.Kind.DOWN or not connection.receive(now_ns, got):
		return
	_attempt = null
	unanswered = 0
	if is_silent:
		is_silent = false
		resumed.emit()
	if connection.messages or not _lasting.is_at_rest:
		down_accepted.emit()
