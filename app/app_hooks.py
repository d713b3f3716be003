"""What `panel serve app` runs once, before any visitor."""

from warplens.app.shell import prepare_to_serve


def on_server_loaded(_: object) -> None:
    prepare_to_serve()
