extends RefCounted
## The two reliable streams of one connection. It is given datagrams and the time, and does no I/O.

const Datagrams := preload("datagrams.gd")
const Forms := preload("forms.gd")
const FrameSync := preload("frame_sync.gd")
const Layout := preload("layout.gd")
const Packer := preload("packer.gd")
const Unpacker := preload("unpacker.gd")

const MAX_FRAME_BYTES := 0xFFFF
const MAX_WHOLE_BYTES := 1 << 20
const MAX_IN_FLIGHT_BYTES := 32768
const PART_BYTES := 8192
const MIN_RESEND_NS := 2_000_000
const MAX_RESEND_NS := 32_000_000
const NEVER := 0x7FFFFFFFFFFFFFFF
const POLL_LAYOUT := {"type": "poll", "number": Layout.INT, "clock_ns": Layout.INT}
const POLLED_LAYOUT := {
	"type": "polled",
	"number": Layout.INT,
	"tick": Layout.INT,
	"leads": Layout.BOOL,
	"in_step": Layout.BOOL,
}

var datagrams: Datagrams
## What the newest down said, and when it was read.
var time_ns: int
var is_running: bool
var round_trip_ns: int
var heard_ns: int
## Once this is set, it is told of each `polled` that is laid out as usual.
var sync: FrameSync
## How many bytes of requests the daemon has.
var acked := 0
var unacked := PackedByteArray()
## Those that have become whole, without the unknown and the malformed. The reader empties it.
var messages: Array[Dictionary] = []

var _counter := 0
var _down_counter := 0
var _have := 0
var _echo := 0
var _owes_ack := false
var _in_flight := 0  # how much of `unacked` has been sent
var _resend_ns := NEVER
var _wait_ns := 0  # doubles while no ack advances
var _buffer := PackedByteArray()
var _parts := PackedByteArray()
var _poll := Layout.new(POLL_LAYOUT)
var _polled := Layout.new(POLLED_LAYOUT)
var _unpacker := Unpacker.new()


func _init(of_attempt: Datagrams) -> void:
	datagrams = of_attempt


## Whether the down is accepted.
func receive(now_ns: int, got: Datagrams.Received) -> bool:
	if got.counter <= _down_counter:
		return false
	_down_counter = got.counter
	time_ns = got.time_ns
	is_running = got.running
	round_trip_ns = got.round_trip_ns
	heard_ns = now_ns
	_owes_ack = true
	_echo = maxi(_echo, got.stamp)
	var newly_acked := got.ack - acked
	if newly_acked > 0 and newly_acked <= _in_flight:
		acked += newly_acked
		unacked = unacked.slice(newly_acked)
		_in_flight -= newly_acked
		_wait_ns = 0
		_resend_ns = now_ns + _next_wait_ns() if _in_flight else NEVER
	var data := got.data
	var overlap := _have - got.offset
	if overlap >= 0 and overlap < data.size():
		_buffer.append_array(data.slice(overlap))
		_have += data.size() - overlap
		_read_frames()
	return true


## Adds a request to the stream, and gives the offset at which it ends.
func request(fields: Dictionary) -> int:
	var packed := PackedByteArray()
	Packer.pack(fields, packed)
	if packed.size() <= MAX_FRAME_BYTES:
		unacked.append(packed.size() >> 8)
		unacked.append(packed.size() & 0xFF)
		unacked.append_array(packed)
	else:
		for at in range(0, packed.size(), PART_BYTES):
			var is_last := at + PART_BYTES >= packed.size()
			request({"type": "part", "data": packed.slice(at, at + PART_BYTES), "last": is_last})
	return acked + unacked.size()


func request_poll(number: int, clock_ns: int) -> void:
	var frame := PackedByteArray([0, 0])
	_poll.write([number, clock_ns], frame)
	frame[1] = frame.size() - 2
	unacked.append_array(frame)


func datagrams_to_send(now_ns: int) -> Array[PackedByteArray]:
	var ups: Array[PackedByteArray] = []
	var end := mini(unacked.size(), MAX_IN_FLIGHT_BYTES)
	var is_overdue := now_ns >= _resend_ns
	if not (_owes_ack or is_overdue or _in_flight < end):
		return ups
	# While all fits in one datagram, each repeats it, so that a loss costs no wait.
	var start := 0 if is_overdue or end <= Datagrams.MAX_DATA_BYTES else _in_flight
	for at in range(start, maxi(end, start + 1), Datagrams.MAX_DATA_BYTES):
		var data := unacked.slice(at, mini(at + Datagrams.MAX_DATA_BYTES, end))
		_counter += 1
		ups.append(datagrams.write_up(_counter, acked + at, _have, _echo, data))
	if is_overdue or (end > 0 and _resend_ns == NEVER):
		_resend_ns = now_ns + _next_wait_ns()
	_in_flight = end
	_owes_ack = false
	return ups


func write_leave() -> PackedByteArray:
	_counter += 1
	return datagrams.write(Datagrams.Kind.LEAVE, _counter, {})


func _read_frames() -> void:
	var at := 0
	while at + 2 <= _buffer.size():
		var end := at + 2 + (_buffer[at] << 8 | _buffer[at + 1])
		if end > _buffer.size():
			break
		if sync and _polled.read(_buffer, at + 2, end) == end:
			var numbers := _polled.numbers
			sync.answered = numbers[0]
			sync.tick = numbers[1]
			sync.leads = numbers[2] == 1
			sync.is_in_step = numbers[3] == 1
		else:
			var message := Forms.read_message(_unpacker.unpack(_buffer, at + 2, end))
			if message and message["type"] == "part":
				message = _join(message)
			if message:
				messages.append(message)
		at = end
	if at:
		_buffer = _buffer.slice(at)


func _next_wait_ns() -> int:
	var first_ns := maxi(mini(round_trip_ns, 1_000_000_000) * 3 >> 1, MIN_RESEND_NS)
	_wait_ns = maxi(first_ns, mini(2 * _wait_ns, MAX_RESEND_NS))
	return _wait_ns


func _join(part: Dictionary) -> Dictionary:
	if _parts.size() <= MAX_WHOLE_BYTES:
		_parts.append_array(part["data"])
	if not part.get("last", false):
		return {}
	var whole := _parts
	_parts = PackedByteArray()
	if whole.size() > MAX_WHOLE_BYTES:
		return {}
	var message := Forms.read_message(_unpacker.unpack(whole, 0, whole.size()))
	return message if message and message["type"] != "part" else {}
