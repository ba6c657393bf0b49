"""With this folder on `PYTHONPATH`, a Python process ends before it looks up or reaches any host but this one."""

import os
import sys

LOOPBACK = ("127.0.0.1", "localhost", "::1", None)


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in LOOPBACK:
        print(f"a test may not reach {host}", file=sys.stderr, flush=True)
        # An exception could be caught, and the attempt go unnoticed.
        os._exit(1)


sys.addaudithook(refuse_other_hosts)
