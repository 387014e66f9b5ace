extends CharacterBody2D
## It reads Godot's own [Input]. The buffer, coyote time and the dash's timers are in inputd.toml.

signal jumped

const RUN_SPEED := 240.0
const DASH_SPEED := 640.0
const JUMP_SPEED := 560.0
const GRAVITY := 1800.0
const PIT_Y := 600.0

var _facing := 1.0

@onready var _start := position


func _physics_process(delta: float) -> void:
	var lean := Input.get_axis("move_left", "move_right")
	if lean:
		_facing = signf(lean)
	velocity = Vector2(lean * RUN_SPEED, velocity.y + GRAVITY * delta)

	# The daemon gives a jump only when it may happen. Without one, the game has to see to that.
	if Input.is_action_just_pressed("jump") and (Inputd.has_daemon() or is_on_floor()):
		velocity.y = -JUMP_SPEED
		jumped.emit()
	if Input.is_action_just_released("jump") and velocity.y < 0:
		velocity.y /= 2
	if Input.is_action_pressed("dash"):
		velocity = Vector2(_facing * DASH_SPEED, 0)

	move_and_slide()
	Inputd.set_flag("grounded", is_on_floor())
	if position.y > PIT_Y:
		position = _start
		velocity = Vector2.ZERO
