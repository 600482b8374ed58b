# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Snowflakes: how near one reader comes to the most that its layout allows."""

from lab import Figure, Lab, Row, guest_label, paired

CEILING = 4_096_000


def measure(lab: Lab) -> Figure:
    lab.run("guest", "uuid7", "snowflake", "grant", "--layout", "twitter",
            "--node", "1", "--force")
    rounds = lab.bench("guest", "snowflake", rounds=3, ms=300)[0]["rounds_ns_per_id"]
    return paired([1e9 / ns for ns in rounds], [CEILING] * 3, "IDs a second")


def rows() -> list[Row]:
    return [Row("snowflake.guest.twitter", "`uuid7_snowflake`, Twitter's layout",
                "its ceiling", guest_label(), measure, least=0.95)]
