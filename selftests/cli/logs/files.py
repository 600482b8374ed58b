#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Compression, encodings, line ends, and files that cannot be read."""

import gzip
import io
import os
import random
import resource
import shutil
import socket
import subprocess
import zipfile
import zlib

import tap
from logs import SECOND, UUID7, V7, Case, at, text_of

READERS = ("grep", *SECOND), ("merge",), ("verify",), ("verify", "--first"), ("convert", "--to", "hex")
LINES = [at(n // 10, n << 32 | random.Random(n).getrandbits(32)) for n in range(10000)]
TEXT = text_of(LINES).encode()
PACKED = gzip.compress(TEXT)


class Gzip(Case):
    def test_it_reads_like_plain_text(self):
        members = gzip.compress(TEXT[:99999]) + gzip.compress(b"") + gzip.compress(TEXT[99999:])
        for args in READERS:
            wanted = self.call(*args, stdin=TEXT).stdout
            for packed in PACKED, members, PACKED + bytes(100000):
                self.assertTrue(self.call(*args, stdin=packed).stdout == wanted, args)
        self.assertTrue(self.quiet("merge", self.file("a.gz", PACKED)) == LINES)

    def test_a_fault_is_an_error_after_the_good_part(self):
        cut = PACKED[:len(PACKED) // 2]
        good = zlib.decompressobj(31).decompress(cut).count(b"\n")
        for packed, count, cause in (
                (cut, good, "cut short"), (PACKED[:-1], 10000, "cut short"), (PACKED[:2], 0, "cut short"),
                (PACKED[:-8] + bytes(8), 10000, "damaged"), (PACKED + b"more text\n", 10000, "damaged")):
            for args in READERS[:2]:
                found, message = self.run_lines(*args, stdin=packed, status=2)
                self.assertTrue(found == LINES[:count], (args, cause))
                self.assertIn(cause, message)
            for args in *READERS[2:], ("tag",):
                self.assertIn(cause, self.run_lines(*args, stdin=packed, status=2)[1])

    def test_a_stream_is_not_held_back(self):
        packer = zlib.compressobj(wbits=31)
        with subprocess.Popen([UUID7, "grep", *SECOND], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, bufsize=0) as grep:
            for line in TEXT.splitlines(True)[:3]:
                grep.stdin.write(packer.compress(line) + packer.flush(zlib.Z_SYNC_FLUSH))
                self.assertEqual(grep.stdout.readline(), line)
            grep.stdin.write(packer.flush())
        self.assertEqual(grep.returncode, 0)

    def test_raw_ids_are_never_taken_for_it(self):
        self.assertEqual(self.out("convert", "--as", "raw", "--to", "hex", stdin=PACKED[:16]),
                         PACKED[:16].hex())


class Others(Case):
    def each(self, text=TEXT):
        for tool in "zstd", "xz", "bzip2", "lz4":
            if not shutil.which(tool):
                self.skipTest(f"needs {tool}")
            yield tool, subprocess.check_output([tool, "-c"], input=text)

    def test_they_read_like_plain_text(self):
        for tool, packed in self.each():
            for args in READERS:
                self.assertTrue(self.call(*args, stdin=packed).stdout ==
                                self.call(*args, stdin=TEXT).stdout, (tool, args))
            self.assertEqual(self.out("grep", *SECOND, "-c", self.file("two", packed * 2)), "20000")
        for _, packed in self.each(b""):
            self.assertEqual(self.quiet("merge", stdin=packed), [])

    def test_damage_never_passes(self):
        for tool, packed in (*self.each(), ("gzip", PACKED)):
            middle = len(packed) // 2
            for damaged in (packed[:middle], packed + b"more text\n",
                            packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1:]):
                self.assertRegex(self.run_lines("merge", stdin=damaged, status=2)[1],
                                 "damaged|cut short|not text", tool)

    def test_a_start_that_comes_a_byte_at_a_time(self):
        for tool, packed in (*self.each(V7.encode()), ("gzip", gzip.compress(V7.encode(), mtime=0))):
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with ours, theirs, subprocess.Popen([UUID7, "merge"], stdin=theirs, stdout=subprocess.PIPE) as merge:
                for byte in packed:
                    ours.send(bytes([byte]))
                ours.close()
                self.assertEqual(merge.stdout.read(), f"{V7}\n".encode(), tool)

    def test_a_short_line_in_a_pipe_is_not_held_back(self):
        with subprocess.Popen([UUID7, "merge"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, bufsize=0) as merge:
            merge.stdin.write(b"B\n")
            self.assertEqual(merge.stdout.readline(), b"B\n")
            merge.stdin.write(V7.encode())
            self.assertEqual(merge.communicate()[0], f"{V7}\n".encode())


class Text(Case):
    def test_a_hole_hides_no_line(self):
        text = f"id={at(0)}\n".encode() + bytes(5000) + f"id={at(1)}\n".encode()
        for data in bytes(100) + text, bytes(17 << 20) + text, gzip.compress(bytes(17 << 20) + text, 1):
            self.assertEqual(self.quiet("merge", "--field", "id", self.file("log", data)),
                             [f"id={at(0)}", f"id={at(1)}"])

    def test_what_is_not_text_gets_one_refusal(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as book:
            book.writestr("sheet.xml", V7)
        others = [archive.getvalue(), random.Random(1).randbytes(5000), gzip.compress(V7.encode("utf-16le"))]
        for data in others + [f"{top}{V7}\n".encode(encoding)
                              for encoding in ("utf-16", "utf-16le", "utf-16be", "utf-32")
                              for top in ("", "\n", "id\r\n", "\u0416\u0443\u0440\u043d\u0430\u043b\n")]:
            for args in READERS[:3]:
                self.refused("is not text", *args, stdin=data)
        self.call("grep", *SECOND, stdin=f"{V7}\0\n" * 9)

    def test_lines_may_end_in_cr(self):
        for lines in [at(-1), at(0), at(1000)], [at(-1)] * 5000 + [at(0)] + [at(1000)] * 5000:
            for last in "", "\r", "\n", "\r\n":
                self.assertEqual(self.quiet("grep", *SECOND, stdin="\r".join(lines) + last), [at(0)])

    def test_a_cr_among_lfs_is_part_of_its_line(self):
        text = f"10%\r99%\r{V7}\nnext\n"
        self.assertEqual(self.call("grep", *SECOND, stdin=text).stdout.decode(), text[:-5])


class Trouble(Case):
    def test_grep_goes_on_after_a_file_it_cannot_read(self):
        good = self.log("good", V7)
        for bad in (self.folder / "absent", self.folder, self.file("wide", V7.encode("utf-16")),
                    self.file("cut", PACKED[:5]), "/dev/zero"):
            found, message = self.run_lines("grep", *SECOND, good, bad, good, status=2)
            self.assertEqual(found, [V7, V7])
            self.assertIn(f"{bad}: ", message)

    def append(self, path, *args, stream="stdout"):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

        with open(path, "rb") as source, open(path, "ab") as sink:
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: sink}
            done = subprocess.run([UUID7, *args], stdin=source, preexec_fn=limit_files, **streams)
        self.assertEqual(done.returncode, 2, args)
        return done

    def test_the_input_may_not_be_the_output(self):
        path = self.log("b", V7)
        os.link(path, self.folder / "link")
        for args in (*READERS, ("tag",), ("tag", "--json", "id"), ("inspect",),
                     ("convert", "--to", "hex", "--file", path), ("merge", self.log("a", V7), path),
                     ("grep", *SECOND, self.folder / "link")):
            self.assertIn(b"the input is the output", self.append(path, *args).stderr)
            self.assertEqual(path.read_text(), f"{V7}\n")
        self.append(self.log("b", "bad"), "convert", "--to", "hex", stream="stderr")
        subprocess.run([UUID7, "tag"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)


tap.main()
