# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A state file is used on any machine.
s/if (strcmp(record->holder.id, store->self.id))/if (false)/
