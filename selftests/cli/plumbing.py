#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What every command owes its caller: help, exit status, memory, a terminal."""

import os
import pty
import re
import resource
import signal
import subprocess
import time

import tap
from command import SRC, UUID7, V7, Case

WRITERS = ((), ("-n", "1M"), ("-t", "nanoid"), ("inspect", V7), ("verify",),
           ("convert", "--to", "hex"), ("bounds", "--since", "now"), ("tag",),
           ("grep", "--until", "now"), ("odds",), ("status",), ("--help",))


class Help(Case):
    def helps(self):
        commands = re.findall(r"^  ([a-z]+)  ",
                              self.out("help").split("Commands")[1], re.M)
        self.assertGreaterEqual(len(commands), 11)
        return [self.out(*name, "--help") for name in [(), *zip(commands)]]

    def test_examples_run(self):
        for text in self.helps():
            self.assertLessEqual(max(map(len, text.split("\n"))), 80, text)
            examples = text.split("Examples:\n")[1].split("\n\n")[0]
            if "sudo" not in examples:
                subprocess.run(["bash", "-ec", examples], check=True,
                               stdout=subprocess.DEVNULL, cwd=self.folder)

    def test_the_manual_has_every_option(self):
        manual = "".join(page.read_text().replace("\\-", "-")
                         for page in SRC.glob("docs/man/uuid7*.1"))
        for option in set(re.findall(r"^  .{4}(--[a-z-]+)", "\n".join(self.helps()), re.M)):
            pattern = f"{option}(?![a-z-])".replace("--", "(--|Fl -)", 1)
            self.assertTrue(re.search(pattern, manual), option)

    def test_bad_usage(self):
        self.assertRegex(self.out("--version"), r"^uuid7 \d+\.\d+\.\d+$")
        self.refused("not a command", "inpsect")
        self.refused("not a command", "help", "inpsect")
        self.refused("comes first", "-t", "ulid", "tag")
        self.refused("--upper in full", "--up")
        self.refused("--count in full", "--cou=1")
        self.assertEqual(len(self.lines("--count=2", "-tulid", "--")), 2)
        self.refused("not an option", "verify", "--json")
        self.refused("needs a value", "-n")
        self.refused("not expected", "reset", "now")
        self.refused("--to FORM is required", "convert", "--pad", V7)
        self.refused("--node N is required", "snowflake", "grant")
        self.refused("0 to 1023", "snowflake", "grant", "--node", "1024")
        self.refused("one ID", "floor", V7, "--save", "file")

    def complete(self, *words):
        script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '_uuid7 "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return subprocess.check_output(
            ["bash", "-c", script, SRC / "tools/cli/completion.bash", UUID7, *words],
            text=True).strip()

    def test_every_option_of_every_command_completes(self):
        for text in self.helps():
            command = re.match(r"Usage: uuid7 ([a-z]*)", text)[1].split()
            listed = text.split("\nOptions:\n")[1].split("\n\n")[0]
            self.assertEqual(self.complete(*command, "--").split(),
                             [re.search("--[a-z-]+", line)[0] for line in listed.split("\n")])

    def test_completion(self):
        for words, wanted in ((["ins"], "inspect"), (["--up"], "--upper"),
                              (["verify", "--un"], "--unordered"),
                              (["-t", "ks"], "ksuid"), (["snowflake", ""], "grant"),
                              (["convert", "--to", "=", "gu"], "guid-bytes"),
                              (["key"], "keygen"), (["decrypt", "--k"], "--key-file"),
                              (["inspect", "--g"], "--get"),
                              (["inspect", "--get", "no"], "node node_id note"),
                              (["inspect", "--get", "f"], "format"),
                              (["verify", ""], "")):
            self.assertEqual(self.complete(*words), wanted)


class Output(Case):
    def write_to(self, output, args, **options):
        return subprocess.run([UUID7, *args], input=V7.encode(), stdout=output,
                              stderr=subprocess.PIPE, **options)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for args in WRITERS:
                done = self.write_to(full, args)
                self.assertEqual(done.returncode, 2, args)
                self.assertIn(b"No space left", done.stderr)

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for args in WRITERS:
            for default, status in (True, -signal.SIGPIPE), (False, 141):
                done = self.write_to(writer, args, restore_signals=default)
                self.assertEqual((done.returncode, done.stderr), (status, b""))

    def test_runs_that_append_to_one_file_never_split_an_id(self):
        with open(self.folder / "ids", "ab") as ids:
            for run in [subprocess.Popen([UUID7, "-n", "50k"], stdout=ids) for _ in "abc"]:
                run.wait()
        self.assertIn("150000 IDs", self.out("verify", "--unordered", ids.name))

    def test_progress_on_a_terminal_alone(self):
        main, terminal = pty.openpty()
        runs = [
            subprocess.Popen([UUID7, "-n", "1T"], stdout=subprocess.PIPE,
                             stderr=errors)
            for errors in (subprocess.PIPE, terminal)
        ]
        os.set_blocking(main, False)
        with open(main, "rb", buffering=0) as screen:
            while not (shown := screen.read(100)):
                time.sleep(0.05)
                for run in runs:
                    run.stdout.read(1 << 17)
            for run in runs:
                run.terminate()
            self.assertEqual(runs[0].communicate()[1], b"")
            runs[1].communicate()
        os.close(terminal)
        self.assertRegex(shown, rb"^\r\d+ IDs, 0%")


class Memory(Case):
    """Limits on the size of data, which is never less than what is used."""

    BASE = 8 << 20

    def within(self, limit, count, *args, status=0):
        def confine():
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))

        with subprocess.Popen([UUID7, "-n", str(count)], stdout=subprocess.PIPE,
                              preexec_fn=confine) as maker:
            done = subprocess.run([UUID7, *args], stdin=maker.stdout,
                                  preexec_fn=confine, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_constant(self):
        for args in ("verify",), ("tag",), ("convert", "--to", "ulid"):
            self.within(self.BASE, 10**6, *args)
        self.within(self.BASE, 30000, "inspect", "--json")
        self.within(self.BASE + (16 << 20), 10**6, "grep", "--since", "-1h")

    def test_unordered_takes_48_bytes_an_id_just_after_it_grows(self):
        count = 2**21 * 4 // 5 + 10
        self.within(self.BASE + 48 * count, count, "verify", "--unordered")
        done = self.within(self.BASE, count, "verify", "--unordered", status=2)
        self.assertIn(b"out of memory", done.stderr)


tap.main()
