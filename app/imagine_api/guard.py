"""Who may ask, and how much they may send. All of it is decided from the headers, before any of the body is read."""

import hashlib
import re
from ipaddress import ip_address

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from imagine_api.problems import Problem
from imagine_models.errors import InputError
from imagine_models.io.limits import MAX_REQUEST_BYTES
from imagine_workers.settings import Settings

ANONYMOUS = "anonymous"
PROBES = ("/healthz", "/readyz")  # an orchestrator calls them by the pod's address, with no key
PRIVATE = ("/v1/", "/metrics")
UPLOADS = re.compile(r"/v1/(assemblies|previews|collections|collections/[^/]+/pieces)")
MAX_JSON_BYTES = 4 * 2**20  # a query with every piece of the largest collection takes under 2 MiB


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def owner_of(key: str) -> str:
    """Records and logs hold this, never the key. Comparing these also takes no time that depends on a key."""
    return hashlib.sha256(key.encode()).hexdigest()[:32]


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._owners = {owner_of(key) for key in settings.api_keys}
        self._hosts = {host.lower() for host in settings.allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] not in PROBES:
            request = Request(scope)
            try:
                self._check_host(request)
                self._check_origin(request)
                if scope["path"].startswith(PRIVATE):
                    request.state.owner = self._owner(request)
                receive = _limited(request, receive)
            except InputError as error:
                return await Problem.of(error.code, error.detail).response()(scope, receive, send)
        await self._app(scope, receive, send)

    def _check_host(self, request: Request) -> None:
        """With no keys, a page whose name an attacker points at 127.0.0.1 would otherwise count as our own."""
        host = re.sub(r":\d*$", "", request.headers.get("host", "")).strip("[]").lower()
        anyone_may_ask = self._owners or self._settings.allow_anonymous
        if not (host in self._hosts or is_loopback(host) or (anyone_may_ask and not self._hosts)):
            raise InputError("host_not_allowed", "Host: this name is not served. Add it to IMAGINE_ALLOWED_HOSTS.")

    def _check_origin(self, request: Request) -> None:
        origin = request.headers.get("origin")
        own = (f"{scheme}://{request.headers.get('host')}" for scheme in ("http", "https"))
        if origin is not None and origin not in (*own, *self._settings.allowed_origins):
            detail = "Origin: pages from other sites may not call this service. Add it to IMAGINE_ALLOWED_ORIGINS."
            raise InputError("origin_not_allowed", detail)

    def _owner(self, request: Request) -> str:
        if not self._owners:
            return ANONYMOUS
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or (owner := owner_of(key.strip())) not in self._owners:
            raise InputError("unauthorized", "Send a valid API key as `Authorization: Bearer KEY`.")
        return owner


def _limited(request: Request, receive: Receive) -> Receive:
    """Refuse a body that says it is too large at once, and a chunked one as soon as it is."""
    limit = MAX_REQUEST_BYTES if UPLOADS.fullmatch(request.scope["path"]) else MAX_JSON_BYTES
    received = 0

    def check(size: int) -> None:
        if size > limit:
            detail = f"The request is over {limit // 2**20} MiB. Send fewer or lighter files, or a ZIP of them."
            raise InputError("request_too_large", detail)

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return counting
