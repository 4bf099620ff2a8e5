"""`truelift mcp` and `plugin-dir`."""

from pathlib import Path

from truelift import console


def mcp() -> None:
    """Serve the engine to an MCP client on stdin and stdout."""
    from truelift.mcp_server import build_server

    build_server().serve()


def plugin_dir() -> None:
    """Print the folder of the Claude Code plugin. Give it to `claude --plugin-dir`."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "plugin"  # a wheel has it here, and a clone beside src/
    console.emit(str(packaged if packaged.is_dir() else package.parents[1] / "plugin"))
