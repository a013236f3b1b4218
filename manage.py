#!/usr/bin/env python
"""Django's usual entry point: the same as the `phraselab` command."""

from server.main import main

if __name__ == "__main__":
    main()
