extends "program.gd"
## A client whose clock and datagrams are in the test's hands. Each line of input is a JSON array:
## a method of this script, and its arguments. Each is answered with a line.

const Datagrams := preload("res://addons/inputd/internal/datagrams.gd")
const Forms := preload("res://addons/inputd/internal/forms.gd")
const Game := preload("game.gd")
const Packer := preload("res://addons/inputd/internal/packer.gd")
const Probe := preload("probe.gd")
const Unpacker := preload("res://addons/inputd/internal/unpacker.gd")


class Wire:
	extends "res://addons/inputd/internal/transport.gd"

	var clock_ns := 1_000_000_000
	var next_id := 1
	var coming := []  # of [time, datagram]
	var sent: Array[String] = []

	func now_ns() -> int:
		return clock_ns

	func new_id() -> int:
		next_id += 1
		return next_id - 1

	func doze(left_ns: int) -> void:
		clock_ns += clampi(left_ns, 0, 50_000)

	func renew(_now: int) -> bool:
		return false

	func has_address() -> bool:
		return true

	func send(datagram: PackedByteArray) -> void:
		sent.append(datagram.hex_encode())

	func receive() -> Array[PackedByteArray]:
		var due: Array[PackedByteArray] = []
		while coming and coming[0][0] <= clock_ns:
			due.append(coming.pop_front()[1])
		return due


class Wired:
	extends "res://addons/inputd/client.gd"

	var wire := Wire.new("", 0)

	func _new_transport() -> _Transport:
		return wire


var client: Wired
var game: Game
var probe: Probe
var lines := []


func _initialize() -> void:
	while true:
		var text := read_line()
		if text.is_empty():
			break
		var order: Array = JSON.parse_string(text)
		var result: Variant = await callv(order[0], order.slice(1))
		var sent := client.wire.sent if client else ([] as Array[String])
		say({"result": result, "sent": sent, "errors": faults.errors, "warnings": faults.warnings})
		sent.clear()
		faults.errors = 0
	drop()
	end()


## Bytes are {"hex": ...}, and integers {"int": ...}, since JSON's numbers are floats.
static func from_json(value: Variant) -> Variant:
	if value is Array:
		return value.map(from_json)
	if value is not Dictionary:
		return value
	if value.has("hex"):
		return value["hex"].hex_decode()
	if value.has("int"):
		return value["int"].to_int()
	for key: String in value:
		value[key] = from_json(value[key])
	return value


static func to_json(value: Variant) -> Variant:
	if value is PackedByteArray:
		return value.hex_encode()
	if value is Vector2:
		return [value.x, value.y]
	if value is Dictionary:
		for key: String in value:
			value[key] = to_json(value[key])
	return value


func codec(of: Dictionary) -> Datagrams:
	var datagrams := Datagrams.new(from_json(of["id"]), of["key"].hex_decode())
	datagrams.cookie = of["cookie"].hex_decode()
	return datagrams


func derive_keys(of: Dictionary) -> Array:
	return [codec(of).handshake_key.hex_encode(), codec(of).connection_key.hex_encode()]


func read_datagram(of: Dictionary, hex: String) -> Dictionary:
	var got := codec(of).read(hex.hex_decode())
	var fields := {}
	if got:
		var form: Dictionary = {2: Forms.CHALLENGE, 4: Forms.REFUSAL, 5: Forms.DOWN}[got.kind]
		for field: String in ["kind", "counter"] + form.keys():
			fields[field] = got.get(field)
	return to_json(fields)


func write_datagram(of: Dictionary, kind: Datagrams.Kind, counter: int, body: Dictionary) -> String:
	from_json(body)
	if kind == Datagrams.Kind.UP:
		return codec(of).write_up(counter, body.offset, body.ack, body.echo, body.data).hex_encode()
	return codec(of).write(kind, counter, body).hex_encode()


func read_messages(all: Array) -> Array:
	var unpacker := Unpacker.new()
	return all.map(
		func(hex: String) -> Dictionary:
			var bytes := hex.hex_decode()
			return to_json(Forms.read_message(unpacker.unpack(bytes, 0, bytes.size())))
	)


func write_request(fields: Dictionary) -> String:
	var packed := PackedByteArray()
	Packer.pack(from_json(fields), packed)
	return packed.hex_encode()


func drop() -> void:
	if client:
		client.free()
	if probe:
		root.remove_child(probe)
		probe.queue_free()
	client = null
	probe = null


func create(first_id: Dictionary, properties: Dictionary) -> void:
	drop()
	faults.warnings = 0
	lines = []
	client = Wired.new()
	client.sync = false
	client.input_names.assign(properties.get("input_names", {}))
	properties.erase("input_names")
	for property: String in properties:
		client.set(property, properties[property])
	client.wire.next_id = from_json(first_id)
	game = Game.new(client)
	game.said.connect(func(line: Dictionary) -> void: lines.append(line))
	client.open()


func expect(ms: int, hex: String) -> void:
	client.wire.coming.append([client.wire.clock_ns + ms * 1_000_000, hex.hex_decode()])


## The protocol runs, but the game is given nothing.
func keep(datagrams: Array, ms: int) -> void:
	for hex: String in datagrams:
		expect(0, hex)
	client._session.keep(0)
	client.wire.clock_ns += ms * 1_000_000
	client._session.keep(0)


func freeze(ms: int) -> void:
	client.wire.clock_ns += ms * 1_000_000


func poll() -> Array:
	var began_ns := client.wire.clock_ns
	client.poll()
	var waited_ms := (client.wire.clock_ns - began_ns) / 1e6
	return [began_ns, waited_ms, client.get_tick(), client.is_synced(), pop_lines()]


func tick() -> int:
	return client.get_tick()


func give(instruction: String) -> void:
	game.obey(instruction)


func pop_lines() -> Array:
	var popped := lines
	lines = []
	return popped


## Makes the client part of a running game, whose InputMap has these actions on these keys.
func enter_tree(keys: Dictionary) -> void:
	await process_frame
	probe = Probe.new(client, keys)
	root.add_child(client)
	root.add_child(probe)
	await probe.frame_ended
	probe.seen.clear()


## What the game saw in each of so many frames.
func run_frames(count: int) -> Array:
	var frames := []
	for _frame in count:
		await probe.frame_ended
		frames.append(probe.seen.duplicate())
		probe.seen.clear()
	return frames


## Runs GDScript, in which `it` is this program.
func run(source: String) -> Variant:
	var script := GDScript.new()
	script.source_code = "func run(it: SceneTree) -> Variant:\n\tit = it\n" + source.indent("\t")
	script.reload()
	return to_json(script.new().run(self))
