#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""keygen, encrypt and decrypt: key files, the stored format, and keeping keys secret.

The cipher itself is tested with the library.
"""

import os
import resource
import signal
import subprocess
import uuid

import tap
from command import SRC, UUID7, V7, Case, ulid_of

# Samples of a stored format, which every later release must read. Never edit them.
KEY_FILE = SRC / "selftests/cli/key.v1"
PAIRS = SRC / "selftests/cli/public-ids.v1"

KEY = "000102030405060708090a0b0c0d0e0f"
PUBLIC = "77e24cb1-d61b-4d40-ad98-150f80ad9e0d"
ENCRYPT = "encrypt", "--key-file", KEY_FILE
DECRYPT = "decrypt", "--key-file", KEY_FILE


class Keygen(Case):
    def test_a_key_is_private_under_any_umask(self):
        keys = set()
        for umask in 0, 0o022, 0o277:
            path = self.folder / f"key{umask}"
            done = self.call("keygen", path, umask=umask)
            self.assertEqual(done.stdout + done.stderr, b"")
            self.assertEqual(path.stat().st_mode & 0o7777, 0o600)
            self.assertRegex(path.read_text(), r"\A[0-9a-f]{32}\n\Z")
            keys.add(self.out("encrypt", "--key-file", path, V7))
        self.assertEqual(len(keys), 3)

    def test_nothing_is_overwritten(self):
        old, empty = self.file("old", KEY), self.file("empty", "")
        link = self.folder / "link"
        link.symlink_to("absent")
        for path in old, empty, link, self.folder:
            self.refused("never overwrites", "keygen", path)
        self.assertEqual((old.read_text(), empty.read_text()), (KEY, ""))
        self.assertFalse(link.exists())

    def test_a_failed_write_leaves_no_file(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        self.refused("too large", "keygen", self.folder / "key",
                     preexec_fn=limit_files, restore_signals=False)
        self.assertEqual(os.listdir(self.folder), [])

    def test_bad_usage(self):
        for names in (), ("-",), ("a", "b"):
            self.refused("one new file", "keygen", *names, cwd=self.folder)
        self.refused("No such file", "keygen", self.folder / "absent/key")
        self.assertEqual(os.listdir(self.folder), [])


class KeyFiles(Case):
    def test_the_stored_samples(self):
        ids, public = zip(*map(str.split, PAIRS.read_text().splitlines()))
        self.assertEqual(len(ids), 4)
        self.assertEqual(self.lines(*ENCRYPT, *ids), list(public))
        self.assertEqual(self.lines(*DECRYPT, *public), list(ids))

    def test_as_people_save_them(self):
        for text in KEY, KEY + "\r\n", KEY.upper(), f"\n \t{KEY} \r\n\r\n":
            self.assertEqual(
                self.out("encrypt", "--key-file", self.file("key", text), V7), PUBLIC)

    def test_other_content_is_refused_by_its_cause(self):
        for cause, text in (
                ("empty", ""), ("empty", " \r\n"), ("fewer than 32", KEY[:-1]),
                ("more than 32", KEY * 2), ("all equal", "ab" * 16),
                ("far longer", KEY + " " * 5000 + "x"),
                ("more than one line", f"{KEY}\n{KEY}\n"), ("not a hex digit", f"KEY={KEY}"),
                ("not a hex digit", str(uuid.UUID(KEY))), ("quotes", f'"{KEY}"'),
                ("byte order mark", KEY.encode("utf-16"))):
            done = self.call("decrypt", "--key-file", self.file("key", text), PUBLIC,
                             status=2)
            self.assertEqual(done.stdout, b"")
            self.assertRegex(done.stderr.decode(), f"key: not a key file: .*{cause}")
            self.assertNotIn(b"0a0b0c", done.stderr)
        self.refused("far longer", "encrypt", "--key-file", "/dev/zero", V7)
        self.refused("Is a directory", "encrypt", "--key-file", self.folder, V7)
        self.refused("--key-file FILE is required", "encrypt", V7)

    def test_from_a_pipe(self):
        for name in "-", "/dev/stdin":
            args = "encrypt", "--key-file", name
            self.assertEqual(self.out(*args, V7, stdin=KEY), PUBLIC)
            self.refused("cannot both", *args, stdin=KEY)
        in_halves = f'"$0" encrypt --key-file <(printf {KEY[:9]}; sleep 0.1; echo {KEY[9:]})'
        self.assertEqual(subprocess.check_output(["bash", "-c", in_halves, UUID7],
                                                 input=V7, text=True), PUBLIC + "\n")

    def test_no_message_repeats_a_misplaced_key(self):
        for status, *args in (
                (2, "encrypt", "--key-file", KEY, V7),
                (2, "decrypt", f"--key-file={KEY.upper()}", PUBLIC),
                (2, "encrypt", f"--key={KEY}"), (2, "encrypt", f"--secret={KEY}"),
                (2, "encrypt", f"-k{KEY}"), (2, "encrypt", KEY, V7),
                (2, f"--key-file={KEY}", "encrypt"), (2, *ENCRYPT, "--file", KEY),
                (1, *ENCRYPT, KEY), (1, *DECRYPT, "--file", KEY_FILE),
                (1, *DECRYPT, "--as", "raw", "--file", KEY_FILE)):
            message = self.call(*args, status=status).stderr.lower()
            self.assertTrue(message, args)
            for part in b"01020304", b"0b0c0d0e":
                self.assertNotIn(part, message)


class IDs(Case):
    def test_many_come_back_whole(self):
        ids = self.out("-n", "20k")
        public = self.out(*ENCRYPT, stdin=ids)
        self.assertIn("20000 IDs", self.out("verify", "--as", "v4", "--unordered", stdin=public))
        self.assertEqual(self.out(*DECRYPT, stdin=public), ids)

    def test_they_are_read_and_written_as_by_convert(self):
        ulid = ulid_of(uuid.UUID(V7).int)
        path = self.file("ids", f'id\r\n"{V7.upper()}"\r\n\r\n{ulid}\r\nuser_{ulid.lower()}')
        self.assertEqual(self.lines(*ENCRYPT, "--file", path, "--skip", "1"), [PUBLIC] * 3)
        for form in "base58", "base64url", "int", "raw":
            public = self.call(*ENCRYPT, "--to", form, V7).stdout
            self.assertEqual(public, self.call("convert", "--to", form, PUBLIC).stdout)
            self.assertEqual(self.out(*DECRYPT, "--as", form, stdin=public), V7)
        self.assertEqual(self.out(*DECRYPT, "--to", "typeid", "--prefix", "user", PUBLIC),
                         f"user_{ulid.lower()}")

    def test_the_wrong_direction_or_type_is_refused(self):
        self.refused("use 'uuid7 decrypt'", *ENCRYPT, PUBLIC, status=1)
        self.refused("use 'uuid7 encrypt'", *DECRYPT, V7, status=1)
        self.refused("--as base58", *ENCRYPT, self.out("--to", "base58"), status=1)
        # The first 16 bytes of this KSUID are a version 7 UUID.
        ksuid = "0x" + uuid.UUID(V7).hex + "00000000"
        for text in str(uuid.NAMESPACE_DNS), str(uuid.UUID(int=0)), "12345", ksuid:
            self.refused("not a version 7", *ENCRYPT, text, status=1)
            self.refused("not a public ID", *DECRYPT, text, status=1)

    def test_a_bad_line_does_not_stop_the_rest(self):
        done = self.call(*ENCRYPT, stdin=f"{V7}\nx\n{V7}\n", status=1)
        self.assertEqual(done.stdout.decode().split(), [PUBLIC] * 2)
        self.assertIn(b"line 2", done.stderr)


tap.main()
