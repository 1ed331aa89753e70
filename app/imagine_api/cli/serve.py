"""`imagine serve`."""

from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs IMAGINE_API_KEYS.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the API and the web page. With no IMAGINE_REDIS_URL, also run a queue and a worker."""
    from imagine_api.server import run_server
    from imagine_workers.process import running

    with running() as settings:
        run_server(settings, host, port)
