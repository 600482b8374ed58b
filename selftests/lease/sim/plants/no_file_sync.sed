# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The new file is renamed before its data is on the disk.
s/return fsync(fd) .*/return 0;/
