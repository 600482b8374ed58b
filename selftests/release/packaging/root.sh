# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
#
# For scripts that work in a Debian root of their own. They run as root, in
# mount and process namespaces that take their mounts and daemons with them.

# Unpacks a bare root as $root, which goes when the script ends.
open_root() {
	local tarball=$1 sources=$2

	root=$(mktemp -d "${TMPDIR:-/var/tmp}/uuid7-root.XXXXXX")
	trap close_root EXIT
	chmod 755 "$root"
	tar -x --numeric-owner -f "$tarball" -C "$root"
	# As a mount point, it lets what runs inside make namespaces of its own.
	mount --bind "$root" "$root"
	mount -t proc proc "$root/proc"
	cp "$sources" "$root/etc/apt/sources.list"
	cp /etc/hosts /etc/resolv.conf "$root/etc"
	# The root uses the host's mirror, so it needs the host's settings for that:
	# its proxy, and whether it accepts the old dates of a snapshot.
	apt-config dump |
		sed -En '/^Acquire::(https?::Proxy|Check-Valid-Until|Check-Date) /p' \
			>"$root/etc/apt/apt.conf.d/mirror"
	# A proxy may present certificates that the host was told to trust.
	[ ! -d /usr/local/share/ca-certificates ] ||
		cp -rL /usr/local/share/ca-certificates "$root/usr/local/share"
	echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throwaway"
	printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
	chmod 755 "$root/usr/sbin/policy-rc.d"
}

close_root() {
	umount --lazy "$root"
	rm -rf --one-file-system "$root"
}

inside() {
	chroot "$root" env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 \
		DEBIAN_FRONTEND=noninteractive "$@"
}

install_inside() {
	inside apt-get install -qy --no-install-recommends "$@"
}
