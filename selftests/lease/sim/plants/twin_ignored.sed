# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A clone takes its twin's record for its own.
s/if (!store->sent_until_ms)/if (true)/
