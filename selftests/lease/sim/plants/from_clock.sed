# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A first grant starts at the clock, not at the record.
s/from_ms = later(lease->record_ms, known);/from_ms = known;/
