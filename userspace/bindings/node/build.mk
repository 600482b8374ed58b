# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The npm package. It is built in a copy, which has the node_modules.

NPM_SRC := userspace/bindings/node
NPM_OUT := $(BUILD)/bindings/node
NPM_WORK := $(NPM_OUT)/work
NPM_FILES := $(addprefix $(NPM_WORK)/,index.js index.d.ts addon.node)
# The tests and the benchmark import the package from this folder.
NPM_INSTALLED := $(NPM_OUT)/node_modules/libuuid7

.PHONY: npm-package lint-node

npm-package:
	@$(call setup,$(NPM_SRC)/packages)
	+@$(SUBMAKE) $(BUILD)/dist/libuuid7-$(VERSION).tgz
	@ls $(BUILD)/dist/libuuid7-*.tgz

$(NPM_WORK)/%: $(NPM_SRC)/%
	@mkdir -p $(@D) && cp $< $@

$(NPM_WORK)/node_modules: $(NPM_WORK)/package.json $(NPM_WORK)/package-lock.json
	$(call show,NPM) cd $(@D) && npm ci --loglevel error --ignore-scripts \
		--include=dev --no-audit --prefer-offline \
		--cache $(abspath $(CACHE))/npm >/dev/null
	@touch $@

# This also checks the types of index.js.
$(NPM_WORK)/index.d.ts: $(addprefix $(NPM_WORK)/,index.js addon.node.d.ts \
		tsconfig.json node_modules)
	$(call show,TSC) cd $(@D) && node_modules/.bin/tsc

# Streams need liburing, and this package does not offer them. nodelete: the
# library's state must outlive a worker thread that was the only one to load it.
$(NPM_WORK)/addon.node: $(NPM_SRC)/addon.c $(NPM_SRC)/addon.map $(NPM_WORK)/node_modules \
		$(filter-out %/ring.o %/stream.o,$(LIBUUID7_OBJS))
	$(call show,CC) $(LINK) $(UUID7_CPPFLAGS) $(CPPFLAGS) $(UUID7_CFLAGS) \
		-Wno-unused-parameter -Wno-missing-prototypes -fPIC -shared \
		-isystem $(@D)/node_modules/node-api-headers/include \
		-Wl,-z,nodelete,--version-script,$(NPM_SRC)/addon.map \
		-o $@ $(filter %.c %.o,$^)

$(NPM_INSTALLED): $(NPM_FILES) $(NPM_SRC)/package.json LICENSE
	$(call show,COPY) rm -rf $@ && mkdir $@ && cp $^ $@

$(BUILD)/dist/libuuid7-$(VERSION).tgz: $(NPM_INSTALLED)
	$(call show,PACK) cd $< && npm pkg delete devDependencies && \
		npm pkg set "cpu[0]=$$(node -p process.arch)" && \
		npm pack --silent --pack-destination $(abspath $(@D)) >/dev/null

lint: lint-node
lint-node: setup
	+@$(SUBMAKE) -s $(NPM_WORK)/index.d.ts $(NPM_WORK)/eslint.config.mjs
	@$(call lint_version,$(NPM_SRC)/package.json)
	@$(NPM_WORK)/node_modules/.bin/prettier --log-level warn --check $(NPM_SRC)
	@cd $(NPM_WORK) && node_modules/.bin/eslint index.js
	@clang-format --dry-run -Werror $(NPM_SRC)/addon.c
