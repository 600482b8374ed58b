# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The rename is left in the cache.
s/return fsync(folder) .*/return 0;/
