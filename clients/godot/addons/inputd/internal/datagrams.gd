extends RefCounted
## Writes and reads the datagrams of one connection id: the envelope, the body and the MAC.

const Forms := preload("forms.gd")
const Layout := preload("layout.gd")
const Packer := preload("packer.gd")
const Unpacker := preload("unpacker.gd")

enum Kind { HELLO = 1, CHALLENGE, JOIN, REFUSAL, DOWN, UP, LEAVE }

const MAGIC := "ID"
const VERSION := 1
const ID_AT := 4
const COUNTER_AT := 12
const ENVELOPE_BYTES := 20
const MAC_BYTES := 16
const MAX_BYTES := 1200
const MAX_DATA_BYTES := 1024
const MAX_COOKIE_BYTES := 64
const UP_LAYOUT := {"offset": Layout.INT, "ack": Layout.INT, "echo": Layout.INT, "data": Layout.BIN}
const DOWN_LAYOUT := {
	"offset": Layout.INT,
	"ack": Layout.INT,
	"round_trip_ns": Layout.INT,
	"stamp": Layout.INT,
	"time_ns": Layout.INT,
	"running": Layout.BOOL,
	"data": Layout.BIN,
}


## A datagram from the daemon. It has only the fields of its kind.
class Received:
	var kind: int
	var counter: int
	var offset: int
	var ack: int
	var round_trip_ns: int
	var stamp: int
	var time_ns: int
	var running: bool
	var data: PackedByteArray
	var cookie: PackedByteArray
	var reason: String


static var _crypto := Crypto.new()

var id: int
var cookie := PackedByteArray():
	set(value):
		cookie = value
		connection_key = _derive_key(value)
var handshake_key: PackedByteArray
var connection_key: PackedByteArray

var _key: PackedByteArray
var _no_mac := PackedByteArray()
var _start := MAGIC.to_ascii_buffer()  # the envelope up to the counter
var _received := Received.new()
var _up := Layout.new(UP_LAYOUT)
var _down := Layout.new(DOWN_LAYOUT)
var _unpacker := Unpacker.new()


## [param key] is empty if there is none.
func _init(connection_id: int, key: PackedByteArray) -> void:
	id = connection_id
	_key = key
	_no_mac.resize(MAC_BYTES)
	_start.append_array([VERSION, 0])
	for shift in range(56, -8, -8):
		_start.append(id >> shift & 0xFF)
	handshake_key = _derive_key(PackedByteArray())


func write(kind: Kind, counter: int, body: Dictionary) -> PackedByteArray:
	var datagram := _envelope(kind, counter)
	Packer.pack(body, datagram)
	return datagram + (_mac(kind, datagram) if _key else _no_mac)


func write_up(counter: int, at: int, ack: int, echo: int, data: PackedByteArray) -> PackedByteArray:
	var datagram := _envelope(Kind.UP, counter)
	_up.write([at, ack, echo, data.size()], datagram)
	datagram.append_array(data)
	datagram.append_array(_mac(Kind.UP, datagram) if _key else _no_mac)
	return datagram


## Null if it is dropped. The next call overwrites the result.
func read(datagram: PackedByteArray) -> Received:
	var end := datagram.size() - MAC_BYTES
	if end <= ENVELOPE_BYTES or datagram.size() > MAX_BYTES:
		return null
	if datagram[0] != _start[0] or datagram[1] != _start[1]:
		return null
	if datagram.decode_s64(ID_AT) != _start.decode_s64(ID_AT):
		return null
	var got := _received
	got.counter = 0
	got.kind = datagram[3]
	if got.kind != Kind.REFUSAL:
		var is_authentic := _has_mac(datagram, end) if _key else datagram.slice(end) == _no_mac
		if not is_authentic or datagram[2] != VERSION:
			return null
	for at in range(COUNTER_AT, ENVELOPE_BYTES):
		got.counter = got.counter << 8 | datagram[at]
	var data_at := _down.read(datagram, ENVELOPE_BYTES, end) if got.kind == Kind.DOWN else -1
	if data_at >= 0 and data_at + _down.numbers[6] == end:
		var numbers := _down.numbers
		got.offset = numbers[0]
		got.ack = numbers[1]
		got.round_trip_ns = numbers[2]
		got.stamp = numbers[3]
		got.time_ns = numbers[4]
		got.running = numbers[5] == 1
		got.data = datagram.slice(data_at, end)
	elif not _read_body(_unpacker.unpack(datagram, ENVELOPE_BYTES, end), got):
		return null
	var is_sound := got.kind != Kind.DOWN or (got.counter > 0 and got.data.size() <= MAX_DATA_BYTES)
	return got if is_sound else null


func _read_body(body: Variant, got: Received) -> bool:
	var forms := {
		Kind.CHALLENGE: Forms.challenge, Kind.REFUSAL: Forms.refusal, Kind.DOWN: Forms.down
	}
	if body == null or not forms.has(got.kind) or not Forms.fit(body, forms[got.kind]):
		return false
	for field: String in body:
		got.set(field, body[field])
	return got.kind != Kind.CHALLENGE or (got.cookie and got.cookie.size() <= MAX_COOKIE_BYTES)


func _envelope(kind: Kind, counter: int) -> PackedByteArray:
	var envelope := _start.slice(0)
	envelope[3] = kind
	for shift in range(56, -8, -8):
		envelope.append(counter >> shift & 0xFF)
	return envelope


func _has_mac(datagram: PackedByteArray, end: int) -> bool:
	if datagram[3] > Kind.CHALLENGE and connection_key.is_empty():
		return false
	var mac := _mac(datagram[3], datagram.slice(0, end))
	return _crypto.constant_time_compare(mac, datagram.slice(end))


func _mac(kind: int, signed: PackedByteArray) -> PackedByteArray:
	var key := handshake_key if kind <= Kind.CHALLENGE else connection_key
	return _crypto.hmac_digest(HashingContext.HASH_SHA256, key, signed).slice(0, MAC_BYTES)


func _derive_key(suffix: PackedByteArray) -> PackedByteArray:
	if _key.is_empty():
		return PackedByteArray()
	var subject := "inputd".to_ascii_buffer() + _start.slice(ID_AT) + suffix
	return _crypto.hmac_digest(HashingContext.HASH_SHA256, _key, subject)
