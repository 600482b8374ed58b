# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What $uuid7 adds to a request in nginx, against what $request_id adds.

Either is a small part of a request. So one worker answers short bursts of
pipelined requests for each variable, and for a constant, in turn. A variable's
cost is the median, over the turns, of the worker's CPU time beyond the constant's.
"""

import re
import socket
import statistics
from pathlib import Path

import nginx
from lab import Figure, Lab, Row
from tree import Failure

LISTS = ("userspace/plugins/nginx/packages",)
TARGETS = ("nginx",)

BURST = 100
TURNS_A_ROUND = 40
# Every body is some text and one variable, 37 characters in all.
BODIES = {"a": "0" * 33 + "$scheme", "b": "0$uuid7", "c": "00000$request_id"}
LOCATIONS = "\n".join(f"location = /{path} {{ return 200 {body}; }}"
                      for path, body in BODIES.items())


def burst(connection: socket.socket, worker: Path, path: str) -> float:
    """Gives the worker's time for each request, in ns."""
    def cpu_ns() -> int:
        # The kernel brings the count up to date as a task goes to sleep.
        while (worker / "stat").read_text().split()[2] != "S":
            pass
        return int((worker / "schedstat").read_text().split()[0])

    start = cpu_ns()
    connection.sendall(f"GET /{path} HTTP/1.1\r\nHost: a\r\n\r\n".encode() * BURST)
    spent = cpu_ns() - start
    # Reading only now has spared the worker a wake-up call for each answer.
    answers = b""
    while len(bodies := re.findall(rb"\r\n\r\n(.{37})", answers)) < BURST:
        if not (more := connection.recv(1 << 20)):
            raise Failure("nginx closed the connection")
        answers += more
    if len(set(bodies)) != (1 if path == "a" else BURST):
        raise Failure(f"/{path} gave {len(set(bodies))} different answers")
    return spent / BURST


def variable(lab: Lab) -> Figure:
    web = lab.stack.enter_context(nginx.running(LOCATIONS))
    connection = lab.stack.enter_context(web.connect())
    worker = Path("/proc", re.findall(r"(\d+)#\d+: uuid7 back end", web.log())[0])
    turns = [[burst(connection, worker, path) for path in BODIES]
             for _ in range(lab.rounds * TURNS_A_ROUND)]
    ours, theirs = (statistics.median(turn[side] - turn[0] for turn in turns)
                    for side in (1, 2))
    # Ours is near the noise, which can take it below zero.
    ours = max(ours, 0)
    return Figure(ours / theirs, ours, theirs, "ns", details={
        "request_ns": statistics.median(turn[0] for turn in turns)})


def rows() -> list[Row]:
    return [Row("nginx.variable", "What `$uuid7` adds to a request",
                "`$request_id`", "native", variable, most=0.2)]
