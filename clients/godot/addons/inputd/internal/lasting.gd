extends RefCounted
## The commands that a new connection is sent again: the spec's "Lasting commands".

const MAX_ENTRIES := 1024
const NEVER := 0x7FFFFFFFFFFFFFFF
const BINDINGS := "bindings"


class Entry:
	var request: Dictionary
	var subject: String
	var due_tick := NEVER
	## Where it ends in this connection's stream, and the `at_tick` that it was sent with.
	var end := NEVER
	var sent_at_tick := -1

	func _init(fields: Dictionary, of_subject: String) -> void:
		request = fields
		subject = of_subject

	func at_tick() -> int:
		return request.get("at_tick", -1)

	func note_sent(stream_end: int) -> void:
		end = stream_end
		sent_at_tick = at_tick()

	func replaces(other: Entry) -> bool:
		return subject == other.subject and subject != BINDINGS and at_tick() == other.at_tick()


var entries: Array[Entry] = []
## Every entry is acknowledged and none waits for a tick, so a down changes nothing.
var is_at_rest := true


## Keeps the request if it lasts. [param end] is where it ends in the stream, if it was sent.
func add(request: Dictionary, end := NEVER) -> void:
	match request["type"]:
		"flag":
			_append(Entry.new(request, "flag " + request["name"]), end)
		"capture", "context", "time_scale":
			_append(Entry.new(request, request["type"]), end)
		"rebind", "tune", "load_bindings":
			_append(Entry.new(request, BINDINGS), end)
		"key_labels":
			for key: String in request["labels"]:
				var of_key := {"type": "key_labels", "labels": {key: request["labels"][key]}}
				_append(Entry.new(of_key, "label " + key), end)


## Only for a daemon without `game`, which does not settle bindings.
func add_listen(request: Dictionary, end: int) -> void:
	_append(Entry.new(request, BINDINGS), end)


func acknowledge(acked: int, tick: int) -> void:
	is_at_rest = true
	var needs_tidying := false
	var last_due := -1
	for entry in entries:
		if entry.due_tick == NEVER and entry.end <= acked:
			entry.due_tick = maxi(entry.at_tick(), tick + 1)
		if entry.due_tick == NEVER or entry.at_tick() > tick:
			is_at_rest = false
		elif entry.request.erase("at_tick"):
			needs_tidying = true
		needs_tidying = needs_tidying or entry.due_tick < last_due
		last_due = entry.due_tick
	if needs_tidying:
		_tidy()


## Makes every entry one that has not been sent.
func start_anew(is_new_epoch: bool) -> void:
	_drop(func(entry: Entry) -> bool: return entry.request["type"] == "listen")
	for entry in entries:
		entry.due_tick = NEVER
		entry.end = NEVER
		if is_new_epoch:
			entry.request.erase("at_tick")
	is_at_rest = false


func settle(settled: Dictionary) -> void:
	_drop(
		func(entry: Entry) -> bool:
			var is_covered: bool = entry.subject == BINDINGS and entry.end <= settled["ack"]
			return is_covered and entry.sent_at_tick <= settled["tick"]
	)
	_put_first({"type": "load_bindings", "text": settled["text"], "keep": true})


## What a daemon without `game` says of bindings. [param table_tick] is that of its last reload.
func note_rebound(line: Dictionary, table_tick: int) -> void:
	var of_action := entries.filter(
		func(entry: Entry) -> bool: return entry.request.get("action", "") == line["action"]
	)
	var last := of_action.rfind_custom(
		func(entry: Entry) -> bool:
			var is_in_force := entry.due_tick != NEVER and entry.at_tick() < 0
			if entry.request["type"] == "listen" and is_in_force:
				return true
			return entry.due_tick < line["tick"] and line["tick"] != table_tick
	)
	if last >= 0:
		_drop(of_action.slice(0, last + 1).has)
		_put_first({"type": "rebind", "action": line["action"], "bind": line["bind"]})


func _append(entry: Entry, end: int) -> void:
	entry.note_sent(end)
	_drop(entry.replaces)
	entries.append(entry)
	is_at_rest = false
	if entries.size() > MAX_ENTRIES:
		var last_of := {}
		for each in entries:
			last_of[each.subject] = each
		var is_spare := func(each: Entry) -> bool: return last_of[each.subject] != each
		entries.remove_at(maxi(entries.find_custom(is_spare), 0))


func _put_first(request: Dictionary) -> void:
	var entry := Entry.new(request, BINDINGS)
	entry.end = 0
	entry.due_tick = -1
	entries.push_front(entry)


func _drop(is_dropped: Callable) -> void:
	for index in range(entries.size() - 1, -1, -1):
		if is_dropped.call(entries[index]):
			entries.remove_at(index)


## Sorts by due tick, keeping the order of equals, and drops what a later entry replaces.
func _tidy() -> void:
	var order: Array[Array] = []
	for index in entries.size():
		order.append([entries[index].due_tick, index])
	order.sort()
	order.reverse()
	var kept: Array[Entry] = []
	var seen := {}
	for place in order:
		var entry := entries[place[1]]
		var likeness := [entry.subject, entry.at_tick()]
		if entry.subject == BINDINGS or not seen.has(likeness):
			seen[likeness] = true
			kept.append(entry)
	kept.reverse()
	entries = kept
