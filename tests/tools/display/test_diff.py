from inputd.tools.display.diff import compare, to_object, to_rows
from tests.support.play import play

ATTACK = 'actions.attack = {{ bind = "{}", duration = "{}", buffer = "{}" }}\n'
SCRIPT = "0 tap west\n100ms tap west\n1s tap west"


def compared(before, after, script=SCRIPT, slack_ns=0):
    return compare(play(before, script), play(after, script), slack_ns)


def attack(bind="west", duration="300ms", buffer="150ms"):
    return ATTACK.format(bind, duration, buffer)


def test_a_press_that_a_longer_buffer_saves_is_listed_alone():
    comparison = compared(attack(), attack(buffer="250ms"))
    assert list(to_rows(comparison)) == [
        "   0.100s  p1  attack  missed (the previous one was still going)"
        "  ->  triggers after 200 ms",
        "Presses that fare differently: 1 of 3 (1 gained, 0 lost).",
    ]
    assert to_object(comparison.differences[0]) == {
        "input_ns": 100_000_000,
        "player": 1,
        "action": "attack",
        "stroke": 1,
        "before": {"outcome": "missed", "reason": "busy"},
        "after": {"outcome": "trigger", "trigger_ns": 300_000_000},
    }


def test_a_press_that_triggers_at_another_time_fares_differently():
    rows = list(to_rows(compared(attack(duration="200ms"), attack(duration="150ms"))))
    assert rows[0].endswith("triggers after 100 ms  ->  triggers after 50 ms")
    assert rows[1].endswith("1 of 3 (0 gained, 0 lost).")


def test_other_activation_numbers_and_durations_alone_are_no_difference():
    after = attack(duration="400ms") + 'actions.kick = { bind = "west", priority = 1 }'
    differences = compared(attack(), after).differences
    assert [(each.key.action, each.before) for each in differences] == [("kick", None)] * 3


def test_a_press_that_is_no_longer_bound_is_lost():
    rows = list(to_rows(compared(attack(), attack(bind="east"))))
    assert rows[0].endswith("triggers after 0 ms  ->  nothing")
    assert rows[-1].endswith("3 of 3 (0 gained, 2 lost).")


def test_a_press_that_is_now_interrupted_fares_differently():
    dodge = 'actions.dodge = "east"\n'
    cancellable = attack().replace(" }", ', interrupted_by = "dodge" }')
    rows = to_rows(compared(dodge + attack(), dodge + cancellable, "0 tap west\n5t tap east"))
    assert next(rows).endswith("->  triggers after 0 ms, is interrupted (dodge cut in)")


def test_the_repeats_of_one_press_are_matched_in_order():
    fire = 'actions.fire = {{ bind = "west", trigger = "repeat", repeat_interval = "{}" }}'
    comparison = compared(fire.format("100ms"), fire.format("200ms"), "0 tap west 550ms")
    assert comparison.alike == 2
    assert [(each.key.renewal, each.after is None) for each in comparison.differences] == [
        (2, False),
        (3, True),
    ]


def test_the_same_config_gives_no_difference():
    assert list(to_rows(compared(attack(), attack()))) == ["No press fares differently, of 3."]


def test_a_trigger_that_crosses_its_threshold_earlier_is_one_press_that_moved():
    config = 'triggers.threshold = {}\nactions.fire = "right_trigger"'
    pulls = (0, 0.3), (2, 0.9), (20, 0), (60, 0.3), (70, 0)
    script = "\n".join(f"{tick}t set right_trigger {depth}" for tick, depth in pulls)
    runs = config.format(0.5), config.format(0.2), script
    moved, _, total = to_rows(compared(*runs))
    assert moved.endswith("triggers after 33 ms  ->  triggers after 0 ms")
    assert total.endswith("2 of 2 (1 gained, 0 lost).")
    assert compared(*runs, slack_ns=50_000_000).alike == 1
