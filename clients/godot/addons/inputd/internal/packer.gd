extends RefCounted
## Writes msgpack, each value in its shortest form.

var _out := StreamPeerBuffer.new()


func _init() -> void:
	_out.big_endian = true


## A field whose value is null is left out.
func pack(map: Dictionary) -> PackedByteArray:
	_out.clear()
	_put_map(map)
	return _out.data_array


func _put(value: Variant) -> void:
	match typeof(value):
		TYPE_INT:
			_put_int(value)
		TYPE_STRING, TYPE_STRING_NAME:
			_put_str(value)
		TYPE_BOOL:
			_out.put_u8(0xC3 if value else 0xC2)
		TYPE_FLOAT:
			_out.put_u8(0xCB)
			_out.put_double(value)
		TYPE_PACKED_BYTE_ARRAY:
			_put_length(len(value), 0xC4)
			_out.put_data(value)
		TYPE_DICTIONARY:
			_put_map(value)
		_:
			_put_count(len(value), 0x90, 0xDC)
			for item: Variant in value:
				_put(item)


func _put_map(map: Dictionary) -> void:
	_put_count(map.size() - map.values().count(null), 0x80, 0xDE)
	for key: String in map:
		var value: Variant = map[key]
		if typeof(value) != TYPE_NIL:
			_put_str(key)
			_put(value)


## No request has a negative number, so one stands for its 64 bits, as in a connection's id.
func _put_int(value: int) -> void:
	if value < 0 or value > 0xFFFFFFFF:
		_out.put_u8(0xCF)
		_out.put_64(value)
	elif value < 0x80:
		_out.put_u8(value)
	else:
		_put_length(value, 0xCC)


func _put_str(text: String) -> void:
	var bytes := text.to_utf8_buffer()
	if bytes.size() < 32:
		_out.put_u8(0xA0 | bytes.size())
	else:
		_put_length(bytes.size(), 0xD9)
	_out.put_data(bytes)


## The tags for 16 and 32 bits follow that for 8.
func _put_length(length: int, tag_of_8_bits: int) -> void:
	if length <= 0xFF:
		_out.put_u16(tag_of_8_bits << 8 | length)
	elif length <= 0xFFFF:
		_out.put_u8(tag_of_8_bits + 1)
		_out.put_u16(length)
	else:
		_out.put_u8(tag_of_8_bits + 2)
		_out.put_u32(length)


func _put_count(count: int, short_tag: int, long_tag: int) -> void:
	if count < 16:
		_out.put_u8(short_tag | count)
	else:
		_out.put_u8(long_tag)
		_out.put_u16(count)
