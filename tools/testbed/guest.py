# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A running guest, which takes commands one at a time.

    with Guest(Machine(kernel="6.1", cpus=4)) as guest:
        done = guest.run(["head", "-n1", "/dev/uuid7"], timeout=10)

A command is a list of words, or a string for /bin/sh. Its exit status comes
back on a port of its own (see init). Whatever else happens raises Failure: a
guest that ends or stays silent, or a kernel that logs a warning. After the kind
of Failure called EmulatorFault, the work may be tried again in a new guest.
"""

import contextlib
import json
import re
import select
import shlex
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emulator import TRIES, EmulatorFault, is_stale_breakpoint, record_retry
from machine import Machine, quote_option
from tree import Failure

BOOT_SECONDS = 600
REPORT_SECONDS = 30
POLL_SECONDS = 0.1

# A line on the console that matches this pattern fails the guest.
KERNEL_TROUBLE = re.compile(
    r"WARNING: (CPU|at |possible|suspicious|inconsistent|bad|lock)|BUG[: ]|"
    r"Oops|UBSAN:|Kernel panic|Call [Tt]race:|blocked for more than|"
    r"detected stall|\bint3: ")

Sink = Callable[[str], object]


@dataclass
class Done:
    """The result of a command that has ended."""

    status: int
    stdout: str
    stderr: str


class Port:
    """The output of a serial port, which QEMU writes to a file.

    A pipe could fill up and make the guest wait, but a file cannot.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = open(path, "w+", encoding="utf-8", newline="",
                         errors="surrogateescape")
        self.text = ""
        self.sink: Sink | None = None

    def follow(self) -> None:
        """Reads the new output, and passes it to the sink if there is one."""
        news = self.file.read()
        self.text += news
        if news and self.sink:
            self.sink(news)


class Guest:
    def __init__(self, machine: Machine = Machine(), *,
                 snapshot: Path | None = None, terminal: bool = False,
                 console: Sink | None = None) -> None:
        """Boots, or loads a snapshot, which then waits for qmp("cont")."""
        self.machine = machine
        self.cleanup = contextlib.ExitStack()
        for left in reversed(range(TRIES)):
            try:
                self.boot(snapshot, terminal, console)
                return
            except EmulatorFault as fault:
                if not left:
                    raise
                record_retry(str(fault))

    def boot(self, snapshot: Path | None, terminal: bool,
             console: Sink | None) -> None:
        """Makes one attempt to start the guest, and ends QEMU if that fails."""
        self.answer = b""
        try:
            self.launch(snapshot, terminal)
            self.console.sink = console
            self.qmp("qmp_capabilities")
            if snapshot:
                self.await_state("query-status", "paused")
            else:
                self.hear(BOOT_SECONDS)
                self.load_module(self.machine.parameters)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Guest":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with self.cleanup:
            if kind is None:
                self.check_console()

    def close(self) -> None:
        self.cleanup.close()

    def launch(self, snapshot: Path | None, terminal: bool) -> None:
        """Builds the initramfs, and starts QEMU with its ports connected to us."""
        own = self.cleanup.enter_context
        folder = Path(own(tempfile.TemporaryDirectory(prefix="uuid7-vm-")))
        self.machine.write_initramfs(folder)
        words = self.machine.qemu_command(folder)

        self.console, self.stdout, self.stderr, self.log = ports = [
            Port(folder / name) for name in ("console", "out", "err", "log")]
        for port in ports:
            own(port.file)
        for port in ports[:3]:
            backend = ("stdio,signal=off" if terminal and port is self.stdout
                       else f"file,path={quote_option(port.path)}")
            words += ["-chardev", f"{backend},id={port.path.name}"]
        self.control, control = socket.socketpair()
        monitor, qmp = socket.socketpair()
        own(self.control)
        own(monitor).settimeout(BOOT_SECONDS)
        self.monitor = own(monitor.makefile("rw"))
        words += ["-chardev", f"socket,id=control,fd={control.fileno()}",
                  "-chardev", f"socket,id=qmp,fd={qmp.fileno()}",
                  "-mon", "qmp,mode=control", "-serial", "chardev:console"]
        for slot, name in (("10", "control"), ("11", "out"), ("12", "err")):
            words += ["-device", f"pci-serial,addr={slot},chardev={name}"]
        if snapshot:
            words += ["-S", "-incoming", f"exec:cat {shlex.quote(str(snapshot))}"]

        # setpriv has the kernel end QEMU when this process ends, even by SIGKILL.
        with control, qmp, open(self.log.path, "w") as log:
            self.qemu = own(subprocess.Popen(
                ["setpriv", "--pdeathsig", "TERM", *words], stderr=log,
                stdin=None if terminal else subprocess.DEVNULL,
                pass_fds=(control.fileno(), qmp.fileno())))
        # QEMU restores the terminal's settings on SIGTERM, but cannot on SIGKILL.
        self.cleanup.callback(self.qemu.terminate if terminal
                              else self.qemu.kill)

    def failure(self, what: str) -> Failure:
        """Returns an exception that has `what` and the relevant part of the console."""
        self.console.follow()
        self.log.follow()
        lines = self.console.text.splitlines()
        first = next((number for number, line in enumerate(lines)
                      if KERNEL_TROUBLE.search(line)), len(lines))
        shown = lines[max(first - 15, 0):first + 100]
        text = "\n".join([what, *shown, self.log.text]).strip()
        if self.machine.emulated and is_stale_breakpoint(
                "\n".join(lines[first:])):
            return EmulatorFault(f"{EmulatorFault.bail_out}: {text}")
        return Failure(text)

    def check_console(self) -> None:
        """Raises Failure if the kernel has logged a warning."""
        self.console.follow()
        if KERNEL_TROUBLE.search(self.console.text):
            # Wait until the console is quiet, or we would show only the first
            # lines of the kernel's report.
            for _ in range(REPORT_SECONDS // 2):
                seen = len(self.console.text)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.qemu.wait(2)
                self.console.follow()
                if len(self.console.text) == seen:
                    break
            raise self.failure("the kernel logged a warning")

    def hear(self, timeout: float | None) -> str:
        """Waits for the next line from init, and watches the console meanwhile."""
        started = time.monotonic()
        while b"\n" not in self.answer:
            ended = False
            if select.select([self.control], [], [], POLL_SECONDS)[0]:
                news = b""
                with contextlib.suppress(ConnectionResetError):
                    news = self.control.recv(4096)
                self.answer += news
                ended = not news
            self.stdout.follow()
            self.stderr.follow()
            self.check_console()
            if ended:
                raise self.failure("the guest ended without a verdict")
            if timeout is not None and time.monotonic() - started > timeout:
                raise self.failure(f"no verdict within {timeout:g} s")
        line, self.answer = self.answer.split(b"\n", 1)
        return line.decode()

    def send(self, line: str) -> None:
        """Sends init one line of shell to run, and does not wait for the result."""
        if self.console.file.closed:
            raise Failure("the guest has been shut down")
        self.check_console()
        if self.qemu.poll() is not None:
            raise self.failure("the guest has ended")
        self.stdout.text = self.stderr.text = ""
        # If the guest ends just now, hear() will report why.
        with contextlib.suppress(ConnectionError):
            self.control.sendall(f"{line}\n".encode(errors="surrogateescape"))

    def start(self, command: str | Sequence[str | Path],
              cwd: Path | None = None) -> None:
        """Starts a command, for wait() to collect."""
        if not isinstance(command, str):
            command = f"exec {shlex.join(map(str, command))}"
        words = shlex.join(f"{name}={value}" for name, value
                           in self.machine.environment().items())
        # Use the root's /bin/sh. busybox's shell would run its own applets in
        # place of the root's programs.
        line = (f"cd {shlex.quote(str(cwd or Path.cwd()))} 2>/dev/null || cd /tmp; "
                f"export {words}; exec /bin/sh -c {shlex.quote(command)}")
        # init reads one line, so each newline is sent as a shell variable.
        self.send("nl=$(printf '\\n.'); " + line.replace("\n", "'\"${nl%.}\"'"))

    def wait(self, timeout: float | None = 60) -> Done:
        status = int(self.hear(timeout).removeprefix("exit "))
        return Done(status, self.stdout.text, self.stderr.text)

    def run(self, command: str | Sequence[str | Path],
            timeout: float | None = 60, cwd: Path | None = None) -> Done:
        self.start(command, cwd)
        return self.wait(timeout)

    def load_module(self, parameters: str | None) -> None:
        """Loads the module afresh; given None, only unloads it."""
        action = ["unload"] if parameters is None else ["load", *parameters.split()]
        self.send(shlex.join(["/run/vm/module", *action]))
        done = self.wait(BOOT_SECONDS)
        if done.status:
            raise self.failure(f"the module did not load: {done.stderr}")

    def qmp(self, command: str, **arguments: object) -> Any:
        """Sends a command to QEMU's monitor, and returns the reply."""
        with contextlib.suppress(OSError):
            print(json.dumps({"execute": command, "arguments": arguments}),
                  file=self.monitor, flush=True)
            for reply in map(json.loads, self.monitor):
                if "error" in reply:
                    raise Failure(f"{command}: {reply['error']['desc']}")
                if "return" in reply:
                    return reply["return"]
        raise self.failure("QEMU does not answer")

    def await_state(self, query: str, wanted: str) -> None:
        """Repeats a query to QEMU's monitor until the status is `wanted`."""
        deadline = time.monotonic() + BOOT_SECONDS
        while (state := self.qmp(query).get("status")) != wanted:
            if state == "failed" or time.monotonic() > deadline:
                raise self.failure(f"QEMU says {state}, not {wanted}")
            time.sleep(POLL_SECONDS)

    def save(self, snapshot: Path) -> None:
        """Stops the guest, whose root must be in ram, and writes its state."""
        self.qmp("stop")
        self.qmp("migrate-set-parameters", **{"max-bandwidth": 1 << 34})
        self.qmp("migrate", uri=f"exec:cat >{shlex.quote(str(snapshot))}")
        self.await_state("query-migrate", "completed")
