"""Requests as bytes, for clients that are slow, leave early or write odd paths."""

import http.client
import socket


def connect(client, receive_buffer=None):
    connection = socket.socket()
    connection.settimeout(20)  # Only keeps a broken test from hanging.
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    connection.connect((client.base_url.host, client.base_url.port))
    return connection


def ask(client, line, content=b"", length=None, **options):
    """Sends `line`, such as "GET /", and returns the open socket without reading."""
    connection = connect(client, **options)
    headers = f"Host: localhost\r\nContent-Length: {length or len(content)}"
    request = f"{line} HTTP/1.1\r\n{headers}\r\nContent-Type: application/json\r\n\r\n"
    connection.sendall(request.encode() + content)
    return connection


def status(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status
