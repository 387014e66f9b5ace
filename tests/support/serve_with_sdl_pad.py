"""serve_with_sdl_pad.py FIFO ARG...: `inputd ARG...`, with a virtual SDL pad in its process.

Each line written to the FIFO is `plug`, or a method of VirtualPad and its numbers. `feel`
presses the north button once the pad has rumbled with these two strengths.
"""

import sys
import threading
from pathlib import Path

from inputd.cli import main


def obey(fifo):
    with fifo.open() as lines:
        from tests.support.sdl import NORTH, VirtualPad  # by now the source has set pygame up

        for verb, *numbers in map(str.split, lines):
            if verb == "plug":
                pad = VirtualPad(motors=True)
            elif verb == "feel":
                assert pad.rumbles.get() == tuple(map(int, numbers))
                pad.press(NORTH)
            else:
                getattr(pad, verb)(*map(int, numbers))


if __name__ == "__main__":
    threading.Thread(target=obey, args=[Path(sys.argv.pop(1))], daemon=True).start()
    main()
