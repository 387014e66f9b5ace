extends RefCounted
## Writes msgpack, each value in its shortest form.


## Appends a map to [param out]. A field whose value is null is left out.
static func pack(map: Dictionary, out: PackedByteArray) -> void:
	_put_count(map.size() - map.values().count(null), 0x80, 0xDE, out)
	for key: String in map:
		var value: Variant = map[key]
		if typeof(value) != TYPE_NIL:
			_put(key, out)
			_put(value, out)


static func _put(value: Variant, out: PackedByteArray) -> void:
	match typeof(value):
		TYPE_STRING, TYPE_STRING_NAME:
			out.append_array(pack_text(value))
		TYPE_INT when value >= 0 and value < 0x80:
			out.append(value)
		TYPE_INT:
			put_number(value, 0xCC, out)
		TYPE_PACKED_BYTE_ARRAY:
			put_number(len(value), 0xC4, out)
			out.append_array(value)
		TYPE_BOOL:
			out.append(0xC3 if value else 0xC2)
		TYPE_FLOAT:
			var bytes := PackedFloat64Array([value]).to_byte_array()
			bytes.append(0xCB)
			bytes.reverse()
			out.append_array(bytes)
		TYPE_DICTIONARY:
			pack(value, out)
		_:
			_put_count(len(value), 0x90, 0xDC, out)
			for item: Variant in value:
				_put(item, out)


static func pack_text(text: String) -> PackedByteArray:
	var bytes := text.to_utf8_buffer()
	var packed := PackedByteArray()
	if bytes.size() < 32:
		packed.append(0xA0 | bytes.size())
	else:
		put_number(bytes.size(), 0xD9, packed)
	return packed + bytes


## The tags for 16, 32 and 64 bits follow that for 8. No request has a negative number, so one
## stands for its 64 bits, as in a connection's id.
static func put_number(number: int, tag_of_8_bits: int, out: PackedByteArray) -> void:
	var width := 3
	if number >= 0 and number <= 0xFFFFFFFF:
		width = 0 if number <= 0xFF else 1 if number <= 0xFFFF else 2
	out.append(tag_of_8_bits + width)
	for shift in range((8 << width) - 8, -8, -8):
		out.append(number >> shift & 0xFF)


static func _put_count(count: int, short_tag: int, long_tag: int, out: PackedByteArray) -> void:
	if count < 16:
		out.append(short_tag | count)
	else:
		out.append_array([long_tag, count >> 8, count & 0xFF])
