# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Every write is made, whatever the record's revision.
s/if (entry->revision != revision)/if (false)/
