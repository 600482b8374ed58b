# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A state file goes on after a VM fork.
s/info->vm_forks &&/false \&\&/
