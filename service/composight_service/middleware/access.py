"""Who may do what: keys, the page's cookie, Host and Origin checks, and the rate limit.

It runs as middleware so that a request is refused before any of its body is read.
"""

import hashlib
import hmac
import ipaddress
import math
import re
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from composight_service.middleware.problems import problem_response
from composight_service.middleware.redaction import hiding, path_pattern
from composight_service.runtime.shared import SharedState
from composight_service.settings import Access, Settings

COOKIE = "composight_session"

# Any other request that is not a GET needs a write key, so a new route is safe by default.
_READING_PATHS = frozenset(
    {"/v1/recognize", "/v1/search", "/v1/search/photo", "/v1/facets", "/v1/session"}
    | {"/v1/embed", "/v1/previews"}
)


@dataclass(frozen=True, slots=True)
class Caller:
    """`name` is safe to store. `cookie` stands for the key, and is None without one."""

    name: str
    access: Access
    cookie: str | None = None


def is_guarded(path: str) -> bool:
    # Not `==`: a router that matches with a regular expression may let a final line break by.
    return path.startswith(("/v1/", "/metrics"))


class AccessControl:
    def __init__(self, app: ASGIApp, settings: Settings, shared: SharedState) -> None:
        self._app = app
        self._shared = shared
        self._limit = settings.rate_limit
        self._origins = settings.cors_origins
        self._hosts = {name.lower() for name in (*settings.allowed_hosts, settings.host)}
        self._public_origin = settings.public_origin
        if settings.public_url and settings.public_url.host:
            self._hosts.add(settings.public_url.host)
        self._paths = path_pattern(settings)
        # Looking up digests rather than secrets leaves nothing to learn from timing.
        self._by_key: dict[str, Caller] = {}
        self._by_cookie: dict[str, Caller] = {}
        for key, access in settings.keys.items():
            cookie = hmac.new(key.encode(), COOKIE.encode(), "sha256").hexdigest()
            caller = Caller(_digest(cookie)[:16], access, cookie)
            self._by_key[_digest(key)] = self._by_cookie[_digest(cookie)] = caller

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not is_guarded(scope["path"]):
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        try:
            request.state.caller = caller = await self._admit(request)
        except HTTPException as refusal:
            return await problem_response(refusal)(scope, receive, send)
        with hiding(self._paths if caller.access == "read" else None):
            return await self._app(scope, receive, send)

    async def _admit(self, request: HTTPConnection) -> Caller:
        caller = self._identify(request)
        method, path = request.scope["method"], request.scope["path"]
        if caller.access == "read" and method not in ("GET", "HEAD") and path not in _READING_PATHS:
            raise HTTPException(403, "This key may only read; use a write key.")
        if path != "/metrics" and (wait := await self._shared.wait_before(caller.name)):
            detail = f"The limit is {self._limit} requests a minute."
            raise HTTPException(429, detail, {"Retry-After": str(math.ceil(wait))})
        return caller

    def _identify(self, request: HTTPConnection) -> Caller:
        if not self._by_key:
            self._check_host(request)
            self._check_origin(request)
            return Caller(request.client.host if request.client else "local", "write")
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            caller = self._by_key.get(_digest(key.strip()))
        elif caller := self._caller_by_cookie(request):
            # A browser sends the cookie for pages on other ports of this host, too.
            self._check_origin(request)
        if caller is None:
            detail = "Send a valid API key in the header `Authorization: Bearer KEY`."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        return caller

    def _caller_by_cookie(self, request: HTTPConnection) -> Caller | None:
        """A browser also sends the cookies of servers further up the path, under the same name."""
        cookies = re.findall(rf"(?:^|;)\s*{COOKIE}=(\w+)", request.headers.get("cookie", ""))
        return next(filter(None, (self._by_cookie.get(_digest(each)) for each in cookies)), None)

    def _check_host(self, request: HTTPConnection) -> None:
        """A page can point its own name at this machine; it cannot do that with an address."""
        host = request.headers.get("host", "localhost").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name == "localhost" or name in self._hosts or "*" in self._hosts:
            return
        try:
            ipaddress.ip_address(name)
        except ValueError:
            raise HTTPException(
                403,
                f"A server without keys does not answer to the name {name!r}. "
                "Add it to COMPOSIGHT_ALLOWED_HOSTS, or set COMPOSIGHT_API_KEYS; behind a proxy, "
                "set COMPOSIGHT_PUBLIC_URL.",
            ) from None

    def _check_origin(self, request: HTTPConnection) -> None:
        headers = request.headers
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site is not None:
            foreign = site not in ("same-origin", "none")
        elif origin is None or origin == self._public_origin:
            foreign = False
        else:  # Over plain HTTP a browser sends no Sec-Fetch-Site.
            foreign = origin.partition("://")[2] != headers.get("host")
        # A page's <img> sends no Origin, only a Referer.
        page = origin or "/".join(headers.get("referer", "").split("/")[:3])
        if foreign and page not in self._origins and "*" not in self._origins:
            raise HTTPException(
                403,
                "Pages from other origins may not use this server. "
                "List those that may in COMPOSIGHT_CORS_ORIGINS. If this is the server's own page "
                "behind a proxy, set COMPOSIGHT_PUBLIC_URL to the page's address.",
            )


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
