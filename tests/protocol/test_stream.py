from hypothesis import given
from hypothesis import strategies as st

from inputd_protocol.wire.limits import WINDOW_BYTES
from inputd_protocol.wire.stream import Receiver, ReplayWindow, Sender


@given(st.lists(st.binary(max_size=20), max_size=8), st.randoms(use_true_random=False))
def test_messages_come_out_whole_from_pieces_in_any_order(messages, random):
    stream = b"".join(len(message).to_bytes(2) + message for message in messages)
    pieces = [(at, stream[at : at + random.randint(3, 9)]) for at in range(0, len(stream), 3)] * 2
    random.shuffle(pieces)
    receiver = Receiver()
    assert [message for piece in pieces for message in receiver.receive(*piece)] == messages
    assert receiver.ack == len(stream)


def test_piece_beyond_the_window_is_not_kept():
    receiver = Receiver()
    receiver.receive(WINDOW_BYTES, b"\0")
    receiver.receive(2**63, b"\0")
    receiver.receive(0, b"\xff" * WINDOW_BYTES)
    assert receiver.ack == WINDOW_BYTES


def test_sender_keeps_to_its_window_and_ignores_an_ack_for_what_it_never_sent():
    sender = Sender()
    sender.backlog += bytes(2 * WINDOW_BYTES)
    assert sum(len(data) for _, data in sender.due(0)) == WINDOW_BYTES
    sender.acknowledge(0, WINDOW_BYTES + 1)
    assert (sender.offset, sender.due(0)) == (0, [])


def test_a_client_resends_after_2_4_and_8_ms():
    sender = Sender()
    sender.backlog += b"request"
    sent_ms = [ms for ms in range(100) if sender.due(ms * 1_000_000)]
    assert sent_ms == [0, 2, 6, 14, 30, 62, 94]


def test_each_counter_passes_once_in_any_order_within_the_window():
    window = ReplayWindow()
    counters = [0, 2, 1, 2, 1, 1026, 3, 2, 2**64 - 1, 1027]
    assert [counter for counter in counters if window.admit(counter)] == [2, 1, 1026, 3, 2**64 - 1]
