"""Debian's Firefox, and its Chromium without the parts of the window that no test sees."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.needs import program

_DISABLED = (
    # Each new window would render these in processes of their own, for a second of CPU time.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
    # Playwright disables these itself, but this list takes the place of its own.
    "HttpsUpgrades",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "RenderDocument",
    "Translate",
)
_OPTIONS = (
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    f"--disable-features={','.join(_DISABLED)}",
)
# A fine pointer that can hover. Without a screen, Firefox takes itself to have none.
_MOUSE = 2 | 4


@contextmanager
def chromium(*options):
    # The same engine with no window at all, in far less time.
    executable = shutil.which("chromium-headless-shell") or program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[*_OPTIONS, *options])


@contextmanager
def firefox():
    """As users have it, driven over WebDriver BiDi, and not Playwright's own patched build."""
    executable = program("firefox-esr")
    preferences = {"ui.prefersReducedMotion": 1, "ui.primaryPointerCapabilities": _MOUSE}
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(
            channel="moz-firefox", executable_path=executable, firefox_user_prefs=preferences
        )
