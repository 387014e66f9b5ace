extends RefCounted
## Tells of what had no effect. A game repeats its calls every frame, so each text is logged once.

signal warned(text: String)

const MAX_TEXTS := 64
const MAX_CHARACTERS := 2000

var _logged: Dictionary[String, bool] = {}


## With control characters escaped, so that it stays text in a terminal.
static func printable(text: String) -> String:
	var characters := PackedStringArray()
	for character in text.left(MAX_CHARACTERS):
		var code := ord(character)
		var is_control := code < 0x20 or (code >= 0x7F and code < 0xA0)
		characters.append("\\x%02x" % code if is_control else character)
	return "".join(characters)


func warn(text: String) -> void:
	var shown := printable(text)
	if not _logged.has(shown) and _logged.size() < MAX_TEXTS:
		_logged[shown] = true
		push_warning("inputd: " + shown)
	warned.emit(shown)
