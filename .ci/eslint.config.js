import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-eval": "error" } },
  {
    files: ["src/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // These files share one scope, which tsc checks as a whole.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({
          property,
          message: "Names, moves and info must stay text.",
        })),
      ],
    },
  },
  { files: ["sample-bots/**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: [".ci/*.js"], languageOptions: { globals: globals.node } },
  { files: ["tests/**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
