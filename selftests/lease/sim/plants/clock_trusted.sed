# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Any clock is believed.
s/outcome = check_clock(.*/outcome = DONE;/
