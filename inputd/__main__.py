from inputd.cli import main

main()
