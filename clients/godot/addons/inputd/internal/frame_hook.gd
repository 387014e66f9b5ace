extends RefCounted
## Tells when a frame starts: after the window's events, and before the frame's physics.
##
## [Input] dates a press to the next step of physics that starts. So one that is fed from
## [code]_physics_process[/code] or [signal SceneTree.physics_frame] is a step late, and one fed
## from [code]_process[/code] has waited through the frame's drawing. The only script that Godot
## runs in between is that of a tracking device. In a build without XR, the tree's signals serve.

signal frame_started
signal physics_step_started

var _tracker: RefCounted
var _frame := -1


func attach(tree: SceneTree) -> void:
	tree.physics_frame.connect(_on_physics_frame)
	tree.process_frame.connect(_start_frame)
	if ClassDB.class_exists("XRInterfaceExtension"):
		if not _tracker:
			_tracker = load(get_script().resource_path.get_base_dir().path_join("tracker.gd")).new()
			_tracker.processed.connect(_start_frame)
		Engine.get_singleton("XRServer").add_interface(_tracker)


func detach(tree: SceneTree) -> void:
	tree.physics_frame.disconnect(_on_physics_frame)
	tree.process_frame.disconnect(_start_frame)
	if _tracker:
		Engine.get_singleton("XRServer").remove_interface(_tracker)


func _start_frame() -> void:
	if _frame != Engine.get_process_frames():
		_frame = Engine.get_process_frames()
		frame_started.emit()


func _on_physics_frame() -> void:
	_start_frame()
	physics_step_started.emit()
