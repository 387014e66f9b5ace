import pytest
from hypothesis import given
from hypothesis import strategies as st

from inputd.core.config import parse_config
from inputd.core.events import Identity, Plug, Report, Unplug
from inputd.core.pads.seating import Seating
from inputd_protocol.table import MAX_PLAYERS

LEFT, RIGHT = Identity("Twin", port="usb-1"), Identity("Twin", port="usb-2")
OTHER = Identity("Other", serial="aa:bb")
KEYBOARD = Identity("Keys", keyboard=True)
MOUSE = Identity("Mouse", mouse=True)


def config(rules=""):
    return parse_config(f'[actions]\njump = "south"\n{rules}', "test.toml")


def seat(seating, pad, identity, player=None):
    """Plug a pad in, and give the seat that it gets."""
    events = seating.route(Plug(0, pad, identity, player))
    return events[-1].player if events else None


def seated(*identities, rules=""):
    seating = Seating(config(rules))
    for pad, identity in zip("abcd", identities, strict=False):
        seat(seating, pad, identity)
    return seating


def seats(seating):
    return {plug.pad: plug.player for plug in seating.pads()}


def unplug(seating, *pads):
    for pad in pads:
        seating.route(Unplug(0, pad))


def test_pads_take_seats_as_they_appear():
    assert seats(seated(LEFT, RIGHT, OTHER)) == {"a": 1, "b": 2, "c": 3}


@pytest.mark.parametrize(
    "twins", [(LEFT, RIGHT), (Identity("Twin", serial="1"), Identity("Twin", serial="2"))]
)
def test_twins_get_their_own_seats_back_in_either_order(twins):
    seating = seated(*twins)
    unplug(seating, "a", "b")
    assert [seat(seating, "c", twins[1]), seat(seating, "d", twins[0])] == [2, 1]


def test_a_pad_gets_its_seat_back_in_another_port():
    seating = seated(OTHER, LEFT)
    unplug(seating, "a", "b")
    assert seat(seating, "c", RIGHT) == 2


def test_a_pad_with_another_serial_is_another_pad():
    seating = seated(LEFT, OTHER)
    unplug(seating, "a", "b")
    assert seat(seating, "c", Identity("Other", serial="cc:dd")) == 1


def test_a_spare_pad_takes_over_the_seat_of_a_flat_one():
    seating = seated(OTHER, RIGHT)
    unplug(seating, "a")
    assert seat(seating, "spare", Identity("Spare")) == 1
    assert seat(seating, "a", OTHER) == 3


def test_only_a_pads_last_seat_is_remembered():
    seating = seated(OTHER)
    unplug(seating, "a")
    seat(seating, "spare", LEFT)
    assert seat(seating, "a", OTHER) == 2
    unplug(seating, "spare", "a")
    assert seat(seating, "a", OTHER) == 2


@pytest.mark.parametrize("pattern", ['serial = "AA:*"', 'port = "usb-?"', 'name = "pinned"'])
def test_a_pinned_seat_waits_for_its_pad(pattern):
    seating = seated(Identity("First"), rules=f"[pads.mine]\n{pattern}\nseat = 1")
    seat(seating, "b", Identity("Pinned", "aa:bb", "usb-1"))
    assert seats(seating) == {"a": 2, "b": 1}


def test_nothing_of_an_ignored_pad_passes():
    seating = Seating(config('[pads.no]\nname = "Other"\nignore = true'))
    events = [Plug(0, "a", OTHER), Report(1, "a", {"south": 1.0}), Unplug(2, "a")]
    assert [seating.route(event) for event in events] == [[], [], []]


def test_a_plug_that_names_its_player_keeps_it():
    seating = seated(LEFT, rules='[pads.no]\nname = "Other"\nignore = true')
    assert seat(seating, "script", OTHER, player=1) == 1
    assert seating.configure(5, config("[pads.all]\nseat = 3"))[-1].pad == "a"
    assert seats(seating) == {"script": 1, "a": 3}


def test_reserved_seats_are_passed_over():
    seating = seated()
    seating.reserve({1, 3})
    assert [seat(seating, "a", LEFT), seat(seating, "b", RIGHT)] == [2, 4]


def test_a_pinned_keyboard_shares_its_seat_with_a_pad():
    seating = seated(KEYBOARD, LEFT, rules="[pads.keys]\nkeyboard = true\nseat = 1")
    assert seats(seating) == {"a": 1, "b": 1}


def test_the_keyboards_of_an_unpinned_rule_have_one_seat_to_themselves():
    other_half = Identity("Keys, second interface", keyboard=True)
    seating = seated(KEYBOARD, LEFT, other_half, rules="[pads.keys]\nkeyboard = true")
    assert seats(seating) == {"a": 1, "b": 2, "c": 1}


def test_a_move_is_an_unplug_and_a_plug_with_what_is_held():
    seating = seated(LEFT)
    seating.route(Report(1, "a", {"south": 1.0, "left_x": 0.5}))
    assert seating.move(9, 1, 4) == [
        Unplug(9, "a"),
        Plug(9, "a", LEFT, 4, {"south": 1.0, "left_x": 0.5}),
    ]


def test_a_swap_empties_both_seats_before_it_fills_them():
    assert seated(LEFT, RIGHT).move(9, 1, 2) == [
        Unplug(9, "a"),
        Unplug(9, "b"),
        Plug(9, "a", LEFT, 2),
        Plug(9, "b", RIGHT, 1),
    ]


def test_a_report_read_after_a_move_is_not_stamped_before_it():
    seating = seated(LEFT)
    seating.move(9, 1, 2)
    assert seating.route(Report(7, "a", {"south": 1.0})) == [Report(9, "a", {"south": 1.0})]


def test_a_moved_pad_comes_back_to_its_new_seat():
    seating = seated(LEFT)
    seating.move(0, 1, 3)
    unplug(seating, "a")
    assert seat(seating, "a", LEFT) == 3


def test_a_move_to_the_same_seat_changes_nothing():
    assert seated(LEFT).move(9, 1, 1) == []


@pytest.mark.parametrize(
    ("from_seat", "to_seat", "cause"),
    [(2, 1, "no pad is in seat 2"), (1, 0, "no seat 0"), (1, 65, "no seat 65")],
)
def test_an_impossible_move_is_refused(from_seat, to_seat, cause):
    with pytest.raises(ValueError, match=cause):
        seated(LEFT).move(0, from_seat, to_seat)


def test_a_reload_that_changes_no_rule_undoes_no_move():
    rules = '[pads.mine]\nname = "Other"\nseat = 1'
    seating = seated(OTHER, LEFT, rules=rules)
    seating.move(0, 1, 2)
    assert seating.configure(5, config(rules)) == []


def test_a_new_pin_moves_its_pad_and_whoever_sat_there():
    seating = seated(LEFT, RIGHT, OTHER)
    events = seating.configure(5, config('[pads.mine]\nname = "Other"\nseat = 1'))
    assert {event.pad for event in events} == {"a", "c"}
    assert seats(seating) == {"c": 1, "b": 2, "a": 3}


def test_a_reload_ignores_a_pad_and_another_takes_it_back():
    seating = seated(OTHER)
    assert seating.configure(5, config("[pads.all]\nignore = true")) == [Unplug(5, "a")]
    seating.route(Report(6, "a", {"south": 1.0}))
    assert seating.configure(7, config()) == [Plug(7, "a", OTHER, 1, {"south": 1.0})]


def test_a_pad_with_no_seat_left_gets_the_next_that_is_freed():
    seating = seated()
    for number in range(MAX_PLAYERS):
        seat(seating, str(number), LEFT)
    assert seat(seating, "late", OTHER) is None
    assert seating.route(Unplug(3, "6")) == [Unplug(3, "6"), Plug(3, "late", OTHER, 7)]


PADS, SEATS = st.sampled_from("abcd"), st.integers(1, 4)
CONFIGS = [
    config(),
    config('[pads.x]\nname = "Other"\nseat = 2'),
    config('[pads.x]\nport = "usb-1"\nignore = true'),
]
STEPS = st.one_of(
    st.tuples(st.just(Plug), PADS, st.sampled_from([LEFT, RIGHT, OTHER])),
    st.tuples(st.just(Unplug), PADS),
    st.tuples(st.just(Report), PADS, st.fixed_dictionaries({"south": st.sampled_from([0, 1])})),
    st.tuples(st.just("move"), SEATS, SEATS),
    st.tuples(st.just("configure"), st.sampled_from(CONFIGS)),
)


@given(st.lists(STEPS, max_size=30))
def test_whoever_follows_the_events_knows_every_seat_and_what_is_held(steps):
    seating, known = seated(), {}
    for time_ns, (step, *arguments) in enumerate(steps):
        if step == "move" and arguments[0] not in seats(seating).values():
            continue
        if isinstance(step, str):
            events = getattr(seating, step)(time_ns, *arguments)
        else:
            events = seating.route(step(time_ns, *arguments))
        for event in events:
            assert (event.pad in known) != isinstance(event, Plug)
            if isinstance(event, Plug):
                known[event.pad] = event.player, dict(event.values)
            elif isinstance(event, Report):
                known[event.pad][1].update(event.values)
            else:
                del known[event.pad]
        assert known == {plug.pad: (plug.player, plug.values) for plug in seating.pads()}


@pytest.mark.parametrize("order", [(MOUSE, LEFT), (LEFT, MOUSE)])
def test_a_pinned_mouse_shares_its_seat_with_a_pad(order):
    assert seats(seated(*order, rules="[pads.desk]\nmouse = true\nseat = 1")) == {"a": 1, "b": 1}


def test_the_mice_of_an_unpinned_rule_have_one_seat_to_themselves():
    seating = seated(MOUSE, LEFT, Identity("Ball", mouse=True), rules="[pads.desk]\nmouse = true")
    assert seats(seating) == {"a": 1, "b": 2, "c": 1}


def test_a_reload_that_pins_a_mouse_leaves_the_pad_in_that_seat():
    seating = seated(LEFT, MOUSE, rules="[pads.desk]\nmouse = true")
    seating.configure(9, config("[pads.desk]\nmouse = true\nseat = 1"))
    assert seats(seating) == {"a": 1, "b": 1}
