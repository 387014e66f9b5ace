extends RefCounted
## Passes a window's keys and mouse on to a client.

const MAX_NOTCHES := 32  # of one event
const UNNAMED := "any_button"
const EVERY_VIEWPORT := &"_viewports"  # the engine's own group. Each keeps a focus of its own

# By physical keycode, as is all here. Those with a character on them have a label.
const SIGNS := {
	KEY_MINUS: "minus",
	KEY_EQUAL: "equals",
	KEY_BRACKETLEFT: "left_bracket",
	KEY_BRACKETRIGHT: "right_bracket",
	KEY_BACKSLASH: "backslash",
	KEY_SEMICOLON: "semicolon",
	KEY_APOSTROPHE: "apostrophe",
	KEY_QUOTELEFT: "grave",
	KEY_COMMA: "comma",
	KEY_PERIOD: "period",
	KEY_SLASH: "slash",
}
const WORDS := {
	KEY_ENTER: "enter",
	KEY_ESCAPE: "escape",
	KEY_BACKSPACE: "backspace",
	KEY_TAB: "tab",
	KEY_SPACE: "space",
	KEY_CAPSLOCK: "caps_lock",
	KEY_INSERT: "insert",
	KEY_DELETE: "delete",
	KEY_HOME: "home",
	KEY_END: "end",
	KEY_PAGEUP: "page_up",
	KEY_PAGEDOWN: "page_down",
	KEY_LEFT: "left",
	KEY_RIGHT: "right",
	KEY_UP: "up",
	KEY_DOWN: "down",
	KEY_KP_DIVIDE: "numpad_divide",
	KEY_KP_MULTIPLY: "numpad_multiply",
	KEY_KP_SUBTRACT: "numpad_minus",
	KEY_KP_ADD: "numpad_plus",
	KEY_KP_ENTER: "numpad_enter",
	KEY_KP_PERIOD: "numpad_period",
}
const MODIFIERS := {KEY_CTRL: "ctrl", KEY_SHIFT: "shift", KEY_ALT: "alt", KEY_META: "meta"}
const BUTTONS := {
	MOUSE_BUTTON_LEFT: "mouse_left",
	MOUSE_BUTTON_RIGHT: "mouse_right",
	MOUSE_BUTTON_MIDDLE: "mouse_middle",
	MOUSE_BUTTON_XBUTTON1: "mouse_back",
	MOUSE_BUTTON_XBUTTON2: "mouse_forward",
}
const WHEEL := {MOUSE_BUTTON_WHEEL_UP: "wheel_up", MOUSE_BUTTON_WHEEL_DOWN: "wheel_down"}

var _client: Node
var _layout := -1
var _labels: Dictionary[int, int] = {}  # those that the daemon has been given
var _notches := 0.0  # a touchpad turns the wheel by fractions. Up is positive


func _init(client: Node) -> void:
	_client = client


## Empty for a key that a config cannot name.
static func key_name(code: int, location := KEY_LOCATION_UNSPECIFIED) -> String:
	if (code >= KEY_A and code <= KEY_Z) or (code >= KEY_0 and code <= KEY_9):
		return "key_" + String.chr(code).to_lower()
	if code >= KEY_F1 and code <= KEY_F12:
		return "key_f%d" % (code - KEY_F1 + 1)
	if code >= KEY_KP_0 and code <= KEY_KP_9:
		return "key_numpad_%d" % (code - KEY_KP_0)
	if MODIFIERS.has(code):
		return ("key_right_" if location == KEY_LOCATION_RIGHT else "key_left_") + MODIFIERS[code]
	var word: String = WORDS.get(code, SIGNS.get(code, ""))
	return "key_" + word if word else ""


func pass_event(event: InputEvent) -> void:
	if event is InputEventAction or not _is_on():
		return
	if event is InputEventMouseMotion:
		_client.pass_motion(&"mouse", event.screen_relative)
	elif event is InputEventKey and not event.is_echo():
		_pass_key(event)
	elif event is InputEventMouseButton:
		_pass_button(event)


func pass_focus_lost() -> void:
	if _is_on():
		_client.pass_focus_lost()


## Labels come from the layout as a whole: learnt key by key, they would tell what is typed.
func pass_labels() -> void:
	_layout = DisplayServer.keyboard_get_current_layout()
	if _layout < 0 or not _is_on():  # this system does not tell
		return
	var changed := {}
	for code: int in range(KEY_A, KEY_Z + 1) + range(KEY_0, KEY_9 + 1) + SIGNS.keys():
		var label: int = DisplayServer.keyboard_get_label_from_physical(code as Key)
		if label <= KEY_SPACE or label >= KEY_SPECIAL:  # a dead key has no character
			label = code
		if label != _labels.get(code, code):
			_labels[code] = label
			changed[key_name(code)] = String.chr(label) if label != code else ""
	_client.set_key_labels(changed)


func forget_labels() -> void:
	_labels.clear()


func _is_on() -> bool:
	return _client.pass_window and _client._commands.takes_window()


func _pass_key(event: InputEventKey) -> void:
	if event.pressed:
		if _is_typing():
			return
		if DisplayServer.keyboard_get_current_layout() != _layout:
			pass_labels()
	# An on-screen keyboard's keys have no place.
	var code := event.physical_keycode if event.physical_keycode else event.keycode
	var control := key_name(code, event.location)
	_client.pass_keys({control if control else UNNAMED: float(event.pressed)})


func _pass_button(event: InputEventMouseButton) -> void:
	if BUTTONS.has(event.button_index):
		_client.pass_keys({BUTTONS[event.button_index]: float(event.pressed)})
	elif WHEEL.has(event.button_index) and event.pressed:
		var way := 1.0 if event.button_index == MOUSE_BUTTON_WHEEL_UP else -1.0
		var turned := maxf(_notches * way, 0) + (event.factor if event.factor > 0 else 1.0)
		_notches = way * fmod(turned, 1)
		for _notch in mini(int(turned), MAX_NOTCHES):
			_client.pass_keys({WHEEL[event.button_index]: 1.0})


## What goes into a text field is no input for the game, even if its keys are bound.
func _is_typing() -> bool:
	for viewport: Viewport in _client.get_tree().get_nodes_in_group(EVERY_VIEWPORT):
		var window := viewport.get_window()  # a window's is itself
		if window != _client.get_window() and not window.has_focus():
			continue
		var focused := viewport.gui_get_focus_owner()
		if focused is LineEdit and focused.is_editing():
			return true
		if focused is TextEdit and focused.editable:
			return true
	return false
