"""A link to kept work opens, whatever page it names."""

import re
from urllib.parse import parse_qs

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ui.components.navigation import PAGES
from ui.state.keeping import PARAMETER


def to_known_pages(app: ASGIApp) -> ASGIApp:
    """Streamlit would cover the work with "Page not found"."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        page = re.fullmatch(r"/([a-z]+)", scope["path"]) if scope["type"] == "http" else None
        query = scope.get("query_string", b"").decode("latin-1")
        if page and page[1] not in PAGES and PARAMETER in parse_qs(query):
            await RedirectResponse(f"./?{query}")(scope, receive, send)
        else:
            await app(scope, receive, send)

    return serve
