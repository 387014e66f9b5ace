extends RefCounted
## The short cut for a map that travels in every frame: fixed bytes, with numbers between them.
##
## A poll runs with cold caches, where the general reader and writer cost several times what this
## one loop does. Whatever is laid out differently still goes to those.

const Packer := preload("packer.gd")

## Each is msgpack's first tag for it. A bin comes last, and its number is its length.
enum { BOOL = 0xC2, BIN = 0xC4, INT = 0xCC }

## What the last [method read] found.
var numbers := PackedInt64Array()

var _leads: Array[PackedByteArray] = []  # the bytes before each number
var _kinds := PackedInt32Array()


## [param fields] has one of the enum for each number, and the text of each str that is fixed.
func _init(fields: Dictionary) -> void:
	var lead := PackedByteArray([0x80 | fields.size()])
	for key: String in fields:
		lead += Packer.pack_text(key)
		if fields[key] is String:
			lead += Packer.pack_text(fields[key])
		else:
			_leads.append(lead)
			_kinds.append(fields[key])
			lead = PackedByteArray()
	numbers.resize(_kinds.size())


## Where the last number ends, or -1 if the bytes before [param end] are laid out otherwise.
func read(bytes: PackedByteArray, at: int, end: int) -> int:
	for index in _kinds.size():
		var tag_at := at + _leads[index].size()
		if tag_at >= end or bytes.slice(at, tag_at) != _leads[index]:
			return -1
		var kind := _kinds[index]
		var number := bytes[tag_at]
		at = tag_at + 1
		if kind != INT or number >= 0x80:
			number -= kind
			if number < 0 or number > (3 if kind == INT else 1):
				return -1
			if kind != BOOL:
				at += 1 << number
				if at > end or (number == 3 and bytes[tag_at + 1] >= 0x80):
					return -1
				number = 0
				for byte_at in range(tag_at + 1, at):
					number = number << 8 | bytes[byte_at]
		numbers[index] = number
	return at


## Appends the map, up to the bytes of its bin.
func write(values: Array, out: PackedByteArray) -> void:
	for index in _kinds.size():
		out.append_array(_leads[index])
		if _kinds[index] == INT and values[index] < 0x80:
			out.append(values[index])
		else:
			Packer.put_number(values[index], _kinds[index], out)
