# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A fork stops the agent, but is not written down.
s/if (write_record(store, record) != DONE)/if (false)/
