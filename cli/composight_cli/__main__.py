"""`python -m composight_cli` is `composight`."""

from composight_cli.main import main

main()
