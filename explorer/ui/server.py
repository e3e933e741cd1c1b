"""Serving the app from the command line."""

from explorer.samples import SITE


def serve(host: str, port: int, base_path: str = "") -> None:
    from streamlit.web import cli

    flags = {"address": host, "port": port, "baseUrlPath": base_path or ""}
    cli.main(["run", str(SITE / "app.py"), *(f"--server.{name}={value}" for name, value in flags.items())])
