#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Days, times of day and IDs as times; --for; and zones."""

import time
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import tap
from logs import V4, V7, V7_MS, Case, as_ulid


class Times(Case):
    def span(self, *args, **options):
        """The first millisecond of a range, and the first behind it."""
        low, high = (int(line[:13].replace("-", ""), 16)
                     for line in self.quiet("bounds", *args, **options))
        return low, high + 1

    def since(self, text, *args, **options):
        ms = self.span("--since", text, *args, **options)[0]
        return datetime.fromtimestamp(ms / 1000, timezone.utc)

    def test_days_and_times_of_day_are_in_the_zone(self):
        for name in "UTC", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kathmandu":
            for text, days, clock in (("today", 0, (0, 0)), (" Yesterday\r", 1, (0, 0)),
                                      ("14:05", 0, (14, 5)), ("9:05:00", 0, (9, 5)),
                                      ("yesterday 23:59", 1, (23, 59))):
                # Midnight may pass while the command runs.
                before = time.time()
                found = self.since(text, "--zone", name).astimezone(ZoneInfo(name))
                self.assertEqual((found.hour, found.minute, found.second), (*clock, 0))
                self.assertIn(found.date() + timedelta(days), [
                    datetime.fromtimestamp(moment, found.tzinfo).date()
                    for moment in (before, time.time())])

    def test_ways_to_give_a_zone(self):
        noon = datetime(2026, 7, 1, 12, tzinfo=timezone.utc)
        for clock, zone in (("14:00", "Europe/Paris"), ("08:00", "america/new york"), ("12:00", "utc"),
                            ("17:30", "+05:30"), ("08:30", "-0330"), ("12:00Z", "Asia/Tokyo")):
            self.assertEqual(self.since(f"2026-07-01 {clock}", "--zone", zone), noon, zone)
        self.assertEqual(self.since("2026-07-01 14:00", "--local", env={"TZ": "Europe/Paris"}), noon)
        for zone in "Europe/Pariss", "Europe", "PST", "UTC+2", "", "zone.tab", "../zoneinfo/UTC", "*":
            self.refused("not a zone", "bounds", "--since", "now", "--zone", zone)
        self.refused("do not go together", "bounds", "--since", "now", "--zone", "UTC", "--local")

    def test_utc_is_the_default_and_says_so_elsewhere(self):
        for text in "today", "14:05":
            self.assertIn("--local", self.run_lines("bounds", "--since", text, env={"TZ": "CET-1"})[1])

    def test_an_hour_that_occurs_twice_or_never(self):
        for zone, text, cause in (
                ("Europe/Paris", "2026-03-29 02:00", "never"),
                ("Europe/Paris", "2026-10-25 02:59:59", "twice in this zone, as the clocks go back; "
                 "add +02:00 for the first or +01:00 for the second"),
                ("America/New_York", "2026-11-01 01:00", "-04:00 for the first"),
                ("Australia/Lord_Howe", "2026-04-05 01:45", "twice")):
            self.refused(cause, "grep", "--since", text, "--zone", zone)
        for zone, text, wanted in (
                ("Europe/Paris", "2026-03-29 01:59", "2026-03-29T00:59Z"),
                ("Europe/Paris", "2026-03-29 03:00", "2026-03-29T01:00Z"),
                ("Europe/Paris", "2026-10-25 03:00", "2026-10-25T02:00Z"),
                ("Europe/Paris", "2026-10-25 02:30+01:00", "2026-10-25T01:30Z"),
                # These days have no midnight, and two.
                ("America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00Z"),
                ("America/Havana", "2023-11-05", "2023-11-05T04:00Z")):
            self.assertEqual(self.since(text, "--zone", zone), datetime.fromisoformat(wanted))

    def test_times_are_shown_in_the_zone(self):
        self.assertHas(self.inspect(V7, "--zone", "Asia/Kathmandu"), time="2022-02-23T01:07:22.000+05:45")

    def test_an_id_stands_for_its_time(self):
        for text in V7, f'"{V7.upper()}"\r', as_ulid(V7), "C232AB00-9414-11EC-B3C8-9F6BDECED846":
            self.assertEqual(self.span("--since", text, "--for", "5m"), (V7_MS, V7_MS + 300000))
        self.assertEqual(self.span("--until", V7, "--for", "1s"), (V7_MS - 1000, V7_MS))
        flake = "175928847299117063"
        self.call("grep", "--as", "discord", "--since", flake, "--for", "1ms", stdin=flake)
        self.refused("layout", "grep", "--since", flake)
        self.refused("ambiguous", "grep", "--as", "discord", "--since", "1769860800")
        self.refused("holds no time", "grep", "--since", V4)

    def test_refusals(self):
        for cause, *args in (("one of", "--for", "5m"),
                             ("one of", "--for", "5m", "--since", "-1h", "--until", "now"),
                             ("empty", "--for", "0s", "--since", "now"),
                             ("duration", "--for", "5", "--since", "now"),
                             ("no such time", "--since", "24:05"), ("0 to 23", "--since", "2:05 PM"),
                             ("not a time", "--since", "todays")):
            self.refused(cause, "grep", *args)


tap.main()
