import sys


def run() -> int:
    """Imports the engine here, since that takes long enough for Ctrl+C to come first."""
    try:
        from explorer.cli import main

        return main()
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(run())
