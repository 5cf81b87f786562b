"""`python -m incdb`."""

from incdb.cli import main

main()
