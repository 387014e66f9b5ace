extends RefCounted
## Reads msgpack. Godot logs an error for an index out of range and for bad UTF-8, so both are
## ruled out before it can see them.

const MAX_DEPTH := 8
const MAX_ITEMS := 4096
const MAX_KNOWN_TEXTS := 1024
const MAX_KNOWN_BYTES := 32
const SUBSTITUTE := 0x1A  # for the zero character, which a String cannot hold

var _bytes: PackedByteArray
var _at: int
var _end: int
var _is_malformed: bool
var _known_texts: Dictionary = {}  # the same few keys and names come all the time


## The one map from [param start] to [param end], or null if anything else is there.
func unpack(bytes: PackedByteArray, start: int, end: int) -> Variant:
	_bytes = bytes
	_at = start
	_end = end
	_is_malformed = false
	var value: Variant = _read(0)
	return value if value is Dictionary and _at == end and not _is_malformed else null


## All that most lines hold is read here, since a call costs more than such work.
func _read(depth: int) -> Variant:
	if _at >= _end:
		return _fail()
	var tag := _bytes[_at]
	_at += 1
	if tag < 0x80:
		return tag
	if tag >= 0xA0 and tag < 0xC0 and _at + tag - 0xA0 <= _end:
		var known: Variant = _known_texts.get(_bytes.slice(_at, _at + tag - 0xA0))
		if known != null:
			_at += tag - 0xA0
			return known
	elif tag >= 0xCC and tag <= 0xCF and _at + (1 << tag - 0xCC) <= _end:
		var number := 0
		for at in range(_at, _at + (1 << tag - 0xCC)):
			number = number << 8 | _bytes[at]
		_at += 1 << tag - 0xCC
		if number < 0:  # 2^63 or more, which only a float field takes
			return number + 2.0 ** 64
		return number
	elif tag == 0xC2 or tag == 0xC3:
		return tag == 0xC3
	elif tag < 0x90:
		return _read_map(tag - 0x80, depth)
	elif tag == 0xC4 and _at < _end and _at + _bytes[_at] < _end:
		var start := _at + 1
		_at = start + _bytes[_at]
		return _bytes.slice(start, _at)
	return _read_rarer(tag, depth)


func _read_rarer(tag: int, depth: int) -> Variant:
	if tag < 0xA0:
		return _read_array(tag - 0x90, depth)
	if tag < 0xC0:
		return _read_str(tag - 0xA0)
	match tag:
		0xCB, 0xCA:
			return _read_float(4 << (tag - 0xCA))
		0xC5, 0xC6:
			return _take(_read_unsigned(1 << (tag - 0xC4)))
		0xC0:
			return null
		0xD0, 0xD1, 0xD2, 0xD3:
			var size := 1 << (tag - 0xD0)
			var spare_bits := 64 - 8 * size
			return _read_unsigned(size) << spare_bits >> spare_bits
		0xD9, 0xDA, 0xDB:
			return _read_str(_read_unsigned(1 << (tag - 0xD9)))
		0xDC, 0xDD:
			return _read_array(_read_unsigned(2 << (tag - 0xDC)), depth)
		0xDE, 0xDF:
			return _read_map(_read_unsigned(2 << (tag - 0xDE)), depth)
	return tag - 0x100 if tag >= 0xE0 else _fail()


func _read_map(count: int, depth: int) -> Variant:
	if count > MAX_ITEMS or depth >= MAX_DEPTH:
		return _fail()
	var map := {}
	for _item in count:
		var key: Variant = _read(depth + 1)
		if _is_malformed or key is not String:
			return _fail()
		map[key] = _read(depth + 1)
	return map


func _read_array(count: int, depth: int) -> Variant:
	if count > MAX_ITEMS or depth >= MAX_DEPTH:
		return _fail()
	var array := []
	for _item in count:
		array.append(_read(depth + 1))
		if _is_malformed:
			return null
	return array


func _read_unsigned(size: int) -> int:
	var number := 0
	for byte in _take(size):
		number = number << 8 | byte
	return number


func _read_float(size: int) -> float:
	var bytes := _take(size)
	if _is_malformed:
		return 0.0
	bytes.reverse()
	return bytes.decode_double(0) if size == 8 else bytes.decode_float(0)


func _read_str(size: int) -> Variant:
	var bytes := _take(size)
	var text: Variant = _known_texts.get(bytes)
	if text == null:
		text = _decode(bytes)
		if size <= MAX_KNOWN_BYTES and _known_texts.size() < MAX_KNOWN_TEXTS:
			_known_texts[bytes] = text
	return text


func _take(size: int) -> PackedByteArray:
	if size > _end - _at:
		_fail()
		return PackedByteArray()
	_at += size
	return _bytes.slice(_at - size, _at)


func _fail() -> Variant:
	_is_malformed = true
	_at = _end
	return null


func _decode(bytes: PackedByteArray) -> Variant:
	var text := bytes.get_string_from_ascii()
	if text.length() == bytes.size() and text.to_utf8_buffer().size() == bytes.size():
		return text
	var characters := PackedStringArray()
	var at := 0
	while at < bytes.size():
		var lead := bytes[at]
		var more := int(lead >= 0xC0) + int(lead >= 0xE0) + int(lead >= 0xF0)
		if (lead >= 0x80 and more == 0) or lead > 0xF4 or at + more >= bytes.size():
			return _fail()
		var code := lead & (0x3F >> more if more else 0x7F)
		for byte in bytes.slice(at + 1, at + 1 + more):
			if byte & 0xC0 != 0x80:
				return _fail()
			code = code << 6 | byte & 0x3F
		var is_surrogate := code >= 0xD800 and code <= 0xDFFF
		if code < [0, 0x80, 0x800, 0x10000][more] or code > 0x10FFFF or is_surrogate:
			return _fail()
		characters.append(String.chr(code if code else SUBSTITUTE))
		at += 1 + more
	return "".join(characters)
