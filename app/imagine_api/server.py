"""Running the API on a socket, with workers of its own if there is no Redis."""

import logging
import socket
from threading import Thread
from types import FrameType

import uvicorn

from imagine_api.app import create_app
from imagine_api.guard import is_loopback
from imagine_api.service import Service
from imagine_models.errors import InputError
from imagine_workers.errors import Unavailable
from imagine_workers.settings import Settings
from imagine_workers.worker import Pool

log = logging.getLogger(__name__)

KEEP_ALIVE_SECONDS = 75  # longer than load balancers keep an idle connection, or they would meet closed ones


class _Server(uvicorn.Server):
    """On a signal the workers drain first, so that clients still get the results of the jobs in hand."""

    def __init__(self, service: Service, pool: Pool) -> None:
        super().__init__(
            uvicorn.Config(
                create_app(service),
                log_config=None,
                access_log=False,
                server_header=False,
                ws="none",
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=int(service.settings.drain_seconds),
            )
        )
        self._service, self._pool = service, pool
        Thread(target=self._follow_pool, daemon=True).start()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.force_exit = self.should_exit
        self._pool.drain()

    def _follow_pool(self) -> None:
        self._pool.stopped.wait()
        self._service.closing.set()
        self.should_exit = True


def run_server(settings: Settings, host: str, port: int) -> None:
    if not (is_loopback(host) or settings.api_keys or settings.allow_anonymous):
        raise InputError(
            "keys_required",
            f"--host {host} lets other machines in. Set IMAGINE_API_KEYS, or IMAGINE_ALLOW_ANONYMOUS=true if "
            "something else keeps strangers out.",
        )
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except OSError as error:
        raise Unavailable("address_unusable", f"Cannot listen on {host}:{port}. Choose another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a small reply waits 40 ms behind its headers
    service = Service(settings)
    default_workers = 0 if settings.redis_url else 1
    pool = Pool(service, default_workers if settings.workers is None else settings.workers)
    server = _Server(service, pool)
    pool.start()
    log.info("Serving on http://%s:%d", f"[{host}]" if ipv6 else host, listener.getsockname()[1])
    server.run([listener])
    pool.join()
