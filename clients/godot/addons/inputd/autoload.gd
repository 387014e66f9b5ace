extends "client.gd"
## The autoload [code]Inputd[/code]: an [InputdClient] that the project's settings describe.


func _init() -> void:
	super()
	auto_open = _Settings.of_project("connection/auto_open")
	player = _Settings.of_project("connection/player")
	sync = _Settings.of_project("connection/sync")
	pass_window = _Settings.of_project("input/pass_window")
	feed_input = _Settings.of_project("input/feed_input")
	input_names.assign(_Settings.of_project("input/names"))
	daemon_program = _Settings.of_project("daemon/program")
	daemon_arguments = PackedStringArray(_Settings.of_project("daemon/arguments"))
