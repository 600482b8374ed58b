# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Draws the manual's bar chart of IDs a second, as SVG.

Rows run at different moments, and the machine's speed drifts between them. So
each bar is computed from its row's ratio to Boost and one common time for Boost.
"""

import statistics

from lab import Json
from results import number

LINE, BAR_START, BAR_MOST = 22, 290, 400
MODULE, NO_MODULE, PEER = "#0969da", "#54aeff", "#9aa4ae"
BARS = (("bulk.modelled.ioctl", "Batch ioctl (modelled)", MODULE),
        ("bulk.modelled.fill-64", "Fills of 64 (modelled)", MODULE),
        ("bulk.modelled.stream", "io_uring stream (modelled)", MODULE),
        ("peers.module", "One call at a time (modelled)", MODULE),
        ("bulk.native.fill", "Batches, without the module", NO_MODULE),
        ("peers.fallback", "One call at a time, without the module", NO_MODULE),
        ("peers.boost", "Boost.UUID", PEER), ("peers.libuuid", "libuuid", PEER),
        ("peers.proc", "/proc/sys/kernel/random/uuid", PEER))


def draw(rows: Json) -> str:
    found = [bar for bar in BARS if "value" in rows[bar[0]]]
    boost = statistics.median(rows[name]["theirs"] for name, _, _ in found)
    rates = [1000 / boost / rows[name]["value"] for name, _, _ in found]
    size = f'width="760" height="{LINE * (len(found) + 2)}"'
    lines = ["<!-- SPDX-License-Identifier: GPL-2.0-only OR MIT -->",
             f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" '
             'font-family="Helvetica, Arial, sans-serif" font-size="13">',
             f'<rect {size} rx="6" fill="#fff"/><text x="16" y="{LINE}" '
             'font-weight="600">Million IDs a second, from one thread</text>']
    for row, ((_, title, colour), rate) in enumerate(zip(found, rates), 2):
        y, width = row * LINE, max(1, round(BAR_MOST * rate / max(rates)))
        lines.append(
            f'<text x="{BAR_START - 8}" y="{y}" text-anchor="end">{title}</text>'
            f'<rect x="{BAR_START}" y="{y - 12}" width="{width}" height="15" '
            f'fill="{colour}"/><text x="{BAR_START + width + 6}" y="{y}">'
            f"{number(rate, 2)}</text>")
    return "\n".join([*lines, "</svg>\n"])
