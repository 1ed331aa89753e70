"""`python -m imagine_api` is the `imagine` command."""

from imagine_api.cli import main

main()
