extends "program.gd"
## Presses jump while the project's hero has no floor, and tells whether it goes on falling.


func _initialize() -> void:
	for action: String in ["jump", "move_left", "move_right"]:
		InputMap.add_action(action)
	await process_frame
	var hero: CharacterBody2D = load("res://hero.gd").new()
	root.add_child(hero)
	Input.action_press("jump")
	var was_pressed := false
	for _step in 3:
		await physics_frame
		was_pressed = was_pressed or Input.is_action_just_pressed("jump")
	say({"was_pressed": was_pressed, "is_falling": hero.velocity.y > 0})
	end()
