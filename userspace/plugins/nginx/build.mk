# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The nginx module. It loads only into the version of nginx whose sources it was
# built with; the defaults are those of Debian's nginx-dev.

include userspace/plugins/plugins.mk

NGINX_SRC ?= /usr/share/nginx/src
NGINX_MODULES ?= /usr/lib/nginx/modules

NGINX_SOURCE := userspace/plugins/nginx/ngx_http_uuid7_module.c
NGINX_BUILD := $(PLUGIN_BUILD)/nginx
NGINX_MODULE := $(NGINX_BUILD)/ngx_http_uuid7_module.so

.PHONY: nginx install-nginx uninstall-nginx lint-nginx nginx-version
lint: lint-nginx

nginx: $(NGINX_MODULE)

# This stamp makes configure run again. It is rewritten only when nginx's sources
# or this tree have moved, or when nginx's version has changed.
$(NGINX_BUILD)/version: nginx-version
	@[ -f '$(NGINX_SRC)/src/core/nginx.h' ] || { echo "There are no nginx sources" \
		"in $(NGINX_SRC): install nginx-dev, or set NGINX_SRC." >&2; exit 1; }
	@mkdir -p $(@D) && \
		sum="$$(cksum '$(abspath $(NGINX_SRC))/src/core/nginx.h') $(CURDIR)" && \
		{ grep -qsxF "$$sum" $@ || echo "$$sum" >$@; }

# configure must run among nginx's sources, and writes there. So we run it in the
# build folder, with links to those sources.
$(NGINX_BUILD)/objs/Makefile: $(NGINX_BUILD)/version \
		userspace/plugins/nginx/config userspace/plugins/plugins.mk
	$(call show,CONFIG) cd $(NGINX_BUILD) && \
		ln -sf $(addprefix '$(abspath $(NGINX_SRC))'/,auto src) . && \
		UUID7_INCLUDES='$(PLUGIN_INCLUDES)' UUID7_LIBS='$(PLUGIN_LIBS)' \
		CFLAGS= sh '$(abspath $(NGINX_SRC))/configure' --with-compat \
		--with-cc='$(CC)' --with-cc-opt='$(CPPFLAGS) $(CFLAGS)' \
		--with-ld-opt='$(LDFLAGS)' \
		--add-dynamic-module=$(abspath $(dir $(NGINX_SOURCE))) \
		>configure.log 2>&1 || { tail configure.log >&2; exit 1; }

$(NGINX_MODULE): $(NGINX_BUILD)/objs/Makefile $(NGINX_SOURCE) $(PLUGIN_DEPENDS)
	$(call show,NGINX) cd $(@D) && rm -f objs/addon/*/*.o && \
		MAKEFLAGS= make $(if $(V),,-s) -f objs/Makefile modules && \
		cp --remove-destination objs/$(@F) .

install-nginx: $(NGINX_MODULE)
	install -D -m 644 -t '$(DESTDIR)$(NGINX_MODULES)' $<

uninstall-nginx:
	rm -f '$(DESTDIR)$(NGINX_MODULES)/$(notdir $(NGINX_MODULE))'

lint-nginx: setup
	+@$(SUBMAKE) -s $(NGINX_BUILD)/objs/Makefile
	$(call lint_plugin,$(NGINX_SOURCE),$(addprefix -isystem$(NGINX_BUILD)/,objs \
		$(addprefix src/,core event event/modules os/unix http http/modules http/v2)))
