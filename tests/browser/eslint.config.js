// Paths are from the top of the repository, where .ci/ runs eslint.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["tests/browser/*.js", "hosts/wasm/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["crates/report/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // The page's scripts share one scope, which tsc checks as a whole.
      "no-undef": "off",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text.",
        })),
      ],
    },
  },
];
