# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Turns the tests of pairings.txt into litmus tests, and runs herd7 on them."""

import itertools
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import debian
from tree import cached, run


def swap_loop(load, store):
    return (f"{load} {{r}},[{{x}}]; CMP {{r}},#{{a}}; B.NE {{end}}; MOV W8,#{{b}}; "
            f"{store} W9,W8,[{{x}}]; ORR W7,W7,W9")


def increment_loop(load, store):
    return f"{load} {{r}},[{{x}}]; ADD {{r}},{{r}},#1; {store} W9,{{r}},[{{x}}]; ORR W7,W7,W9"


def exchange_loop(load):
    return f"MOV W8,#{{a}}; {load} {{r}},[{{x}}]; STXR W9,W8,[{{x}}]; ORR W7,W7,W9"


CAS = "MOV {{r}},#{{a}}; MOV W8,#{{b}}; CAS{} {{r}},W8,[{{x}}]".format
LDADD = "MOV W8,#1; LDADD{} W8,{{r}},[{{x}}]; ADD {{r}},{{r}},#1".format
SWP = "MOV W8,#{{a}}; SWP{} W8,{{r}},[{{x}}]".format

# Each operation is given in the kernel's C, and for AArch64 with LSE atomics. A third
# form, if there is one, is for AArch64 with exclusive loads and stores. Such a store
# can fail, and real code then loops. Here W7 collects the failures, and only runs
# without any are counted.
OPERATIONS = {
    "READ_ONCE": ("{r} = READ_ONCE(*{x})", "LDR {r},[{x}]"),
    "WRITE_ONCE": ("WRITE_ONCE(*{x}, {a})", "MOV W8,#{a}; STR W8,[{x}]"),
    "barrier": ("barrier()", "NOP"),
    "smp_mb": ("smp_mb()", "DMB ISH"),
    "smp_rmb": ("smp_rmb()", "DMB ISHLD"),
    "smp_wmb": ("smp_wmb()", "DMB ISHST"),
    "smp_load_acquire": ("{r} = smp_load_acquire({x})", "LDAR {r},[{x}]"),
    "smp_store_release": ("smp_store_release({x}, {a})", "MOV W8,#{a}; STLR W8,[{x}]"),
    "cmpxchg": ("{r} = cmpxchg({x}, {a}, {b})", CAS("AL"),
                swap_loop("LDXR", "STLXR") + "; DMB ISH; {end}:"),
    "cmpxchg_relaxed": ("{r} = cmpxchg_relaxed({x}, {a}, {b})", CAS(""),
                        swap_loop("LDXR", "STXR") + "; {end}:"),
    "atomic_inc_return": ("{r} = atomic_inc_return({x})", LDADD("AL"),
                          increment_loop("LDXR", "STLXR") + "; DMB ISH"),
    "atomic_inc_relaxed": ("{r} = atomic_inc_return_relaxed({x})", LDADD(""),
                           increment_loop("LDXR", "STXR")),
    "load_then_store": ("{r} = READ_ONCE(*{x}); WRITE_ONCE(*{x}, 1)",
                        "LDR {r},[{x}]; MOV W8,#1; STR W8,[{x}]"),
}
# The library's C11 operations, as GCC compiles them. The kernel's model knows no C11,
# so there each is replaced by a kernel operation that is no stronger.
OPERATIONS |= {
    "acquire_fence": OPERATIONS["smp_rmb"],
    "load_acquire": OPERATIONS["smp_load_acquire"],
    "store_release": OPERATIONS["smp_store_release"],
    "sync_compare_and_swap": OPERATIONS["cmpxchg"],
    "compare_exchange": ("{r} = cmpxchg_release({x}, {a}, {b})", CAS("AL"),
                         swap_loop("LDAXR", "STLXR") + "; {end}:"),
    "add_fetch": ("{r} = atomic_inc_return_release({x})", LDADD("AL"),
                  increment_loop("LDAXR", "STLXR")),
    "exchange_acquire": ("{r} = xchg_acquire({x}, {a})", SWP("A"), exchange_loop("LDAXR")),
    "exchange_relaxed": ("{r} = xchg_relaxed({x}, {a})", SWP(""), exchange_loop("LDXR")),
}


@dataclass(frozen=True)
class Step:
    """One line of a thread: result = operation(variable, a, b) / weaker."""

    thread: int
    operation: str
    variable: str = ""
    a: str = ""
    b: str = ""
    result: str = ""
    weaker: str = ""


@dataclass
class Test:
    name: str
    functions: list[list[str]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    start: dict[str, str] = field(default_factory=dict)
    never: dict[str, str] = field(default_factory=dict)

    def weakened(self) -> Iterator["Test"]:
        """The test without each of its barriers in turn."""
        for at, step in enumerate(self.steps):
            if step.weaker:
                steps = list(self.steps)
                steps[at] = replace(step, operation=step.weaker)
                yield replace(self, steps=steps, name=f"{self.name} without "
                              f"{step.operation}({step.variable}) in P{step.thread}")

    def threads(self) -> list[list[Step]]:
        """The steps of each thread, and of one that advances the clock if needed."""
        threads = [[step for step in self.steps if step.thread == number]
                   for number in range(len(self.functions))]
        if any(step.variable == "clock" for step in self.steps):
            last = len(threads)
            threads.append([Step(last, "WRITE_ONCE", "clock", "1"), Step(last, "smp_mb"),
                            Step(last, "WRITE_ONCE", "clock", "2")])
        return threads

    def variables(self) -> list[str]:
        return sorted({step.variable for step in self.steps} - {""})

    def outcome(self, register: str) -> list[str]:
        """The `never` line in herd's terms. Step n of a thread uses its register n."""
        places = {step.result: f"{step.thread}:{register}{at}"
                  for thread in self.threads() for at, step in enumerate(thread)}
        return [f"{places[name]}={value}" for name, value in self.never.items()]


def read(path: Path) -> list[Test]:
    """Parses pairings.txt."""
    tests: list[Test] = []
    for line in path.read_text().splitlines():
        word, _, rest = line.partition(" ")
        if not line or word == "#":
            continue
        if word == "test":
            tests.append(Test(rest))
        elif word in ("start", "never"):
            getattr(tests[-1], word).update(item.split("=") for item in rest.split())
        elif line.endswith(":"):
            tests[-1].functions.append(line[:-1].split(", "))
        elif match := re.fullmatch(r"\t(?:(\w+) = )?(\w+)\((.*)\)(?:\t+/ (\w+))?", line):
            result, operation, arguments, weaker = match.groups("")
            tests[-1].steps.append(Step(len(tests[-1].functions) - 1, operation,
                                        *arguments.split(", "), result=result, weaker=weaker))
        else:
            raise ValueError(f"{path}: cannot read {line!r}")
    return tests


def in_c(test: Test) -> list[str]:
    lines = ["{", *(f"{name}={value};" for name, value in test.start.items()), "}"]
    for number, thread in enumerate(test.threads()):
        lines += [f"P{number}({', '.join(f'int *{name}' for name in test.variables())})", "{"]
        lines += [f"int r{at};" for at in range(len(thread))]
        lines += [OPERATIONS[step.operation][0].format(
            r=f"r{at}", x=step.variable, a=step.a, b=step.b) + ";"
            for at, step in enumerate(thread)]
        lines.append("}")
    return [*lines, "exists (" + r" /\ ".join(test.outcome("r")) + ")"]


def in_assembly(test: Test, model: str) -> list[str]:
    address = {name: f"X{10 + at}" for at, name in enumerate(test.variables())}
    threads = test.threads()
    lines = ["{", *(f"{name}={value};" for name, value in test.start.items())]
    columns = []
    for number, thread in enumerate(threads):
        lines += [f"{number}:{register}={name};" for name, register in address.items()]
        columns.append([f"P{number}"])
        for at, step in enumerate(thread):
            columns[-1] += OPERATIONS[step.operation][1 if model == "lse" else -1].format(
                r=f"W{at}", x=address.get(step.variable), a=step.a, b=step.b,
                end=f"L{number}{at}").split("; ")
    lines.append("}")
    lines += [" | ".join(row) + " ;" for row in itertools.zip_longest(*columns, fillvalue="")]
    outcome = test.outcome("X") + [f"{number}:X7=0" for number in range(len(threads))]
    return [*lines, "exists (" + r" /\ ".join(outcome) + ")"]


def herd7() -> list[object]:
    """The command for herd7. Only Debian sid has it, so it runs on sid's C library."""
    def fill(folder: Path) -> None:
        sid = debian.Archive("sid")
        sid.unpack(["libc6", "libgmp10"], folder)
        sid.unpack(["herdtools7"], folder, "./usr/bin/herd7", "./usr/share/herdtools7/herd")

    usr = cached("herd7", fill) / "usr"
    libraries = usr / "lib/x86_64-linux-gnu"
    return [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries,
            usr / "bin/herd7", "-set-libdir", usr / "share/herdtools7/herd"]


def kernel_model() -> Path:
    return cached("linux-memory-model", lambda folder: debian.unpack_linux_source(
        folder, "tools/memory-model/*")) / "tools/memory-model"


def occurs(tests: list[Test], model: str) -> dict[str, bool]:
    """Whether "kernel", "lse" or "llsc" allows each test's outcome."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.litmus") for number in range(len(tests))]
        for path, test in zip(paths, tests, strict=True):
            lines = ([f"C t{path.stem}", *in_c(test)] if model == "kernel" else
                     [f"AArch64 t{path.stem}", *in_assembly(test, model)])
            path.write_text("\n".join(lines) + "\n")
        if model == "kernel":
            report = run(*herd7(), "-conf", "linux-kernel.cfg", *paths,
                         cwd=kernel_model(), quiet=False)
        else:
            report = run(*herd7(), *paths, quiet=False)
    # herd7 succeeds even where it could not run a test, and then has no such line.
    verdicts = dict(re.findall(r"^Observation t(\d+) (\w+) (?!0 0$)", report, re.MULTILINE))
    return {test.name: verdicts[str(number)] != "Never" for number, test in enumerate(tests)}
