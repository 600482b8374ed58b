# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Installs the man pages. Each gets the version in its footer, and every further
# name in its NAME section becomes a link to it.

MAN_PAGES := $(wildcard docs/man/*.[1-8])

# Given a page, man_dir is the folder that it goes in, and man_links lists the
# names in its NAME section that have no page of their own.
man_dir = $(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))
man_links = $(filter-out $(notdir $(MAN_PAGES)),$(addsuffix $(suffix $(1)), \
	$(shell sed -n '/^\.S[Hh] "*NAME/,/^\.Nd\| \\- \|^\\- \| \\-$$/p' $(1) | \
		sed -e 's/\(^\| \)\\-\( .*\|$$\)//' -e '/^\.Nd/d' -e 's/\\-/-/g' | \
		grep -ow '[a-z][a-z0-9_-]*')))

define install_man
	sed 's/^\.Os uuid7$$/& $(VERSION)/' $(1) | \
		install -D -m 644 /dev/stdin '$(call man_dir,$(1))/$(notdir $(1))'
	$(foreach link,$(call man_links,$(1)),ln -sf $(notdir $(1)) '$(call man_dir,$(1))/$(link)' &&) :

endef

.PHONY: install-man uninstall-man
install: install-man
uninstall: uninstall-man

install-man:
	$(foreach page,$(MAN_PAGES),$(call install_man,$(page)))

uninstall-man:
	rm -f $(foreach page,$(MAN_PAGES),$(foreach name,$(notdir $(page)) \
		$(call man_links,$(page)),'$(call man_dir,$(page))/$(name)'))
