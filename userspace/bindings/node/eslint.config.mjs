// SPDX-License-Identifier: GPL-2.0-only OR MIT
import js from "@eslint/js";

export default [
  js.configs.recommended,
  { files: ["*.js"], languageOptions: { sourceType: "commonjs" } },
];
