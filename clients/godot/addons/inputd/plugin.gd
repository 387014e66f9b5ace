@tool
extends EditorPlugin
## Adds the autoload and the project's settings, and puts the config in exported games.

const Settings := preload("internal/settings.gd")

const AUTOLOAD := "Inputd"
const HINTS := {
	"connection/player": [PROPERTY_HINT_RANGE, "0,64"],
	"connection/config": [PROPERTY_HINT_FILE_PATH, "*.toml"],
	"input/names": [PROPERTY_HINT_DICTIONARY_TYPE, "String;String"],
}


## Godot exports only resources, and a config is none.
class ConfigExport:
	extends EditorExportPlugin

	func _get_name() -> String:
		return "inputd"

	func _export_begin(_tags: PackedStringArray, _debug: bool, _to: String, _flags: int) -> void:
		var path: String = get_export_preset().get_project_setting("inputd/connection/config")
		if path.begins_with("res://") and FileAccess.file_exists(path):
			add_file(path, FileAccess.get_file_as_bytes(path), false)


var _export := ConfigExport.new()


func _enable_plugin() -> void:
	add_autoload_singleton(AUTOLOAD, "autoload.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton(AUTOLOAD)


func _enter_tree() -> void:
	for setting: String in Settings.DEFAULTS:
		_declare(setting, Settings.DEFAULTS[setting])
	add_export_plugin(_export)


func _exit_tree() -> void:
	remove_export_plugin(_export)


func _declare(setting: String, default: Variant) -> void:
	var path := Settings.PREFIX + setting
	if default is Array:
		default = PackedStringArray()
	elif default is Dictionary:
		default = {}  # a constant's is read-only
	if not ProjectSettings.has_setting(path):
		ProjectSettings.set_setting(path, default)
	var hint: Array = HINTS.get(setting, [PROPERTY_HINT_NONE, ""])
	var info := {"name": path, "type": typeof(default), "hint": hint[0], "hint_string": hint[1]}
	ProjectSettings.add_property_info(info)
	ProjectSettings.set_initial_value(path, default)
	ProjectSettings.set_as_basic(path, true)
