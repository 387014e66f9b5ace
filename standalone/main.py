"""Where the standalone program starts."""

import sys

if sys.argv[1:2] == ["inputd.bridges.dsu.undertaker"]:
    from inputd.bridges.dsu import undertaker

    undertaker.main(sys.argv[2:])
else:
    from inputd.cli import main

    main(prog_name="inputd")
