# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes logs from a seed, and knows which lines make up each record.

A scene is a few files. Each has one wrapper, in which one or more programs write in
the shape of a real logger. The records have stack traces, request IDs, random hex
digits and split lines. The same seed gives the same scene wherever its IDs are moved.
"""

import itertools
import json
import random
import uuid
from dataclasses import dataclass, field

from logs import as_ulid, at

STEP_MS = 7
# No file is out of order by this much.
WINDOW = "80ms"

DAY, TIME = "2022-02-22", "19:22:22"
STAMP = f"{DAY}T{TIME}.123456789Z"

# The lines below a record's first. Each {} is an ID that they mention.
PYTHON = ("Traceback (most recent call last):", '  File "/srv/shop.py", line 9, in pay',
          '    charge("{}")', "KeyError: 'order {}'", "",
          "During handling of the above exception, another exception occurred:", "",
          "Traceback (most recent call last):", '  File "/srv/shop.py", line 11, in pay',
          "shop.Declined: {} has no funds")
SQLALCHEMY = (*PYTHON[:3], "sqlalchemy.exc.IntegrityError: duplicate key",
              "DETAIL:  Key (id)=({}) already exists.", "[SQL: INSERT INTO orders VALUES (%s)]",
              "[parameters: ('{}',)]")
JAVA = ("java.lang.IllegalStateException: id={}", "\tat shop.Pay.charge(Pay.java:31)",
        "Caused by: org.postgresql.util.PSQLException: ERROR: duplicate key",
        "  Detail: Key (id)=({}) already exists.", "\t... 12 more")
NODE = ("Error: order {} failed", "    at charge (/srv/shop.js:4:11) {{", "  order: '{}'", "}}")
GO = ("panic: no order {}", "", "goroutine 1 [running]:", "main.charge({{0xc000012345, 0x24}})",
      "\t/srv/shop/main.go:12 +0x1d")
RUST = ("thread 'main' panicked at src/main.rs:4:5:", "no order {}", "stack backtrace:",
        "   0: rust_begin_unwind", "   1: shop::charge")
RUBY = ("/srv/shop.rb:4:in `charge': no order {} (KeyError)", "\tfrom /srv/shop.rb:9:in `<main>'")
PHP = ("Stack trace:", "#0 /srv/shop.php(12): charge('{}')", "#1 {{main}}")
DOTNET = ("System.InvalidOperationException: no order {}", " ---> System.IO.IOException: closed",
          "   at Shop.Charge() in /srv/Shop.cs:line 12")
LISTS = ("these orders failed:", "{}", "{}")
INDENTED = ("    order: {}", "    total: 12")


@dataclass(frozen=True)
class Logger:
    """`line` is a record's first line. `own` goes in at {own}, if the record has an ID."""

    line: str
    own: str
    traces: tuple = ()
    levels: tuple = ("INFO", "WARN", "ERROR")
    always_has_id: bool = False


LOGGERS = {
    "python": Logger(f"{DAY} {TIME},001 {{level}} {{own}}{{text}}", "{} ", (PYTHON, SQLALCHEMY, LISTS)),
    "python-basic": Logger("{level}:shop.orders:{own}{text}", "{} ", (PYTHON, SQLALCHEMY)),
    "python-filter": Logger("{own} {level} {text}", "{}", (PYTHON, SQLALCHEMY), always_has_id=True),
    "logback": Logger(f"{TIME}.001 [pool-1-thread-2] {{level:5}} shop.Pay {{own}}- {{text}}", "[{}] ",
                      (JAVA, LISTS)),
    "log4j": Logger("{level:>5} [main] (Pay.java:31) - {text}{own}", " id={}", (JAVA,)),
    "slf4j-simple": Logger("[main] {level} shop.Pay - {own}{text}", "{} ", (JAVA,)),
    "spring": Logger(f"{DAY}T{TIME}.001Z {{level:>5}} 7 --- [  exec-1] s.Pay : {{own}}{{text}}", "{} ",
                     (JAVA,)),
    "pino": Logger('{{"level":30,"time":1645557742001,{own}"msg":"{text}"}}', '"id":"{}",', (NODE,)),
    "winston": Logger("{level}: {text}{own}", ' {{"id":"{}"}}', (NODE,), ("info", "warn", "error")),
    "slog": Logger(f'time={DAY}T{TIME}.001Z level={{level}} msg="{{text}}"{{own}}', " id={}", (GO,)),
    "zap": Logger(f"{DAY}T{TIME}.001Z\t{{level}}\tshop/pay.go:12\t{{text}}{{own}}", '\t{{"id": "{}"}}', (GO,)),
    "logrus": Logger("\033[36m{level}\033[0m[0007] {text}{own}", " \033[36mid\033[0m={}", (GO,),
                     ("INFO", "WARN", "ERRO")),
    "glog": Logger(f"{{level}}0222 {TIME}.000001       7 pay.go:12] {{own}}{{text}}", "{} ", (GO,), tuple("IWE")),
    "tracing": Logger(f"\033[2m{DAY}T{TIME}.000001Z\033[0m \033[32m{{level:>5}}\033[0m shop: {{text}}{{own}}",
                      " \033[3mid\033[0m\033[2m=\033[0m{}", (RUST,)),
    "spdlog": Logger(f"[{DAY} {TIME}.001] [shop] [{{level}}] {{own}}{{text}}", "[{}] ", (INDENTED, LISTS),
                     ("info", "warning", "error")),
    "ruby": Logger(f"I, [{DAY}T{TIME}.000001 #7] {{level:>5}} -- : {{own}}{{text}}", "{} ", (RUBY,)),
    "monolog": Logger(f"[{DAY}T{TIME}.000001+00:00] shop.{{level}}: {{text}} [] [{{own}}]", '"{}"', (PHP,)),
    "serilog": Logger(f"[{TIME} {{level}}] {{own}}{{text}}", "{} ", (DOTNET,), ("INF", "WRN", "ERR")),
    "nginx": Logger(f'10.0.0.1 - - [22/Feb/2022:{TIME} +0000] "GET /" 200 5 "{{text}}"{{own}}', " {}"),
    "printf": Logger("shop says {text}{own}", " {}", (PYTHON, JAVA, INDENTED)),
}


def compact(**fields):
    return json.dumps(fields, separators=(",", ":"), ensure_ascii=False)


def cut(chance, text):
    """The line in one to three pieces, cut anywhere."""
    places = sorted(chance.sample(range(1, len(text)), chance.choice((1, 2))))
    return [text[start:end] for start, end in zip([0, *places], [*places, None])]


def journal(chance, text, **fields):
    # journalctl gives a message with colours as bytes, and the fields in any order.
    message = list(text.encode()) if "\033" in text else text
    items = [*{"MESSAGE": message, "_BOOT_ID": "739ad463348b4ceca5a9e69c95a3c93f", **fields}.items()]
    chance.shuffle(items)
    return compact(**dict(items))


# A wrapper gives the lines of the file for one line of the program number `source`.
def bare(chance, source, text, split):
    return [text]


def docker(chance, source, text, split):
    pieces = [text + "\n"]
    if split and len(text) > 16384:
        pieces = [text[:16384], text[16384:] + "\n"]
    return [compact(log=piece, stream=("stdout", "stderr")[source], time=STAMP) for piece in pieces]


def cri(chance, source, text, split):
    *first, last = cut(chance, text) if split else [text]
    prefix = f"{STAMP} {('stdout', 'stderr')[source]}"
    return [*(f"{prefix} P {piece}" for piece in first), f"{prefix} F {last}"]


def journal_stdout(chance, source, text, split):
    *first, last = cut(chance, text) if split else [text]
    fields = dict(_TRANSPORT="stdout", _PID=str(70 + source), _STREAM_ID=f"{source:032x}", PRIORITY="6")
    return [*(journal(chance, piece, _LINE_BREAK="line-max", **fields) for piece in first),
            journal(chance, last, **fields)]


def journal_docker(chance, source, text, split):
    """All the entries come from the daemon, whose PID tells nothing."""
    *first, last = cut(chance, text) if split else [text]
    fields = dict(_TRANSPORT="journal", _PID="7", CONTAINER_ID=f"{source // 2:012x}", PRIORITY="63"[source % 2],
                  CONTAINER_NAME=f"job-{at(-10**9)}")
    return [*(journal(chance, piece, CONTAINER_PARTIAL_MESSAGE="true", **fields) for piece in first),
            journal(chance, last, **fields)]


def journal_native(chance, source, text, split, **fields):
    return [journal(chance, text, _TRANSPORT="journal", _PID=str(70 + source), **fields)]


def syslog(chance, source, text, split):
    return [f"Feb 22 {TIME} web1 shop[{70 + source}]: {text}".replace("\t", "#011")]


def rsyslog(chance, source, text, split):
    return [f"{DAY}T{TIME}.000001+01:00 web1 shop[{70 + source}]: {text}"]


def compose(chance, source, text, split):
    return [f"shop-{source + 1}  | {text}"]


def kubectl(chance, source, text, split):
    return [f"[pod/shop-{source}/web] {text}"]


# How many programs may write through each.
WRAPPERS = {bare: 1, docker: 2, cri: 2, journal_stdout: 3, journal_docker: 4, journal_native: 3,
            syslog: 3, rsyslog: 3, compose: 3, kubectl: 2}


@dataclass
class Record:
    # The time and count of its own ID, or None.
    own: tuple
    mentions: set = field(default_factory=set)
    lines: list = field(default_factory=list)


class Scene:
    """`files` has each file's lines, and `records` its records as they begin in it.

    All IDs are moved by `shift_ms`, and the mentioned ID number `moved` by `moved_ms` more.
    """

    MENTIONS = 6

    def __init__(self, seed, shift_ms=0, moved=None, moved_ms=0):
        self.chance = chance = random.Random(seed)
        self.shift_ms, self.moved, self.moved_ms = shift_ms, moved, moved_ms
        wrappers = [chance.choice([bare] * 3 + [*WRAPPERS]) for _ in range(chance.randint(1, 3))]
        count = chance.choice((6, 30, 30, 30, 150, 150, 400)) if seed % 25 else 2500
        owners = [chance.randrange(len(wrappers)) for _ in range(count)] + [*range(len(wrappers))]
        self.names, self.files, self.records = [], [], []
        for index, wrapper in enumerate(wrappers):
            self.write_file(wrapper, [number for number, owner in enumerate(owners) if owner == index])

    def text_of(self, own):
        return at(own[0] + self.shift_ms, own[1])

    def mentioned(self, number):
        """The ID of a request or an order, which is older than every record's."""
        age_ms = 1000 * 9**number
        return self.text_of((-age_ms + self.moved_ms * (number == self.moved), 0xabcdef123450 + number))

    def mention(self, record):
        number = self.chance.randrange(self.MENTIONS)
        record.mentions.add(number)
        return self.mentioned(number)

    def hex_digits(self, year):
        """A trace ID. Given a year from 0 to 22, it passes for a UUID from 1972 to 2012."""
        digits = f"{self.chance.getrandbits(128):032x}"
        if year is None:
            return f"{digits[:16]}0{digits[17:]}"
        top = f"{0x1b5 + 2 * year:x}"
        return self.chance.choice((f"{digits[:12]}1{top}8{digits[17:]}",
                                   f"{top}{digits[3:12]}6{digits[13:16]}8{digits[17:]}"))

    def program_lines(self, logger, record, spell, year):
        chance, text = self.chance, self.chance.choice(("order placed", "café is shut", "retry 3 of 5"))
        if record.own and chance.random() < 0.4:
            text += f" req={self.mention(record)}"
        if year is not None or chance.random() < 0.3:
            text += f" trace={self.hex_digits(year)}"
        own = logger.own.format(spell(self.text_of(record.own))) if record.own else ""
        lines = [logger.line.format(level=chance.choice(logger.levels), text=text, own=own)]
        if logger.traces and chance.random() < 0.25:
            for line in chance.choice(logger.traces):
                lines.append(line.format(self.mention(record)) if "{}" in line else line.format())
        return lines

    def write_record(self, wrapper, source, record, lines):
        """Gives the record's lines in the file, each with whether it completes the first."""
        chance, wrapped = self.chance, []
        if wrapper is journal_native:
            lines = ["\n".join(lines)]
        for number, line in enumerate(lines):
            split = len(line) > 4 and (record.own or number) and chance.random() < 0.1
            if split and wrapper is docker and number == 0 and " req=" in line:
                # Docker cuts at a fixed length, so the cut is brought to the request's ID.
                start = line.index(" req=")
                line = line[:start] + " " * (16384 - start - chance.randrange(5, 41)) + line[start:]
            pieces = wrapper(chance, source, line, split)
            wrapped += [(piece, not number and index == len(pieces) - 1) for index, piece in enumerate(pieces)]
        record.lines = [line for line, _ in wrapped]
        return wrapped

    def write_file(self, wrapper, numbers):
        chance = self.chance
        names = [chance.choice([*LOGGERS]) for _ in range(chance.randint(1, WRAPPERS[wrapper]))]
        spell = chance.choice((str, str, str, str.upper, as_ulid))
        lines, records, unwritten, begun = [], [], [[] for _ in names], set()
        # Where a trace ID is all that a record has, one like a UUID is rare and far from the last.
        years = itertools.cycle(range(23))

        def write(source, count):
            for line, completes_first, record in unwritten[source][:count]:
                lines.append(line)
                records.extend([record] * completes_first)
            del unwritten[source][:count]

        def add(source, record, wrapped):
            """Write the start of a record. Other programs' lines may come before its rest."""
            for other in range(len(names)):
                write(other, len(unwritten[other]) if other == source else 3)
            unwritten[source] = [(*line, record) for line in wrapped]
            write(source, chance.choice((1, 2, 99)))

        for index in range(len(numbers) - 1):
            if numbers[index + 1] - numbers[index] == 1 and chance.random() < 0.2:
                numbers[index], numbers[index + 1] = numbers[index + 1], numbers[index]
        for index, number in enumerate(numbers):
            source = chance.randrange(len(names))
            logger = LOGGERS[names[source]]
            if source not in begun and chance.random() < 0.3:
                banner = Record((number * STEP_MS - 1, number))
                add(source, banner, self.write_record(
                    wrapper, source, banner, [f"Starting the shop, build {self.text_of(banner.own)}"]))
            has_id = logger.always_has_id or source not in begun or chance.random() < 0.85
            begun.add(source)
            record = Record((number * STEP_MS, number) if has_id else None)
            if has_id:
                year = chance.randrange(23) if chance.random() < 0.1 else None
            else:
                year = next(years) if index % 8 == 7 else None
            if wrapper is journal_native and has_id and source == 0:
                record.lines = journal_native(chance, source, f"paid for {self.mention(record)}", False,
                                              UUID7=self.text_of(record.own))
                add(source, record, [(record.lines[0], True)])
            else:
                add(source, record, self.write_record(
                    wrapper, source, record, self.program_lines(logger, record, spell, year)))
        for source in range(len(names)):
            write(source, len(unwritten[source]))
        self.names.append(f"{'+'.join(names)} in {wrapper.__name__}")
        self.files.append(lines)
        self.records.append(records)

    def merged(self):
        """The records by their own IDs. One without stays behind the record above it."""
        keyed = []
        for index, records in enumerate(self.records):
            own = (-10**9, 0)
            for number, record in enumerate(records):
                own = record.own or own
                keyed.append((own, index, number, record))
        return [record for *_, record in sorted(keyed, key=lambda item: item[:3])]

    def spellings(self, number):
        text = self.mentioned(number)
        return text, text.upper(), uuid.UUID(text).hex, as_ulid(text)
