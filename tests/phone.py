"""Chromium as a phone, and what can be measured on it."""

import base64
import contextlib
import http.server
import os
import threading
from pathlib import Path

HEIGHTS = {320: 568, 375: 667}

_MEASURE = """
const channels = colour => colour.match(/[\\d.]+/g).map(Number);
const linear = part => (part /= 255) <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4;
const luminance = colour => channels(colour).slice(0, 3)
  .reduce((sum, part, at) => sum + linear(part) * [0.2126, 0.7152, 0.0722][at], 0);
function background(element) {
  for (; element; element = element.parentElement) {
    const colour = getComputedStyle(element).backgroundColor;
    if (channels(colour)[3] !== 0) return colour;
  }
  return matchMedia("(prefers-color-scheme: dark)").matches ? "18 18 18" : "255 255 255";
}
function contrast(element) {
  const [a, b] = [getComputedStyle(element).color, background(element)].map(luminance);
  return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
}
const shown = query => [...document.querySelectorAll(query)].filter(one => one.checkVisibility());
const hasText = one => [...one.childNodes].some(node => node.nodeType === 3 && node.data.trim());
const texts = shown("body *:not(svg *)").filter(hasText);
const targets = shown("a, button, input").map(one => one.getBoundingClientRect());
// A cross-table is the one thing that is meant to be swiped.
const scrolls = one => /auto|scroll/.test(getComputedStyle(one).overflowX) && !one.matches(".wide");
return {
  contrast: Math.min(...texts.map(contrast)),
  tap: Math.min(999, ...targets.map(box => Math.min(box.width, box.height))),
  sideways: Math.max(...[document.documentElement, ...shown("body *").filter(scrolls)]
    .map(one => one.scrollWidth - one.clientWidth)),
};
"""


class _OnePage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.page)


class Phone:
    def __init__(self, browser):
        self.browser = browser
        self.script = browser.execute_script

    def open(self, page, name="page.html"):
        Path(name).write_bytes(page.encode())
        self.browser.get(Path(name).absolute().as_uri())

    @contextlib.contextmanager
    def visit(self, page):
        """As on a web site. What a page that is a file has stored can be gone after a reload."""
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _OnePage) as server:
            server.page = page.encode()
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                self.browser.get(f"http://localhost:{server.server_port}/")
                yield
            finally:
                self.browser.get("about:blank")
                server.shutdown()
                for log in ("browser", "performance"):
                    self.browser.get_log(log)

    def become(self, width, scheme="light", scale=1, height=None):
        self.width, self.height = width, height or HEIGHTS[width]
        metrics = {"width": width, "height": self.height, "deviceScaleFactor": scale}
        self.command("Emulation.setDeviceMetricsOverride", **metrics, mobile=False)
        self.command("Emulation.setScrollbarsHidden", hidden=True)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.command("Emulation.setEmulatedMedia", features=features)

    def command(self, name, **arguments):
        return self.browser.execute_cdp_cmd(name, arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def tap(self, x, y, time):
        """With a finger, at that time in seconds."""
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            self.command("Input.dispatchTouchEvent", type=kind, touchPoints=points, timestamp=time)

    def box(self, selector):
        code = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
        return self.script(code, selector)

    def text(self):
        return self.script("return document.body.innerText")

    def check(self, name):
        """What every screen must meet. With $SCREENSHOTS, a picture of it goes into that folder."""
        if folder := os.environ.get("SCREENSHOTS"):
            Path(folder, f"{name}.png").write_bytes(self.screenshot())
        measured = self.script(_MEASURE)
        assert measured["contrast"] >= 4.5, (name, measured)
        assert measured["tap"] >= 44, (name, measured)
        assert measured["sideways"] == 0, (name, measured)
        return measured

    def screenshot(self):
        height = max(self.height, self.script("return document.documentElement.scrollHeight"))
        clip = {"x": 0, "y": 0, "width": self.width, "height": height, "scale": 1}
        taken = self.command("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        return base64.b64decode(taken["data"])


@contextlib.contextmanager
def phone_in(browser):
    phone = Phone(browser)
    try:
        yield phone
    finally:
        phone.command("Emulation.setScriptExecutionDisabled", value=False)
        phone.command("Emulation.setEmulatedMedia", features=[])
        phone.command("Emulation.clearDeviceMetricsOverride")
