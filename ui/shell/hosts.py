"""With no login, the app answers only to its own names, so that no web page can reach it by DNS rebinding."""

import streamlit as st
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp


def own_hosts_only(app: ASGIApp) -> ASGIApp:
    """Streamlit holds only the WebSocket to `server.allowedHosts`. This adds pages, uploads and downloads."""
    hosts = [host.lower() for host in st.get_option("server.allowedHosts")]
    return TrustedHostMiddleware(app, hosts or ["*"], www_redirect=False)
