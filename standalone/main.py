"""Where the standalone program starts."""

from inputd.cli import main

main(prog_name="inputd")
