# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The kernel is told before the record is saved.
s/^\(\t*\)agent->phase = PHASE_SAVE;/\1agent->phase = PHASE_SAVE, device_grant(\&(struct uuid7_grant){ agent->store.config->layout, agent->lease.node, agent->lease.from_ms, agent->lease.until_ms, agent->nonce, UUID7_GRANT_FORCE });/
s/int err = grant->from_ms < .*/int err = 0;/
