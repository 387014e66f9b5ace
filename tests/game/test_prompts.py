import pytest

from inputd_client import DeviceChange
from tests.support.stepped import Sim

CONFIG = """
flags.facing_right = true
axes.move = ["dpad", { left = "key_a", right = "key_d", up = "key_w", down = "key_s" }]
axes.look = ["mouse", "gyro", "right_stick"]
axes.turn = ["left_x", { negative = "key_q", positive = "key_e" }]
[actions]
jump = ["south", "key_space"]
super = ["lb+@jump", "key_a+key_ctrl"]
pad_only = "back"
start = "any_button"
fireball.sequence = ["down", "down_forward", "forward+@jump"]
"""
NAMES = ("jump", "super", "pad_only", "start", "move", "move.up", "look", "turn")


@pytest.mark.parametrize(
    ("family", "prompts"),
    [
        ("xbox", "A|LB+A|View|Any button|D-pad|D-pad up|Right stick|Left stick X"),
        ("playstation", "Cross|L1+Cross|Share|Any button|D-pad|D-pad up|Right stick|Left stick X"),
        ("nintendo", "B|L+B|Minus|Any button|D-pad|D-pad up|Right stick|Left stick X"),
        (
            "generic",
            "South|Left shoulder+South|Back|Any button|D-pad|D-pad up|Right stick|Left stick X",
        ),
        ("keyboard", "Space|Ctrl+A||Any key|WASD|W|Mouse|Q/E"),
    ],
)
def test_a_prompt_is_what_the_device_has_printed_on_it(family, prompts):
    sim = Sim(CONFIG)
    sim.pad().plug(family)
    sim.step()
    assert (sim.family(), "|".join(map(sim.prompt, NAMES))) == (family, prompts)


def test_a_sequence_prompts_its_steps():
    assert Sim(CONFIG).prompt("fireball") == "Down, Down-forward, Forward+Space"


def test_the_family_follows_use_and_not_drift():
    sim = Sim(CONFIG)
    pad = sim.pad()
    assert sim.family() == "keyboard"
    for deed, family in [
        (lambda: pad.plug("xbox"), "xbox"),
        (lambda: sim.move("mouse", 1, 0), None),
        (lambda: sim.move("mouse", 9, 0), "keyboard"),
        (lambda: pad.set(left_x=0.3), None),
        (lambda: pad.set(left_x=0.9), "xbox"),
        (lambda: sim.input(key_w=1), "keyboard"),
        (lambda: pad.plug("nintendo"), None),
        (lambda: pad.tap("north"), "nintendo"),
    ]:
        deed()
        assert [line.family for line in sim.told(DeviceChange)] == [family] * bool(family)


def test_one_generic_pad_gives_no_line():
    sim = Sim(CONFIG)
    sim.pad().tap("south")
    assert (sim.told(DeviceChange, ticks=9), sim.family()) == ([], "generic")


def test_keys_go_by_place_and_prompt_by_label(sim):
    sim.key_labels({"key_w": "Z", "key_a": "Q"})
    sim.step()
    assert (sim.prompt("move"), sim.bindings("move.up")) == ("ZQSD", ("left_stick_up", "key_w"))
    assert sim.prompt("move", player=2) == "Arrows"
    sim.key_labels({"key_a": ""})
    sim.step()
    assert sim.prompt("move") == "ZASD"


def test_bindings_are_written_as_in_a_config_and_can_be_given_back():
    sim = Sim(CONFIG)
    before = {name: sim.bindings(name) for name in NAMES}
    assert before["super"] == ("@jump+left_shoulder", "key_a+key_ctrl")
    assert before["turn"] == ("left_x", '{ negative = "key_q", positive = "key_e" }')
    for name, bindings in before.items():
        sim.rebind(name, bindings)
    sim.step()
    assert {name: sim.bindings(name) for name in NAMES} == before


def test_an_edge_names_the_binding_behind_it():
    sim = Sim('actions.a = { bind = "south+lb", cooldown = "1s", duration = "1t", buffer = 0 }')
    for _ in range(2):
        sim.pad().tap("lb", "south")
    assert [(edge.kind, edge.control) for edge in sim.step(20)] == [
        *((kind, "left_shoulder+south") for kind in ("begin", "trigger")),
        ("end", None),
        ("missed", "left_shoulder+south"),
    ]
