extends RefCounted
## All that the protocol needs of the machine: a socket, the daemon's address, a clock and chance.

const RETRY_NS := 500_000_000
const LOOKUP_NS := 5_000_000_000
const DOZE_US := 50
const MAX_DOZE_NS := 200_000  # what such a sleep may really take
const QUEUE_BYTES := 1 << 20  # more than the system keeps during a hitch, or Godot would warn

var host: String
var port: int

var _socket: PacketPeerUDP
var _ip := ""
var _has_heard := false  # on this socket
var _own_ips := PackedStringArray()
var _lookup := IP.RESOLVER_INVALID_ID
var _lookup_ns := 0
var _check_ns := 0
var _spins := OS.has_feature("windows")  # its shortest sleep is a millisecond or more


func _init(daemon_host: String, daemon_port: int) -> void:
	host = daemon_host
	port = daemon_port


static func is_loopback(address: String) -> bool:
	if address.is_valid_ip_address():
		return address.begins_with("127.") or address in ["::1", "0:0:0:0:0:0:0:1"]
	return address == "localhost"


func now_ns() -> int:
	return Time.get_ticks_usec() * 1000


func new_id() -> int:
	return Crypto.new().generate_random_bytes(8).decode_s64(0)


## Sleeps briefly, unless that could take longer than is left.
func doze(left_ns: int) -> void:
	if not _spins and left_ns > MAX_DOZE_NS:
		OS.delay_usec(DOZE_US)


func has_address() -> bool:
	return not _ip.is_empty()


func send(datagram: PackedByteArray) -> void:
	if _socket:
		_socket.put_packet(datagram)


func receive() -> Array[PackedByteArray]:
	var datagrams: Array[PackedByteArray] = []
	if _socket:
		# The count is -1 if the system had an error to tell, such as "connection refused".
		for _index in _socket.get_available_packet_count():
			datagrams.append(_socket.get_packet())
			_has_heard = true
	return datagrams


## Follows the daemon's name and this machine's addresses. True if the socket is a new one.
func renew(now: int) -> bool:
	var ip := host if host.is_valid_ip_address() else _look_up(now)
	if ip.is_empty() or (ip == _ip and now < _check_ns):
		return false
	_check_ns = now + RETRY_NS
	var own_ips := PackedStringArray() if is_loopback(ip) else IP.get_local_addresses()
	if ip == _ip and own_ips == _own_ips:
		return false
	_ip = ip
	_own_ips = own_ips
	_has_heard = false
	_socket = PacketPeerUDP.new()
	var local_ip := "::" if ":" in ip else "0.0.0.0"
	if is_loopback(ip):  # so that no firewall asks the player
		local_ip = ip if ":" in ip else "127.0.0.1"
	if _socket.bind(0, local_ip, QUEUE_BYTES) != OK or _socket.connect_to_host(ip, port) != OK:
		_socket = null
	return true


func close() -> void:
	_socket = null
	_end_lookup()


## The address to use. Godot looks names up on a thread, so this never waits.
func _look_up(now: int) -> String:
	if _lookup == IP.RESOLVER_INVALID_ID:
		if now >= _lookup_ns:
			_lookup_ns = now + RETRY_NS
			IP.clear_cache(host)
			_lookup = IP.resolve_hostname_queue_item(host)
		return _ip
	var status := IP.get_resolve_item_status(_lookup)
	if status == IP.RESOLVER_STATUS_WAITING:
		return _ip
	var found := IP.get_resolve_item_addresses(_lookup) if status == IP.RESOLVER_STATUS_DONE else []
	_end_lookup()
	if found.is_empty():
		return _ip
	_lookup_ns = now + LOOKUP_NS
	if _has_heard and _ip in found:
		return _ip
	# A daemon listens on IPv4 unless told otherwise. The others get their turn if nothing answers.
	var ordered := found.filter(func(ip: String) -> bool: return ":" not in ip)
	ordered += found.filter(func(ip: String) -> bool: return ":" in ip)
	return ordered[(ordered.find(_ip) + 1) % ordered.size()]


func _end_lookup() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)
		_lookup = IP.RESOLVER_INVALID_ID
