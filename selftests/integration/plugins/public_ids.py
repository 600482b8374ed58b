#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The code in docs/public-ids.md, as it is printed there.

The system's Python runs this, because it has Debian's Django and PyNaCl.
"""

import json
import random
import re
import sys
import tempfile
import unittest
import uuid
from pathlib import Path

import server
import support
import tap
from tree import BUILD, SRC, run

SITE = BUILD / "bindings/python/site"
sys.path.insert(0, str(SITE))

import libuuid7

PAGE = "public-ids.md"
TEXT = (SRC / "docs" / PAGE).read_text()
KEY = re.search(r"`([0-9a-f]{32})`", TEXT)[1]
VECTORS = re.findall(r"(?m)^\| `([-\w]{36})` \| `([-\w]{36})` \|$", TEXT)

SETTINGS = """
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF = "none", ["testserver"], "shop.urls"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "shop"]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware",
              "django.contrib.auth.middleware.AuthenticationMiddleware"]
SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
"""

# Gives Ann an order with the ID in argv[1], and another with a new ID. Prints the new
# order's ID and URL, and the answers to that URL and to the rest of argv.
VISIT = """
import json, sys, django
django.setup()
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from shop.models import Order

call_command("migrate", run_syncdb=True, verbosity=0)
ann, bob = User.objects.create(username="ann"), User.objects.create(username="bob")
Order.objects.create(id=sys.argv[1], customer=ann, total=12)
new = Order.objects.create(customer=ann, total=34)

def answer(user, url):
    client = Client()
    client.force_login(user)
    response = client.get(url)
    return response.json() if response.status_code == 200 else response.status_code

urls = [new.get_absolute_url(), *sys.argv[2:]]
print(json.dumps({"id": str(new.id), "url": urls[0],
                  "ann": [answer(ann, url) for url in urls],
                  "bob": [answer(bob, url) for url in urls]}))
"""


class Django(unittest.TestCase):
    order_id, public_id = VECTORS[0]
    url = f"/orders/{public_id}"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "shop").mkdir()
        (self.folder / "old.key").write_text(f"{KEY}\n")
        self.write_files_of("Django")

    def write_files_of(self, heading):
        """Each block starts with a comment that names its file."""
        code = support.examples(heading, "python3", PAGE)
        for name, text in re.findall(r"(?ms)^# (shop/\S+)\n(.*?)(?=^# shop/|\Z)", code):
            (self.folder / name).write_text(text)

    def visit(self, setting, *urls):
        (self.folder / "settings.py").write_text(SETTINGS + setting)
        return json.loads(run(
            sys.executable, "-c", VISIT, self.order_id, *urls, cwd=self.folder,
            env={"PYTHONPATH": str(SITE), "DJANGO_SETTINGS_MODULE": "settings"}))

    def test_an_order_is_at_its_public_id_and_only_for_its_customer(self):
        seen = self.visit("PUBLIC_ID_KEY_FILE = 'old.key'", self.url, f"/orders/{self.order_id}",
                          f"/orders/{VECTORS[1][1]}", "/orders/1")
        self.assertEqual(uuid.UUID(seen["id"]).version, 7)
        self.assertEqual(seen["url"], f"/orders/{libuuid7.Key(KEY).encrypt(seen['id'])}")
        self.assertEqual(seen["ann"], [{"url": seen["url"], "total": 34},
                                       {"url": self.url, "total": 12}, 404, 404, 404])
        self.assertEqual(seen["bob"], [404] * 5)

    def test_an_old_link_works_until_its_key_is_removed(self):
        run("uuid7", "keygen", self.folder / "new.key")
        new_url = f"/orders/{libuuid7.Key.from_file(self.folder / 'new.key').encrypt(self.order_id)}"
        self.write_files_of("Changing a key")
        view = self.folder / "shop/urls.py"
        view.write_text(view.read_text().replace(
            *re.search(r"`(pk=\w+)`\sto\s`(.*?)`", TEXT).groups()))

        old, new = ({"url": url, "total": 12} for url in (self.url, new_url))
        for files, answers in ((["old.key", "new.key"], [old, old]),
                               (["new.key", "old.key"], [new, new]),
                               (["new.key"], [404, new])):
            seen = self.visit(f"PUBLIC_ID_KEY_FILES = {files}", self.url, new_url)
            self.assertEqual(seen["ann"][1:], answers, files)


class PostgreSQL(unittest.TestCase):
    def test_the_query_finds_the_order_by_its_primary_key(self):
        db = self.enterContext(server.running(Path("pg_config"), staged=True))
        id, public_id = VECTORS[0]
        find = f"EXECUTE find_order('{public_id}', '{KEY}')"
        total, plan = db.sql(
            "CREATE EXTENSION uuid7", "CREATE TABLE orders (id uuid PRIMARY KEY, total int)",
            f"INSERT INTO orders VALUES ('{id}', 12), (uuid7(), 34)",
            support.examples("PostgreSQL", page=PAGE), find, f"EXPLAIN {find}").split("\n", 1)
        self.assertEqual(total, "12")
        self.assertIn("Index Scan using orders_pkey", plan)


class Construction(unittest.TestCase):
    def setUp(self):
        names = {}
        exec(support.examples("The construction", "python3", PAGE), names)
        self.encrypt, self.decrypt = names["encrypt"], names["decrypt"]

    def check(self, key, id, public_id):
        self.assertEqual(libuuid7.Key(key).encrypt(id), public_id)
        self.assertEqual(self.encrypt(key, id), public_id)
        self.assertEqual(self.decrypt(key, public_id), id)

    def test_it_and_the_library_give_the_pages_vectors(self):
        self.assertEqual(len(VECTORS), 4)
        for pair in VECTORS:
            self.check(bytes.fromhex(KEY), *map(uuid.UUID, pair))

    def test_it_agrees_with_the_library_on_random_keys_and_ids(self):
        seeded = random.Random(7)
        for _ in range(500):
            key, public_id = seeded.randbytes(16), uuid.UUID(bytes=seeded.randbytes(16), version=4)
            self.check(key, libuuid7.Key(key).decrypt(public_id), public_id)

    def test_it_refuses_the_wrong_version_or_variant(self):
        id, public_id = VECTORS[0]
        for call, text in ((self.encrypt, public_id), (self.decrypt, id),
                           (self.encrypt, id.replace("-98c4-", "-d8c4-"))):
            with self.assertRaises(ValueError):
                call(bytes.fromhex(KEY), uuid.UUID(text))


tap.main()
