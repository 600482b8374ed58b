#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""uuid7-bench itself: its output, its refusals, and its check of order."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap

FAULTY = f"{os.environ['UUID7_BUILD']}/selftests/perf/faulty-bench"
CASE_KEYS = {"path", "format", "batch", "threads", "processes", "neighbour",
             "status"}
FIGURE_KEYS = {"via", "order", "ids_per_second", "ns_per_id",
               "rounds_ns_per_id", "p50_ns", "p99_ns", "p999_ns",
               "syscalls_per_million", "memory_kib", "checked", "disorder",
               "handoffs", "inversions", "on_cpu", "window_share"}


def bench(*words, program="uuid7-bench", stdout=subprocess.PIPE):
    return subprocess.run([program, "--rounds=1", "--duration=1ms", *words],
                          stdout=stdout, stderr=subprocess.PIPE, text=True,
                          timeout=60)


def results(*words, program="uuid7-bench"):
    done = bench("--json", *words, program=program)
    return done.returncode, json.loads(done.stdout)["results"]


class Output(unittest.TestCase):
    def test_json_keys(self):
        report = json.loads(bench("--json", "--rounds=3", "next").stdout)
        self.assertEqual(set(report), {
            "schema", "version", "label", "cpu", "cpus", "kernel",
            "clocksource", "clock_ns", "rounds", "duration_ms", "busy", "results"})
        result, = report["results"]
        self.assertEqual(set(result), CASE_KEYS | FIGURE_KEYS)
        self.assertEqual(result["ns_per_id"],
                         sorted(result["rounds_ns_per_id"])[1])
        self.assertAlmostEqual(
            result["ns_per_id"] * result["ids_per_second"] / 1e9, 1, places=3)
        self.assertTrue(
            0 < result["p50_ns"] <= result["p99_ns"] <= result["p999_ns"])

    def test_what_was_not_measured_is_null(self):
        _, (result,) = results("--rate-only", "next")
        for key in ("p50_ns", "syscalls_per_million", "memory_kib", "handoffs",
                    "inversions"):
            self.assertIsNone(result[key])

    def test_table(self):
        done = bench("--label", "Modelled", "--path", "stream")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, r"^modelled: ")
        self.assertRegex(done.stdout, r"(?m)^stream +raw +1 +1x1 +[\d.]+[kMG]? ")

    def cells(self, *words):
        head, row = bench(*words, program=FAULTY).stdout.splitlines()[3:5]
        return dict(zip(head.split(), row.split(), strict=True))

    def test_table_gives_the_hand_offs_behind_a_share(self):
        # A busy machine needs longer to make enough.
        for duration in ("5ms", "100ms", "1s", "10s"):
            cells = self.cells("overlap,batch=2", f"--duration={duration}")
            if not re.fullmatch(r"\d\d?", cells["hand-offs"]):
                break
        self.assertEqual(cells["inverted"], "100%")

    def test_table_gives_no_share_of_a_few_hand_offs(self):
        cells = self.cells("sound,batch=1,sleep=20ms")
        self.assertRegex(cells["hand-offs"], r"^[1-9]\d?$")
        self.assertEqual(cells["inverted"], "-")

    def test_lists_combine_where_they_make_sense(self):
        _, found = results("--rate-only", "--path", "Next, fill", "--batch",
                           "1,1k", "--threads", "2", "proc,processes=3")
        self.assertEqual(
            [(r["path"], r["batch"], r["threads"], r["processes"])
             for r in found],
            [("next", 1, 2, 1), ("fill", 1, 2, 1), ("fill", 1000, 2, 1),
             ("proc", 1, 1, 3)])

    def test_default_covers_formats_batches_and_cpus(self):
        status, found = results("--rate-only")
        self.assertEqual(status, 0)
        self.assertEqual({r["format"] for r in found},
                         {"raw", "text", "hex", "ulid", "u64", "decimal"})
        self.assertLessEqual({1, 65536}, {r["batch"] for r in found})
        for key in ("threads", "processes"):
            self.assertEqual(max(r[key] for r in found),
                             len(os.sched_getaffinity(0)))

    @unittest.skipIf(os.path.exists("/dev/uuid7"), "the module is loaded")
    def test_skips_without_the_module(self):
        status, (read, fill) = results("read", "fill")
        self.assertEqual((status, read["status"]), (0, "skipped"))
        self.assertEqual(set(read), CASE_KEYS | {"reason"})
        self.assertEqual(fill["via"], "fallback")
        self.assertEqual(bench("read").returncode, 2)

    def test_order_is_what_uuid7_status_says(self):
        status = subprocess.run(["uuid7", "status", "--json"], capture_output=True)
        order = json.loads(status.stdout)["order"]
        _, found = results("--rate-only", "next", "fill")
        self.assertEqual([result["order"] for result in found], [order] * 2)

    def test_overview(self):
        done = bench()
        lines = done.stdout.splitlines()
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertLessEqual(len(lines), 30)
        self.assertLess(max(map(len, lines[1:])), 81)
        self.assertEqual(len(re.findall(r"(?m)^  without it .*\d ns ", done.stdout)), 3)
        self.assertRegex(done.stdout, r"(?m)^  libuuid.*\d ns ")
        backend = "the module" if os.path.exists("/dev/uuid7") else "its fallback"
        self.assertRegex(" ".join(lines), f"uses {backend} here.*Windows.*The machine was")

    def test_all_is_the_table_of_every_case(self):
        _, found = results("--rate-only")
        rows = re.findall(r"(?m)^(\S+) +(\S+) +(\d+) +\d+x\d+ ",
                          bench("--all", "--rate-only").stdout)
        self.assertEqual(rows, [(r["path"], r["format"], str(r["batch"])) for r in found])

    def test_rounds_that_differ_draw_a_warning(self):
        words = ("--rate-only", "--rounds=4", "--duration=5ms", "unsteady")
        self.assertIn("too busy", bench(*words, program=FAULTY).stdout)
        done = bench("--json", *words, program=FAULTY)
        self.assertIs(json.loads(done.stdout)["busy"], True)
        self.assertIn("too busy", done.stderr)

    def test_full_disk(self):
        with open("/dev/full", "w") as full:
            done = bench("--rate-only", "next", stdout=full)
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot write", done.stderr)


class Usage(unittest.TestCase):
    def test_bad_options(self):
        for words, message in (
                ("--path nope", "unknown path 'nope'"),
                ("--path next,", "unknown path ''"),
                ("--path next --path fill", "given twice"),
                ("--format morse", "unknown format 'morse'"),
                ("--batch 0", "from 1 to 65536"),
                ("--batch 65537", "from 1 to 65536"),
                ("--threads -1", "threads '-1'"),
                ("--threads 4096 --processes 2", "more than 4096 threads"),
                ("--rounds 100", "from 1 to 99"),
                ("--duration 5", "duration '5'"),
                ("--duration 2h", "from 1ms to 60s"),
                ("--pause 5", "needs the unit"),
                ("--pause -1us", "must be a time"),
                ("next,pause=1s", "at most 100ms"),
                ("--sleep 5", "sleep '5': needs the unit"),
                ("next,pause=1us,sleep=1us", "not both"),
                ("--compare a b", "only --json"),
                ("--max-slowdown 5", "needs --compare"),
                ("--max-slowdown -5", "must be a percentage"),
                ("--max-slowdown 2,5", "must be a percentage"),
                ("--label fast", "native, emulated or modelled"),
                ("--path next --batch 16", "one ID a call"),
                ("fill,format=u64", "does not have that format"),
                ("fill,size=1", "'size' is none of"),
                ("fill,batch", "'batch' is none of"),
                ("next --round 1", "--rounds in full"),
                ("--frobnicate", "try --help")):
            with self.subTest(words):
                done = bench(*words.split())
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(message, done.stderr)


class Pauses(unittest.TestCase):
    def test_spellings(self):
        _, found = results("--rate-only", "--path=next",
                           "--pause=0, 200ns,1.5us,2 µs,3μs,4US,0.1ms")
        self.assertEqual([r["pause_ns"] for r in found],
                         [0, 200, 1500, 2000, 3000, 4000, 100_000])

    def test_keys_and_columns(self):
        _, (result,) = results("--rounds=3", "next,pause=1us")
        self.assertEqual(set(result), CASE_KEYS | FIGURE_KEYS | {
            "pause_ns", "call_ns", "rounds_call_ns", "calls", "preempted"})
        self.assertEqual(result["call_ns"], sorted(result["rounds_call_ns"])[1])
        table = bench("--rate-only", "next,pause=1500ns", "next").stdout
        self.assertRegex(table, r"(?m)^next +raw +1 +1x1 +1500ns +\d")
        self.assertRegex(table, r"(?m)^next +raw +1 +1x1 +- +- +- +\d")

    # The bounds below hold however slow or busy the machine is.
    def timed(self, case, *words):
        status, (result,) = results("--rate-only", "--duration=40ms", case,
                                    *words, program=FAULTY)
        self.assertEqual(status, 0)
        return result

    def test_the_pause_is_kept_and_is_no_part_of_the_call(self):
        result = self.timed("sound,batch=1,pause=5ms", "--rounds=3")
        self.assertGreater(result["ns_per_id"], 4.9e6)
        self.assertLess(result["call_ns"], 2.5e6)

    def test_a_sleep_frees_the_cpu_and_is_no_part_of_the_call(self):
        result = self.timed("sound,batch=1,sleep=5ms", "--rounds=3")
        self.assertEqual((result["pause_ns"], result["asleep"]), (5e6, True))
        self.assertGreater(result["ns_per_id"], 4.9e6)
        self.assertLess(result["call_ns"], 2.5e6)
        self.assertLess(result["on_cpu"], 0.2)

    def test_disorder_between_busy_writers(self):
        _, (sound, same) = results(
            "--duration=50ms", "sound,batch=1,processes=2,pause=1us",
            "restart,processes=2,pause=1us", program=FAULTY)
        self.assertGreater(min(sound["handoffs"], same["handoffs"]), 0)
        self.assertEqual((sound["inversions"], same["inversions"]),
                         (0, same["handoffs"]))


class Compare(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.real = bench("--json", "--rate-only", "next,pause=1us").stdout

    def saved(self, cases, **top):
        """A real run, with these paths and times of rounds for its results."""
        run = json.loads(self.real) | {"busy": False} | top
        model, = run["results"]
        run["results"] = [
            model | {"path": path, "call_ns": sorted(ns)[len(ns) // 2],
                     "rounds_call_ns": ns} if ns
            else model | {"path": path, "status": "skipped"}
            for path, ns in cases.items()]
        return json.dumps(run, indent=1)

    def compare(self, old, new, *words):
        for name, text in (("old", old), ("new", new)):
            (self.folder / name).write_text(text)
        return subprocess.run(["uuid7-bench", "--compare", "old", "new", *words],
                              cwd=self.folder, capture_output=True, text=True)

    def test_verdicts(self):
        usual = [100, 90, 110]
        done = self.compare(
            self.saved(dict.fromkeys("abcdef", usual)),
            self.saved({"g": usual, "e": [], "d": [1], "c": [200, 110, 200],
                        "b": [111, 200, 300], "a": [50, 50, 89]}), "--json")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"^uuid7-bench: e,.* cannot run now\n$")
        self.assertEqual(
            [(row["case"][0], row["ratio"], row["verdict"])
             for row in json.loads(done.stdout)["cases"]],
            [("a", 0.5, "faster"), ("b", 2, "slower"), ("c", 2, "within-noise"),
             ("d", 0.01, "too-few-rounds"), ("e", None, "skipped"),
             ("f", None, "absent"), ("g", None, "new")])

    def changed(self, **keys):
        """A run with one case, which has the module, its windows and host order."""
        run = json.loads(self.saved({"next": [100, 100, 100]}))
        run["results"][0] |= {"via": "ioctl", "order": "host", "window_share": 1.0} | keys
        return json.dumps(run)

    def test_losses(self):
        for before, after, verdict in (
                ({}, {"via": "fallback", "order": "clock"}, "lost-module"),
                ({"via": "io_uring"}, {}, "lost-transport"),
                ({}, {"window_share": None}, "lost-windows"),
                ({}, {"window_share": 0.01}, "lost-windows"),
                ({"order": "clock"}, {"order": "process"}, "lost-order"),
                ({}, {"status": "out-of-order"}, "out-of-order"),
                ({}, {"status": "failed"}, "failed")):
            with self.subTest(after):
                worse, better = self.changed(**after), self.changed(**before)
                done = self.compare(better, worse)
                self.assertEqual((done.returncode, done.stdout.split()[-1]), (1, verdict))
                self.assertEqual(len(done.stderr.splitlines()), 1)
                self.assertEqual(self.compare(worse, better).returncode, 0)

    def test_max_slowdown(self):
        steady, disturbed = [98, 99, 100, 101, 102], [98, 99, 100, 101, 3600]
        for old, new, percent, status in (
                (steady, [120] * 5, "10", 1), (steady, [120] * 5, "19.5 %", 1),
                (steady, [120] * 5, "20.5%", 0), (steady, [50] * 5, "0", 0),
                (steady, [100, 150, 150, 150, 150], "10", 0),
                (disturbed, [150] * 5, "10", 1), (steady, [150], "10", 2)):
            with self.subTest(old=old, new=new, percent=percent):
                runs = self.saved({"a": old}), self.saved({"a": new})
                done = self.compare(*runs, "--max-slowdown", percent)
                self.assertEqual(done.returncode, status)
                self.assertEqual("too-slow" in done.stdout, status == 1)
                self.assertEqual(self.compare(*runs).returncode, 0)

    def test_a_busy_run_draws_a_warning(self):
        done = self.compare(self.saved({}, busy=True), self.saved({}))
        self.assertRegex(done.stderr, r"^uuid7-bench: old was measured on a busy.*\n$")

    def test_cases_match_by_every_setting(self):
        old = bench("--json", "--rate-only", "next", "next,pause=0", "next,sleep=0",
                    "fill,format=ulid,batch=8,threads=2").stdout
        lines = self.compare(old, old).stdout.splitlines()[1:]
        self.assertEqual([(line.split()[0], line.split()[3]) for line in lines],
                         [("next", "1"), ("next,pause=0", "1"), ("next,sleep=0", "1"),
                          ("fill,format=ulid,batch=8,threads=2", "1")])

    def test_a_file_saved_by_an_editor(self):
        edited = "\ufeff" + self.real.replace("\n", "\r\n")
        self.assertEqual(self.compare(self.real, edited).stdout,
                         self.compare(self.real, self.real).stdout)

    def test_another_machine_draws_a_warning(self):
        done = self.compare(self.real, self.saved({}, cpu="another"))
        self.assertEqual(done.returncode, 0)
        self.assertIn('differ in "cpu"', done.stderr)

    def test_bad_files(self):
        for text, message in (
                ("native: a table", "new: "), ("", "save a run with --json"),
                ("[]", "not the output"), (self.saved({}, schema=2), "schema 2"),
                ('{"schema": 1, "results": 3}', "not the output"),
                ('{"schema": 1, "results": [{}]}', "result 1 names no case")):
            with self.subTest(text[:30]):
                done = self.compare(self.real, text)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(message, done.stderr)


class Order(unittest.TestCase):
    def test_sound_paths_pass(self):
        status, found = results("--path=sound", "--format=raw,text,u64",
                                "--batch=16", program=FAULTY)
        self.assertEqual(status, 0)
        for result in found:
            self.assertGreater(result["handoffs"], 0)
            self.assertEqual((result["disorder"], result["inversions"]), (0, 0))

    def test_one_repeat_is_found_in_every_format(self):
        status, found = results("--rate-only", "--path=repeat",
                                "--format=raw,text,u64", program=FAULTY)
        self.assertEqual(status, 1)
        self.assertEqual([(r["status"], r["disorder"]) for r in found],
                         [("out-of-order", 1)] * 3)

    def test_disorder_between_chunks(self):
        done = bench("--rate-only", "restart", program=FAULTY)
        self.assertEqual(done.returncode, 1)
        self.assertIn("BROKEN", done.stdout)
        self.assertIn("restart: out of order", done.stderr)

    def test_disorder_between_processes(self):
        for path in ("private", "by-clock"):
            status, (result,) = results(path, program=FAULTY)
            self.assertEqual((status, result["disorder"]), (1, 0))
            self.assertAlmostEqual(result["inversions"], result["handoffs"] / 2,
                                   delta=1)

    def test_a_hand_off_is_judged_by_the_last_id_before_it(self):
        _, (result,) = results("overlap,batch=2", program=FAULTY)
        self.assertGreater(result["handoffs"], 0)
        self.assertEqual(result["inversions"], result["handoffs"])

    def test_disorder_that_breaks_no_promise_is_only_counted(self):
        status, (result,) = results("proc")
        self.assertEqual((status, result["status"]), (0, "ok"))
        self.assertGreater(result["disorder"], 0)

    def test_a_failing_worker_fails_its_case_alone(self):
        status, found = results("--rate-only", "die,processes=3", "error",
                                "sound", program=FAULTY)
        self.assertEqual(status, 2)
        self.assertEqual([r["status"] for r in found],
                         ["failed", "failed", "ok"])


tap.main()
