extends XRInterfaceExtension
## A device that tracks and draws nothing. frame_hook.gd says what it is for.

signal processed


func _get_name() -> StringName:
	return &"inputd"


func _get_capabilities() -> int:
	return XR_NONE


func _is_initialized() -> bool:
	return true


func _process() -> void:
	processed.emit()
