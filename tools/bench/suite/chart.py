# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The README's chart: a bar for each generator's rate, beside its inversions.

Emulated and native times share no scale, so each has a panel of its own.
"""

import statistics
from collections.abc import Iterator
from html import escape

from lab import Json
from results import inverted, number

WIDTH, MARGIN, LINE = 820, 16, 22
BAR_START, BAR_MOST = 250, 370
INK, FAINT, OURS, THEIRS, WRONG = ("#1f2328", "#59636e", "#0969da", "#9aa4ae",
                                   "#b3261e")

# A title, a row's name, and which side of the row to show.
Bars = tuple[tuple[str, str, str], ...]
HOST_BARS = (
    ("uuid7_fill of 4096 (modelled)", "modelled.fill", "ours"),
    ("stream (modelled)", "modelled.stream", "ours"),
    ("uuid7_next (modelled)", "modelled.next", "ours"),
    ("uuid7_fill of 1 (modelled)", "modelled.single", "ours"),
    ("uuid7_next without the module", "native.fallback", "ours"),
    ("Boost.UUID", "peers.boost", "ours"),
    ("PostgreSQL uuidv7()", "peers.postgresql", "ours"),
    ("CPython uuid.uuid7()", "peers.cpython", "ours"),
    ("Node, npm uuid", "peers.node", "ours"),
    ("libuuid", "peers.libuuid", "ours"),
    ("/proc/sys/kernel/random/uuid", "peers.proc", "ours"),
)
GUEST_BARS = (
    ("uuid7_fill of 4096", "guest.fill", "ours"),
    ("stream", "guest.stream", "ours"),
    ("uuid7_next", "guest.next", "ours"),
    ("uuid7_fill of 1", "guest.single", "ours"),
    ("Boost.UUID", "guest.next", "theirs"),
)


def text(x: float, y: float, words: str, fill: str = INK,
         extra: str = "") -> str:
    return (f'<text x="{x:.0f}" y="{y:.0f}" fill="{fill}"{extra}>'
            f"{escape(words)}</text>")


def rates(bars: Bars, rows: Json) -> Iterator[tuple[float, str, str, str]]:
    """Million IDs a second. Rows run at different moments, so each is its
    ratio applied to one time for Boost, and bars compare as the tables do."""
    found = [bar for bar in bars if "value" in rows[bar[1]]]
    for title, name, side in found:
        boost_ns = statistics.median(rows[bar[1]]["theirs"] for bar in found)
        is_boost = side == "theirs" or name == "peers.boost"
        ratio = 1 if is_boost else rows[name]["value"]
        yield 1000 / (boost_ns * ratio), title, name, side


def panel(top: int, heading: str, bars: Bars, rows: Json) -> list[str]:
    """Gives one line of SVG for each line of the picture."""
    end, bold = ' text-anchor="end"', ' font-weight="600"'
    shown = sorted(rates(bars, rows), reverse=True)
    lines = [text(MARGIN, top, heading, extra=bold)
             + text(WIDTH - MARGIN, top, "hand-offs inverted", FAINT, end)]
    for rate, title, name, side in shown:
        y = top + LINE * len(lines)
        width = max(1, BAR_MOST * rate / shown[0][0])
        peer = side == "theirs" or name.startswith("peers.")
        share = inverted(rows[name]["details"][side])
        lines.append(
            text(BAR_START - 8, y, title, extra=end)
            + f'<rect x="{BAR_START}" y="{y - 12}" width="{width:.1f}" '
            f'height="15" fill="{THEIRS if peer else OURS}"/>'
            + text(BAR_START + width + 6, y, number(rate, 2))
            + text(WIDTH - MARGIN, y, share, INK if share == "0%" else WRONG,
                   end))
    return lines


def draw(results: Json) -> str:
    rows = results["rows"]
    top = MARGIN + 12
    lines = panel(top, "Million IDs a second, one thread, on the host",
                  HOST_BARS, rows) + [""]
    lines += panel(top + LINE * len(lines), "The same with the real module, in "
                   f"a guest ({rows['guest.next']['label']})", GUEST_BARS, rows)
    source = results["hosts"]["host"]["cpu"]
    if any(rows[name]["busy"] for _, name, _ in HOST_BARS + GUEST_BARS):
        source += ", while busy with other work"
    bottom = top + LINE * len(lines) + 10
    lines += [text(MARGIN, bottom + 16 * i, note, FAINT, ' font-size="11"')
              for i, note in enumerate((
                  "Modelled: the real library and core against a stand-in "
                  "device. Inverted: the later of two processes got the lower "
                  "ID.", source))]
    height = bottom + 16 + MARGIN
    return "\n".join([
        "<!-- SPDX-License-Identifier: GPL-2.0-only OR MIT -->",
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
        f'height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" '
        'font-family="Helvetica, Arial, sans-serif" font-size="13">',
        "<title>IDs a second and inversions, by generator</title>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>',
        *filter(None, lines), "</svg>\n"])
