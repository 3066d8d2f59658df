"""The cookie that a page trades its key for, since an <img> cannot send a header."""

from fastapi import APIRouter, Request, Response

from composight_service.middleware.access import COOKIE, Caller
from composight_service.runtime.service import Running
from composight_service.schemas.model import Session

router = APIRouter(tags=["session"])


@router.get("/v1/session")
async def get_session(request: Request) -> Session:
    """What the caller may do. The answer is 401 where a key is needed and none was sent."""
    caller: Caller = request.state.caller
    return Session(access=caller.access, keys_required=caller.cookie is not None)


@router.post("/v1/session")
async def open_session(request: Request, response: Response, service: Running) -> Session:
    """Set a same-site cookie that has the rights of the key sent with this request."""
    caller: Caller = request.state.caller
    if caller.cookie:
        # A bare proxy does not say that it ended TLS; the public URL does, for the page there.
        public = service.settings.public_origin or ""
        by_proxy = public.startswith("https:") and request.headers.get("origin", public) == public
        response.set_cookie(
            COOKIE,
            caller.cookie,
            path=service.settings.root_path or "/",
            secure=by_proxy or request.scope["scheme"] == "https",
            httponly=True,
            samesite="strict",
        )
    return await get_session(request)


@router.delete("/v1/session", status_code=204)
async def close_session(response: Response, service: Running) -> None:
    """Have the browser forget the cookie."""
    path = service.settings.root_path or "/"
    response.delete_cookie(COOKIE, path, httponly=True, samesite="strict")
