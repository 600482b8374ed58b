#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""uuid7-bench itself: its output, its refusals, and its check of order."""

import json
import os
import subprocess
import unittest

import tap

FAULTY = f"{os.environ['UUID7_BUILD']}/selftests/perf/faulty-bench"
CASE_KEYS = {"path", "format", "batch", "threads", "processes", "neighbour",
             "status"}
FIGURE_KEYS = {"via", "order", "ids_per_second", "ns_per_id",
               "rounds_ns_per_id", "p50_ns", "p99_ns", "p999_ns",
               "syscalls_per_million", "memory_kib", "checked", "disorder",
               "handoffs", "inversions", "on_cpu"}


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
            "clocksource", "clock_ns", "rounds", "duration_ms", "results"})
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

    def test_memory_counts_the_path_and_not_the_benchmark(self):
        _, (floor, proc) = results("floor,batch=65536", "proc")
        # 65536 IDs need 320 KiB of keystream.
        self.assertGreaterEqual(floor["memory_kib"], 320)
        self.assertLess(proc["memory_kib"], 64)

    def test_table(self):
        done = bench("--label", "Modelled", "--path", "stream")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, r"^modelled: ")
        self.assertRegex(done.stdout, r"(?m)^stream +raw +1 +1x1 +[\d.]+[kMG]? ")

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
        self.assertEqual((fill["via"], fill["order"]), ("fallback", "process"))
        self.assertEqual(bench("read").returncode, 2)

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
        status, (result,) = results("private", program=FAULTY)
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
