"""Starting the app from the command."""

import socket
from argparse import Namespace
from contextlib import suppress

import click
from streamlit.web import cli

from metriclab.errors import InputError
from metriclab.locations import APP_FOLDER
from metriclab.reading.options import reading_options
from metriclab.ui.server.hosting import keep_to_this_machine, own_names


def launch(args: Namespace) -> None:
    _check_address(args.host, args.port or 0)
    if args.paths:
        from metriclab.ui.workspaces import open_at_start

        open_at_start(args.paths, reading_options(args))
    flags = [f"--server.address={args.host}", f"--server.baseUrlPath={args.base_path}"]
    flags += [f"--server.allowedHosts={name}" for name in [*own_names(args.host), *args.allow_host]]
    flags += [f"--server.port={args.port}"] if args.port else []
    flags += ["--server.headless=true"] if args.no_browser else []
    keep_to_this_machine()
    with suppress(click.Abort):  # Ctrl-C is how the app is meant to end
        cli.main(["run", str(APP_FOLDER / "app.py"), *flags], standalone_mode=False)


def _check_address(host: str, port: int) -> None:
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Change --host or --port."
        ) from None
