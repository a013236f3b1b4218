"""`python -m server` is the `phraselab` command."""

from server.main import main

if __name__ == "__main__":
    main()
