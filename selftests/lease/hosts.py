# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The hosts on which tests run the lease agent and draw IDs.

A host is either a guest with the real module, or a stand-in that keeps the
kernel's state in a file (see standin.c). Both have the same methods, so one test
serves for both. Tests wait for a state and never for a fixed time, since the
machine may be busy.
"""

import collections
import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
import types
import unittest
from pathlib import Path

BUILD = Path(os.environ["UUID7_BUILD"])
HERE = BUILD / "selftests/lease"
SAMPLES = Path(__file__).resolve().parent / "samples"
PATIENCE = 120
HOUR = 3600
# This prefix makes a child end with the test, however the test ends.
TETHER = ["setpriv", "--pdeathsig", "KILL"]


def layout(node_bits=4):
    """Returns a layout with two IDs in 50 ms, so that we can draw every ID."""
    return f"time=40,node={node_bits},sequence=1,epoch=2020-01-01,unit=50"


def until(check, what):
    """Calls check() until its result is true, and returns that result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return result


def fields(text):
    return dict(word.split("=", 1) for word in text.split() if "=" in word)


def peak_kib(status):
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1])


class Host:
    """A host. Subclasses supply run, spawn, read, load, set_clock, pause and resume."""

    def __init__(self, name, folder, program, flakes):
        self.name, self.folder, self.flakes = name, folder, flakes
        self.program = program
        self.options = []
        self.agent = self.drawer = None

    def command(self, *options):
        return [self.program, "--config", "/dev/null", "--identity", self.name,
                *self.options, *options]

    def once(self, *options):
        return self.run(self.command("--once", *options))

    def start(self, *options):
        self.agent = self.spawn(self.command(*options), "log")

    def draw(self):
        """Starts a process that keeps taking IDs, which ids() returns."""
        self.drawer = self.spawn([self.flakes, "draw"], "ids")

    def kill(self):
        self.agent.send_signal(signal.SIGKILL)
        self.agent.wait(PATIENCE)

    def halt(self):
        for process in filter(None, (self.agent, self.drawer)):
            process.send_signal(signal.SIGKILL)
            process.wait(PATIENCE)
        self.agent = self.drawer = None

    def info(self):
        done = self.run([self.flakes, "info"])
        return types.SimpleNamespace(**json.loads(done.stdout))

    def ids(self):
        return list(map(int, self.read("ids").split("\n")[:-1]))

    def expect(self, check, what):
        """Waits as until() does, and shows the agent's log if it gives up."""
        try:
            return until(check, f"{self.name}: {what}")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.read('log')}") from None

    def says(self, text):
        """Waits until the agent has logged the text."""
        self.expect(lambda: text in self.read("log"), repr(text))

    def serves(self):
        """Waits for an ID that is drawn from now on, and returns it."""
        count = len(self.ids())
        return self.expect(lambda: self.ids()[count + 2:], "IDs")[-1]

    def renews(self):
        """Waits until the grant has been extended."""
        last = self.info().until_ms
        self.expect(lambda: self.info().until_ms > last, "a renewal")

    def refuses(self, error):
        """Waits until the kernel refuses Snowflakes with this errno."""
        self.expect(lambda: self.info().error == error, os.strerror(error))


class Standin(Host):
    KERNEL_CALLS = ("pread64", "pwrite64")

    def __init__(self, name, folder):
        super().__init__(name, folder, HERE / "agent-standin",
                         HERE / "flakes-standin")
        folder.mkdir()
        self.env = {"PATH": os.environ["PATH"],
                    "UUID7_STANDIN": str(folder / "kernel")}
        self.load()

    def run(self, words):
        return subprocess.run(list(map(str, words)), env=self.env, text=True,
                              capture_output=True, timeout=PATIENCE)

    def spawn(self, words, output):
        with open(self.folder / output, "a") as file:
            return subprocess.Popen([*TETHER, *map(str, words)], env=self.env,
                                    stdout=file, stderr=file)

    def read(self, name):
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def control(self, *words):
        self.run([self.flakes, *words]).check_returncode()

    def load(self):
        self.control("load")

    def set_clock(self, error):
        self.control("clock", error)

    def pause(self):
        for process in (self.agent, self.drawer):
            process.send_signal(signal.SIGSTOP)

    def resume(self):
        for process in (self.drawer, self.agent):
            process.send_signal(signal.SIGCONT)


class GuestProcess:
    """A process in a guest, with the methods of Popen that the tests use.

    A subshell waits for it, and writes its exit status to a file.
    """

    def __init__(self, host, words, output):
        self.host = host
        base = f"{host.folder}/{output}"
        self.status = f"{output}.status"
        self.pid = int(host.shell(
            f"rm -f {base}.status; mkfifo {base}.pid; "
            f"({shlex.join(map(str, words))} >>{base} 2>&1 & "
            f"echo $! >{base}.pid; wait $!; echo $? >{base}.status) "
            f">/dev/null 2>&1 & cat {base}.pid; rm {base}.pid"))

    def send_signal(self, number):
        self.host.shell(f"[ -s {self.host.folder}/{self.status} ] || "
                        f"kill -{int(number)} {self.pid} || :")

    def wait(self, _timeout):
        return int(until(lambda: self.host.read(self.status), "an exit"))


class GuestHost(Host):
    """A host that runs the shipped agent on the real module."""

    KERNEL_CALLS = ("ioctl",)
    PROGRAMS = (BUILD / "bin/uuid7-lease", HERE / "flakes")

    def __init__(self, name, folder, guest):
        super().__init__(name, folder, *self.PROGRAMS)
        self.guest = guest
        self.shell(f"mkdir -p {folder}")

    def run(self, words):
        done = self.guest.run(words, PATIENCE)
        return subprocess.CompletedProcess(words, done.status, done.stdout,
                                           done.stderr)

    def shell(self, line):
        done = self.run(line)
        if done.returncode:
            raise AssertionError(f"{line}: {done.stderr}")
        return done.stdout

    def spawn(self, words, output):
        return GuestProcess(self, words, output)

    def read(self, name):
        shares = self.guest.machine.shares
        if not shares:
            return self.run(["cat", self.folder / name]).stdout
        # On a busy machine, IDs pile up faster than a serial port sends them.
        # Each copy has a new name, so that none is taken for an earlier one.
        copy = shares[0] / f"{self.name}.{time.monotonic_ns()}"
        self.shell(f"(cat {self.folder / name} 2>/dev/null || :) >{copy}")
        text = copy.read_text()
        copy.unlink()
        return text

    def load(self):
        self.guest.load_module("")

    def set_clock(self, error):
        self.shell(f"date -s @{round(time.time()) + error}")

    def pause(self):
        self.guest.qmp("stop")

    def resume(self):
        self.guest.qmp("cont")


class Case(unittest.TestCase):
    """Every test ends by looking for a duplicate among all its hosts' IDs."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.hosts = []
        self.addCleanup(self.collect)

    def standin(self, name, *options):
        host = Standin(name, self.folder / f"{name}.{len(self.hosts)}")
        host.options = list(options)
        self.hosts.append(host)
        return host

    def collect(self):
        with contextlib.ExitStack() as stack:
            for host in self.hosts:
                stack.callback(host.halt)
        counts = collections.Counter(
            value for host in self.hosts for value in host.ids())
        self.assertEqual([value for value in counts if counts[value] > 1], [],
                         "duplicate IDs")

    def check_memory(self, host):
        peak = peak_kib(host.read(f"/proc/{host.agent.pid}/status"))
        print(f"# the agent's peak resident memory: {peak} KiB")
        self.assertLess(peak, 20 * 1024)

    def succeeds(self, done):
        self.assertEqual(done.returncode, 0, done.stderr)

    def fails(self, done, status, text):
        self.assertIn(text, done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
