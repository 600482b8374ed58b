#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the logger recipes of docs/logs.md with the real libraries.

Each test builds the page's program against the installed recipe, with its one
logging statement turned into a loop: read a number from standard input, log it,
and echo it. Two such processes take turns, each starting only when the other has
answered, so the numbers are the true order. `uuid7 merge` must restore it.
In a guest, which has the module, the clock steps back meanwhile.
"""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pages
import peers
import tap
import toolchains
from driver import GUEST, HERE, MODULE, OUT
from tree import CACHE, SRC, make, run

PAGE = "docs/logs.md"
TURNS = 6000
ID = r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}"

# This stands in for the shared library in a process that can get no IDs. The
# bindings have the library built in, so they fail by requiring a missing device.
NO_IDS = """#include <errno.h>
int uuid7_next(void *id) { return -ENOMEM; }
const char *uuid7_strerror(int error) { return "no IDs today"; }"""


def setUpModule():
    global prefix, examples
    prefix = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    examples = prefix / "share/doc/uuid7/examples"
    make("install-lib", "install-examples", f"PREFIX={prefix}")
    os.environ |= {"EXAMPLES": str(examples), "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    (prefix / "no_ids.c").write_text(NO_IDS)
    run("cc", "-shared", "-fPIC", "no_ids.c", "-o", "libuuid7.so.1", cwd=prefix)


def replaced(text, old, new):
    assert text.count(old) == 1, f"{old} is not in the recipe exactly once"
    return text.replace(old, new)


def numbers(text):
    """The number of each turn that a log holds, from text, logfmt or JSON."""
    plain = re.sub(r"\x1b\[[0-9;]*m", "", text)
    return [int(number) for number in re.findall(r'\border(?: |=|":)(\d+)', plain)]


def step_clock(seconds):
    time.clock_settime(time.CLOCK_REALTIME, time.time() + seconds)


def release(fifo):
    """Reads a FIFO until its writer closes it, and leaves a file with that text in its place."""
    os.set_blocking(fifo.fileno(), True)
    text = fifo.read()
    os.unlink(fifo.name)
    Path(fifo.name).write_bytes(text)


class Recipe(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.homes = [self.folder / "first", self.folder / "second"]
        for home in self.homes:
            home.mkdir()

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def shell(self, *steps):
        return run("bash", "-ec", "\n".join(steps), cwd=self.folder)

    def start(self, command, home):
        with open(home / "stderr.log", "w") as stderr:
            process = self.enterContext(subprocess.Popen(
                command, cwd=home, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=stderr))
        self.addCleanup(process.kill)
        return process

    def take_turns(self, *command, stalled=False):
        """Runs the command in both homes, and has the two log the numbers up to TURNS.

        If `stalled`, shop.log is a FIFO that is not read until the last turn is over. An
        asynchronous logger's worker then falls far behind, however idle the machine is.
        """
        fifos = []
        for home in self.homes if stalled else ():
            os.mkfifo(home / "shop.log")
            fifos.append(self.enterContext(open(
                home / "shop.log", "rb", opener=lambda path, _: os.open(path, os.O_NONBLOCK))))
        processes = [self.start(command, home) for home in self.homes]
        choose = random.Random(7)
        for number in range(TURNS):
            if GUEST and number % 1000 == 500:
                step_clock(-60)
                self.addCleanup(step_clock, 60)
            side = choose.randrange(2)
            print(number, file=processes[side].stdin, flush=True)
            if (answer := processes[side].stdout.readline()) != f"{number}\n":
                self.fail(answer + (self.homes[side] / "stderr.log").read_text())
        with ThreadPoolExecutor() as pool:
            released = pool.map(release, fifos)
            for process in processes:
                process.stdin.close()
            list(released)
        self.assertEqual([process.wait() for process in processes], [0, 0])

    def assert_true_order(self, merged):
        found = numbers(merged)
        misplaced = sum(place != number for place, number in enumerate(found))
        self.assertEqual((len(found), misplaced), (TURNS, 0), "records, and misplaced ones")

    def merge(self, name, *options):
        """Checks the order of both homes' logs of this name, and gives their IDs."""
        done = subprocess.run(["uuid7", "merge", *options, *(home / name for home in self.homes)],
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assert_true_order(done.stdout)
        ids = re.findall(ID, done.stdout)
        self.assertEqual(len(set(ids)), TURNS)
        return ids

    def assert_same_ids(self, first, second):
        """assertEqual would take minutes to describe how two such lists differ."""
        self.assertEqual(sum(a != b for a, b in zip(first, second, strict=True)), 0,
                         "records that have two IDs")


class Spdlog(Recipe):
    def test_synchronous_and_asynchronous(self):
        source = replaced(
            pages.example(PAGE, "cpp"), 'spdlog::info("order {} placed", 42);',
            'for (int n; std::cin >> n; std::cout << n << std::endl) spdlog::info("order {}", n);')
        # One program is both, since spdlog takes long to compile.
        source = replaced(source, "auto file = ", 'auto file = getenv("SYNC") ? '
                          'spdlog::basic_logger_mt("shop", "shop.log") : ')
        self.write("main.cc", "#include <iostream>\n" + source)
        self.shell(*pages.steps(PAGE, "### spdlog")[:-1])

        with self.subTest("asynchronous"):
            self.take_turns(self.folder / "shop", stalled=True)
            self.merge("shop.log")
        for home in self.homes:
            (home / "shop.log").unlink()
        with self.subTest("synchronous"):
            self.take_turns("env", "SYNC=1", self.folder / "shop")
            self.merge("shop.log")
        with self.subTest("no ID can be had"):
            errors = self.shell(f"echo 7 | LD_PRELOAD={prefix}/libuuid7.so.1 ./shop 2>&1")
            self.assertIn("no IDs today", errors)
            self.assertRegex((self.folder / "shop.log").read_text(), r"\[info\] order 7\n$")

    def test_settings_sinks_and_threads(self):
        check_spdlog_settings(self, "c++", *run("pkg-config", "--cflags", "--libs", "spdlog").split())


class CurrentLibrary(Recipe):
    def test_a_current_spdlog(self):
        try:
            compiler = toolchains.GXX.need()
        except peers.Skip as skip:
            self.skipTest(str(skip))
        root = compiler.parents[1]
        check_spdlog_settings(
            self, compiler, "-std=c++20", "-DSPDLOG_FMT_EXTERNAL", f"-isystem{root}/include",
            f"-L{root}/lib", f"-Wl,-rpath,{root}/lib", "-lfmt", "-pthread",
            # This compiler's own C library is older than libuuid7's.
            "-Wl,--allow-shlib-undefined")


def check_spdlog_settings(test, compiler, *flags):
    run(compiler, "-Wall", "-Wextra", "-Werror", f"-I{examples}", HERE / "loggers/spdlog_settings.cc",
        *run("pkg-config", "--cflags", "--libs", "uuid7").split(), *flags, cwd=test.folder)
    output = test.shell("./a.out")
    test.assertEqual(re.sub(ID, "ID", output).splitlines(), [
        "ID {} stays text|shop|debug|", "ID with a source|shop|warning|7",
        "ID from a clone|till|info|", f"ID {'long':x>1000}|shop|info|", "ID flushed|shop|critical|"])
    test.assertEqual((test.folder / "copy.log").read_text(), output)

    records = [line.split() for line in test.shell("uuid7 merge threads.log").splitlines()]
    for thread in "0123":
        test.assertEqual([int(step) for _, own, step in records if own == thread], list(range(2000)))


class Journald(Recipe):
    """The journald is the test's own. In its namespaces, the host's cannot be reached."""

    UNSHARE = "unshare", "--user", "--map-root-user", "--mount", "--net"
    SCRIPT = """
        for folder in /run /var/log /etc/systemd; do mount -t tmpfs tmpfs $folder; done
        mount --bind machine-id /etc/machine-id
        [ ! -e /dev/kmsg ] || mount --bind /dev/null /dev/kmsg
        printf '%s\\n' [Journal] Storage=volatile ReadKMsg=no Audit= RateLimitBurst=0 \\
            ForwardToWall=no >/etc/systemd/journald.conf
        echo private
        exec /lib/systemd/systemd-journald"""

    def start_journald(self):
        """Gives the words that run a command in its namespaces."""
        if subprocess.run([*self.UNSHARE, "true"], capture_output=True).returncode:
            self.skipTest("needs user namespaces")
        self.write("machine-id", "7" * 32 + "\n")
        journald = self.start([*self.UNSHARE, "sh", "-ec", self.SCRIPT], self.folder)
        # Nothing may be logged until the host's /run is known to be covered.
        self.assertEqual(journald.stdout.readline(), "private\n",
                         (self.folder / "stderr.log").read_text())
        while not os.path.exists(f"/proc/{journald.pid}/root/run/systemd/journal/socket"):
            self.assertIsNone(journald.poll(), (self.folder / "stderr.log").read_text())
            time.sleep(0.02)
        return "nsenter", f"--target={journald.pid}", "--user", "--mount", "--preserve-credentials"

    def test_two_processes(self):
        recipe = (examples / "journald_logger.c").read_text()
        self.assertIn(pages.example(PAGE, "c"), recipe)
        self.write("journald_logger.c", "#include <stdio.h>\n" + replaced(
            recipe, 'if (log_to_journal(LOG_INFO, "order 42 placed") < 0)', r"""
            for (char line[32] = "order "; fgets(line + 6, 20, stdin); fflush(stdout))
                if (log_to_journal(LOG_INFO, line) < 0 || fputs(line + 6, stdout) < 0)"""))
        self.shell(pages.steps(PAGE, "### journald")[1])
        inside = self.start_journald()

        def read(command, last):
            """journald stores an entry some time after it was sent."""
            while last not in run(*inside, "journalctl", "-t", "shop", "-n", "1"):
                time.sleep(0.05)
            return run(*inside, "bash", "-o", "pipefail", "-c", command)

        self.take_turns(*inside, self.folder / "shop")
        (command,) = pages.steps(PAGE, "To read the entries back")
        merged = read(command, f"order {TURNS - 1}")
        self.assert_true_order(merged)

        # The journal is in the true order already. Apart, only the IDs can restore that.
        entries = [json.loads(line) for line in merged.splitlines()]
        for home, pid in zip(self.homes, {entry["_PID"] for entry in entries}, strict=True):
            (home / "journal.json").write_text(
                run(*inside, "journalctl", "-o", "json", "--all", f"_PID={pid}"))
        self.assert_same_ids(self.merge("journal.json"), [entry["UUID7"] for entry in entries])

        run(*inside, "sh", "-c", f"echo lone | LD_PRELOAD={prefix}/libuuid7.so.1 {self.folder}/shop")
        self.assertEqual(json.loads(read("journalctl -t shop -n 1 -o json", "lone"))["UUID7"], "")


class Logback(Recipe):
    def test_an_asynchronous_appender_beside_another(self):
        self.write("logback.xml", pages.example(PAGE, "xml"))
        self.write("Shop.java", replaced(
            pages.example(PAGE, "java"), 'log.info("order {} placed", 42);', """
            new java.io.BufferedReader(new java.io.InputStreamReader(System.in)).lines().forEach(n -> {
                log.info("order {}", n);
                System.out.println(org.slf4j.MDC.get("uuid7") == null ? n : "the ID stayed in the MDC");
            });"""))
        copy, export, build, start = pages.steps(PAGE, "With Debian's `libjna-java`")
        self.shell(copy, export, f"{build} -Xlint:all,-try,-path -Werror")
        self.take_turns("bash", "-c", f"{export}; CLASSPATH=$CLASSPATH:.. exec {start}", stalled=True)
        self.assert_same_ids(self.merge("shop.log"), self.merge("stderr.log"))

        self.shell(export, f"echo 7 | LD_LIBRARY_PATH={prefix} {start}")
        self.assertEqual((self.folder / "shop.log").read_text(), " INFO order 7\n")


class Slog(Recipe):
    def test_two_processes_and_the_rules_for_handlers(self):
        """Debian 12's Go is older than slog, so this is the Go of Debian unstable."""
        source = replaced(
            pages.example(PAGE, "go"), 'slog.Info("placed", "order", 42)', """
            if len(os.Args) > 1 { uuid7.RequireDevice() }
            for n := 0; ; fmt.Println(n) {
                if _, err := fmt.Scan(&n); err != nil { return }
                slog.Info("placed", "order", n)
            }""")
        self.write("main.go", replaced(source, '"os"', '"os"; "fmt"; "uuid7"'))
        self.write("go.mod", "module shop\ngo 1.21\nrequire uuid7 v0.0.0\n"
                   f"replace uuid7 => {SRC}/userspace/bindings/go\n")
        shutil.copy(examples / "uuid7_handler.go", self.folder)
        shutil.copy(HERE / "loggers/handler_test.go", self.folder)
        # The cache keeps the standard library, which takes far longer to build than the rest.
        make(f"--eval=slog: ; cd {self.folder} && export GOTOOLCHAIN=local && "
             "$(GO) build && $(GO) test -vet=off", "slog",
             f"GO_COMMAND=GOCACHE={CACHE}/go-build {toolchains.go()}")
        self.take_turns(self.folder / "shop")
        self.merge("stderr.log", "--field", "uuid7")

        if not MODULE:
            self.assertRegex(self.shell("echo 7 | ./shop require 2>&1"),
                             r'"uuid7_error":".*modprobe.*"order":7}')


class Tracing(Recipe):
    MANIFEST = """
        [package]
        name = "shop"
        version = "0.0.0"
        edition = "2021"

        [dependencies]
        libuuid7 = { path = "../libuuid7" }
        tracing = { version = "0.1", default-features = false }
        tracing-subscriber = { version = "0.3", features = ["json"] }"""

    def test_text_and_json_with_span_events(self):
        source = replaced(
            pages.example(PAGE, "rust"), 'tracing::info!(order = 42, "placed");', """
            let mode = std::env::args().nth(1).unwrap_or_default();
            if mode == "require" {
                libuuid7::require_device().ok();
            }
            for line in std::io::stdin().lines() {
                let n: u32 = line?.parse().unwrap();
                tracing::info!(order = n, "placed");
                println!("{n}");
            }
            if mode == "span" {
                tracing::info_span!("span").in_scope(|| tracing::info!("inside"));
            }""")
        source = replaced(source, ".json()", ".json().with_span_events(fmt::format::FmtSpan::FULL)")
        crate = OUT / "rust/shop"
        (crate / "src").mkdir(parents=True, exist_ok=True)
        (crate / "Cargo.toml").write_text(self.MANIFEST)
        (crate / "src/main.rs").write_text("#![deny(warnings)]\n" + source)
        shutil.copy(examples / "uuid7_layer.rs", crate / "src")
        make(OUT / "rust/libuuid7")
        make(f"--eval=shop: ; cd {crate} && $(CARGO) build --target-dir ../target", "shop")
        program = OUT / "rust/target/debug/shop"

        self.take_turns(program)
        self.assert_same_ids(self.merge("shop.log", "--field", "uuid7"), self.merge("stderr.log"))

        run(program, "span", cwd=self.folder)
        ids = [json.loads(line)["uuid7"] for line in (self.folder / "shop.log").read_text().splitlines()]
        self.assertEqual((len(ids), ids), (5, sorted(set(ids))))

        if not MODULE:
            self.shell(f"echo 7 | {program} require")
            self.assertRegex((self.folder / "shop.log").read_text(), r'^{"timestamp".*"order":7}')


tap.main()
