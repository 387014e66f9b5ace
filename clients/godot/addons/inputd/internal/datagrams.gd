extends RefCounted
## Writes and reads the datagrams of one connection id: the envelope, the body and the MAC.

const Forms := preload("forms.gd")
const Packer := preload("packer.gd")
const Unpacker := preload("unpacker.gd")

enum Kind { HELLO = 1, CHALLENGE, JOIN, REFUSAL, DOWN, UP, LEAVE }

const MAGIC := 0x4944
const VERSION := 1
const ENVELOPE_BYTES := 20
const MAC_BYTES := 16
const MAX_BYTES := 1200
const MAX_DATA_BYTES := 1024
const MAX_COOKIE_BYTES := 64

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
var _envelope := StreamPeerBuffer.new()
var _packer := Packer.new()
var _unpacker := Unpacker.new()


## [param key] is empty if there is none.
func _init(connection_id: int, key: PackedByteArray) -> void:
	id = connection_id
	_key = key
	_no_mac.resize(MAC_BYTES)
	_envelope.big_endian = true
	handshake_key = _derive_key(PackedByteArray())


func write(kind: Kind, counter: int, body: Dictionary) -> PackedByteArray:
	_envelope.clear()
	_envelope.put_u32(MAGIC << 16 | VERSION << 8 | kind)
	_envelope.put_64(id)
	_envelope.put_64(counter)
	var datagram := _envelope.data_array + _packer.pack(body)
	return datagram + _mac(kind, datagram)


## The fields of its body, with [code]kind[/code] and [code]counter[/code]. Empty if it is dropped.
func read(datagram: PackedByteArray) -> Dictionary:
	var end := datagram.size() - MAC_BYTES
	if end <= ENVELOPE_BYTES or datagram.size() > MAX_BYTES:
		return {}
	_envelope.data_array = datagram
	var kind := datagram[3]
	var start := _envelope.get_u32()
	if start >> 16 != MAGIC or _envelope.get_64() != id:
		return {}
	var fields := {"kind": kind, "counter": _envelope.get_64()}
	if kind != Kind.REFUSAL and not (datagram[2] == VERSION and _is_authentic(datagram, end)):
		return {}
	var body: Variant = _unpacker.unpack(datagram, ENVELOPE_BYTES, end)
	return fields if body != null and _copy_body(body, fields) else {}


func _copy_body(body: Dictionary, fields: Dictionary) -> bool:
	match fields["kind"]:
		Kind.DOWN:
			var fits := Forms.copy_fields(body, Forms.DOWN, fields)
			return fits and fields["counter"] > 0 and len(fields["data"]) <= MAX_DATA_BYTES
		Kind.CHALLENGE:
			var fits := Forms.copy_fields(body, Forms.CHALLENGE, fields)
			return fits and len(fields["cookie"]) >= 1 and len(fields["cookie"]) <= MAX_COOKIE_BYTES
		Kind.REFUSAL:
			return Forms.copy_fields(body, Forms.REFUSAL, fields)
	return false


func _is_authentic(datagram: PackedByteArray, end: int) -> bool:
	if _key.is_empty():
		return datagram.slice(end) == _no_mac
	if datagram[3] != Kind.CHALLENGE and connection_key.is_empty():
		return false
	var mac := _mac(datagram[3], datagram.slice(0, end))
	return _crypto.constant_time_compare(mac, datagram.slice(end))


func _mac(kind: int, signed: PackedByteArray) -> PackedByteArray:
	if _key.is_empty():
		return _no_mac
	var key := handshake_key if kind <= Kind.CHALLENGE else connection_key
	return _crypto.hmac_digest(HashingContext.HASH_SHA256, key, signed).slice(0, MAC_BYTES)


func _derive_key(suffix: PackedByteArray) -> PackedByteArray:
	if _key.is_empty():
		return PackedByteArray()
	_envelope.clear()
	_envelope.put_64(id)
	var subject := "inputd".to_ascii_buffer() + _envelope.data_array + suffix
	return _crypto.hmac_digest(HashingContext.HASH_SHA256, _key, subject)
