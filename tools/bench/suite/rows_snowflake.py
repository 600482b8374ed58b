# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Snowflakes: a layout's ceiling, fair waiting, and the lease agent's size."""

import json
import statistics
from functools import partial

from lab import OUTPUT, Figure, Lab, Row, guest_label

# IDs a second at most, and the time unit in ms.
LAYOUTS = {"twitter": (4_096_000, 1), "instagram": (1_024_000, 1),
           "sonyflake": (25_600, 10)}
ROUNDS = 3
GREEDY = 8

AGENT = ("/usr/bin/time -f %M -o /tmp/agent-kib uuid7-lease --layout twitter "
         "--node 1 --identity bench --force --once {} && cat /tmp/agent-kib")
WITH_FILE = AGENT.format("--state /tmp/agent --init")

# The agent is tried until the server, on the guest's loopback, has started.
WITH_ETCD = f"""
etcd --data-dir /tmp/etcd >/dev/null 2>&1 &
trap "kill -9 $!" EXIT
for _ in $(seq 60); do
    sleep 2
    {AGENT.format("--etcd http://127.0.0.1:2379")} && exit
done
exit 1"""


def share(rates: list[float], layout: str) -> Figure:
    ceiling, rate = LAYOUTS[layout][0], statistics.median(rates)
    return Figure(rate / ceiling, rate, ceiling, "IDs a second",
                  (min(rates) / ceiling, max(rates) / ceiling))


def core_wait(layout: str, lab: Lab) -> Figure:
    unit = LAYOUTS[layout][1]
    command = (OUTPUT / "flake", layout, str(GREEDY), str(500 + 50 * unit))
    waits = [json.loads(lab.run("native", *command))["p99_ns"] / 1e6
             for _ in range(min(lab.rounds, ROUNDS))]
    wait = statistics.median(waits)
    return Figure(wait / unit, wait, unit, "ms",
                  (min(waits) / unit, max(waits) / unit))


def guest_ceiling(layout: str, lab: Lab) -> Figure:
    lab.run("guest", "uuid7", "snowflake", "grant", "--layout", layout,
            "--node", "1", "--force")
    result = lab.bench("guest", "snowflake", rounds=min(lab.rounds, ROUNDS),
                       ms=300)[0]
    return share([1e9 / ns for ns in result["rounds_ns_per_id"]], layout)


def agent(script: str, lab: Lab) -> Figure:
    mib = int(lab.run("guest", "sh", "-c", script).split()[-1]) / 1024
    return Figure(mib, mib, None, "MiB")


def rows() -> list[Row]:
    return [
        *(Row(f"snowflake.wait-{name}",
              f"p99 wait for one ID beside {GREEDY} greedy readers, {name}",
              "a time unit", "native", partial(core_wait, name), most=3)
          for name in ("twitter", "sonyflake")),
        *(Row(f"snowflake.guest.{name}", f"`uuid7_snowflake`, {name}",
              "the ceiling", guest_label(), partial(guest_ceiling, name),
              least=0.95) for name in LAYOUTS),
        *(Row(f"snowflake.guest.agent-{name}", f"`uuid7-lease --{name}`, peak memory",
              "", guest_label(), partial(agent, script), most=20)
          for name, script in (("state", WITH_FILE), ("etcd", WITH_ETCD))),
    ]
