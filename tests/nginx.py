"""A real nginx on a free loopback port. Its port is known before its lines are."""

import re
from pathlib import Path

from tests.needs import ROOT, program
from tests.servers import Process

_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{ listen 127.0.0.1:{port}; {lines} }}
}}
"""


def documented_lines():
    page = (ROOT / "docs/guides/proxy.md").read_text()
    return re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1]


class Nginx(Process):
    """`with Nginx() as nginx: nginx.serve(lines, url)`, where the lines name port 8000."""

    def __init__(self):
        self._program = program("nginx")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def serve(self, lines, upstream):
        folder = Path(self._folder.name)
        lines = lines.replace("http://127.0.0.1:8000", upstream)
        (folder / "nginx.conf").write_text(_CONFIG.format(port=self.port, lines=lines))
        self.command = [self._program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        self.start()
