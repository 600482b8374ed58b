# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the npm package. The work is done in a copy of the sources, so that
# node_modules stays under the build folder.

NPM_SRC := userspace/bindings/node
NPM_OUT := $(BUILD)/bindings/node
NPM_WORK := $(NPM_OUT)/work
NPM_FILES := $(addprefix $(NPM_WORK)/,index.js index.d.ts addon.node)
# The tests and the benchmark import the package from this folder.
NPM_INSTALLED := $(NPM_OUT)/node_modules/libuuid7

.PHONY: npm-package npm-folder lint-node

npm-package:
	@$(call setup,$(NPM_SRC)/packages)
	+@$(SUBMAKE) $(BUILD)/dist/libuuid7-$(VERSION).tgz
	@ls $(BUILD)/dist/libuuid7-*.tgz

# npm runs this when it is told to install the source folder.
npm-folder:
	+@$(SUBMAKE) -s $(NPM_FILES)
	@cp --remove-destination $(NPM_WORK)/index.d.ts $(NPM_WORK)/addon.node $(NPM_SRC)

$(NPM_WORK)/%: $(NPM_SRC)/%
	@mkdir -p $(@D) && cp $< $@

$(NPM_WORK)/node_modules: $(NPM_WORK)/package.json $(NPM_WORK)/package-lock.json
	$(call show,NPM) cd $(@D) && npm ci --loglevel error --ignore-scripts \
		--include=dev --global=false --no-audit --prefer-offline \
		--cache $(abspath $(CACHE))/npm >/dev/null
	@touch $@

# This also checks the types of index.js.
$(NPM_WORK)/index.d.ts: $(addprefix $(NPM_WORK)/,index.js addon.node.d.ts \
		tsconfig.json node_modules)
	$(call show,TSC) cd $(@D) && node_modules/.bin/tsc

# The library is compiled again without liburing, so that the package does not
# depend on it. -z nodelete keeps the addon in memory. Otherwise the library would
# lose its state when the only worker thread that had loaded it ended.
$(NPM_WORK)/addon.node: $(NPM_SRC)/addon.c $(NPM_SRC)/addon.map $(NPM_WORK)/node_modules \
		$(LIBUUID7_SRCS) $(wildcard userspace/*/*.h module/core/*.h uapi/linux/*.h)
	$(call show,CC) $(LINK) $(UUID7_CPPFLAGS) $(CPPFLAGS) $(UUID7_CFLAGS) \
		-Wno-unused-parameter -Wno-missing-prototypes -fPIC -shared \
		-DUUID7_NO_URING -fno-semantic-interposition -fno-plt \
		-isystem $(@D)/node_modules/node-api-headers/include \
		-Wl,-z,nodelete,--version-script,$(NPM_SRC)/addon.map \
		-o $@ $(filter %.c,$^)

$(NPM_INSTALLED): $(NPM_FILES) $(NPM_SRC)/package.json LICENSE
	$(call show,COPY) rm -rf $@ && mkdir $@ && cp $^ $@
	@cd $@ && npm pkg delete devDependencies scripts

$(BUILD)/dist/libuuid7-$(VERSION).tgz: $(NPM_INSTALLED)
	$(call show,PACK) cd $< && npm pkg set "cpu[0]=$$(node -p process.arch)" && \
		npm pack --silent --pack-destination $(abspath $(@D)) >/dev/null

lint: lint-node
lint-node: setup
	+@$(SUBMAKE) -s $(NPM_WORK)/index.d.ts $(NPM_WORK)/eslint.config.mjs
	@$(NPM_WORK)/node_modules/.bin/prettier --log-level warn --check $(NPM_SRC)
	@cd $(NPM_WORK) && node_modules/.bin/eslint index.js
	@clang-format --dry-run -Werror $(NPM_SRC)/addon.c
