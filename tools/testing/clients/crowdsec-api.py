# SPDX-License-Identifier: GPL-2.0
"""A mock of CrowdSec's decision stream. It serves the file "decisions" once."""
import os
import socket

with socket.create_server(("127.0.0.1", 8080)) as server:
    open("listening", "w").close()
    while True:
        client, _ = server.accept()
        with client, client.makefile("rb") as request:
            while request.readline().strip():
                pass
            try:
                os.rename("decisions", "served")
                with open("served", "rb") as served:
                    body = served.read()
            except FileNotFoundError:
                body = b"{}"
            client.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n" + body)
