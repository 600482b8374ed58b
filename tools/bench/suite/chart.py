# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The chart. Within a panel, all bars are for the same work on one machine.

Rows run at different moments, so a bar is its row's ratio applied to one time
for Boost. Drift between rows then does not show as a difference.
"""

import statistics
from dataclasses import dataclass
from html import escape

import rows_calls
from lab import Json
from results import number

WIDTH, MARGIN, LINE = 820, 16, 20
BAR_START, BAR_MOST = 400, 350
INK, FAINT = "#1f2328", "#59636e"
MODULE, NO_MODULE, PEER = "#0969da", "#54aeff", "#9aa4ae"

# A title, a row's name and a colour.
CALLS = (("with the module (modelled)", "modelled", MODULE),
         ("without the module", "native", NO_MODULE))
RATES = (
    ("uuid7_fill of 4096, with the module (modelled)", "bulk.modelled.fill",
     MODULE),
    ("stream, with the module (modelled)", "bulk.modelled.stream", MODULE),
    ("uuid7_next, with the module (modelled)", "bulk.modelled.next", MODULE),
    ("uuid7_fill of 4096, without the module", "bulk.native.fill", NO_MODULE),
    ("uuid7_next, without the module", "bulk.native.next", NO_MODULE),
    ("PostgreSQL uuidv7()", "peers.postgresql", PEER),
    ("CPython uuid.uuid7()", "peers.cpython", PEER),
    ("Node, npm uuid", "peers.node", PEER),
    ("libuuid", "peers.libuuid", PEER),
    ("/proc/sys/kernel/random/uuid", "peers.proc", PEER),
)


@dataclass
class Bar:
    title: str
    value: float
    colour: str
    group: str = ""


def text(x: float, y: float, words: str, fill: str = INK,
         extra: str = "") -> str:
    return (f'<text x="{x:.0f}" y="{y:.0f}" fill="{fill}"{extra}>'
            f"{escape(words)}</text>")


def beside_boost(rows: Json,
                 wanted: tuple[tuple[str, str, str], ...]) -> list[Bar]:
    """Bars in ns for the rows that were measured, and last one for Boost."""
    found = [(title, rows[name], colour) for title, name, colour in wanted
             if "value" in rows[name]]
    if not found:
        return []
    boost = statistics.median(row["theirs"] for _, row, _ in found)
    return [*(Bar(title, boost * row["value"], colour)
              for title, row, colour in found), Bar("Boost.UUID", boost, PEER)]


def call_bars(rows: Json) -> list[Bar]:
    bars = []
    for writers, pause in rows_calls.HEADLINE:
        group = beside_boost(rows, tuple(
            (title, rows_calls.name(place, writers, pause), colour)
            for title, place, colour in CALLS))
        for first in group[:1]:
            first.group = rows_calls.title(writers, pause)
        bars += group
    return bars


def rate_bars(rows: Json) -> list[Bar]:
    return [Bar(bar.title, 1000 / bar.value, bar.colour) for bar in
            sorted(beside_boost(rows, RATES), key=lambda bar: bar.value)]


def panel(y: int, heading: str, bars: list[Bar]) -> tuple[list[str], int]:
    """Gives lines of SVG, and the height at which the next thing can start."""
    lines = [text(MARGIN, y, heading, extra=' font-weight="600"')]
    for bar in bars:
        y += LINE + (LINE // 2 if bar.group else 0)
        width = max(1, BAR_MOST * bar.value / max(b.value for b in bars))
        lines.append(
            (text(MARGIN, y, bar.group, FAINT) if bar.group else "")
            + text(BAR_START - 8, y, bar.title, extra=' text-anchor="end"')
            + f'<rect x="{BAR_START}" y="{y - 12}" width="{width:.1f}" '
            f'height="15" fill="{bar.colour}"/>'
            + text(BAR_START + width + 6, y, number(bar.value, 2)))
    return lines, y + 2 * LINE


def draw(results: Json) -> str:
    rows = results["rows"]
    calls, y = panel(MARGIN + 12, "Nanoseconds for one call, with the same "
                     "writers and pause (shorter is better)", call_bars(rows))
    rates, y = panel(y, "Million IDs a second from one thread in a tight loop "
                     "(longer is better)", rate_bars(rows))
    note = ("Modelled: the real library and core against a stand-in device. "
            + results["hosts"]["host"]["cpu"])
    if any(rows[name]["busy"] for _, name, _ in RATES):
        note += ", while busy with other work"
    height = y + MARGIN
    return "\n".join([
        "<!-- SPDX-License-Identifier: GPL-2.0-only OR MIT -->",
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
        f'height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" '
        'font-family="Helvetica, Arial, sans-serif" font-size="13">',
        "<title>The time of a call and IDs a second, by generator</title>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>',
        *calls, *rates, text(MARGIN, y, note, FAINT, ' font-size="11"'),
        "</svg>\n"])
