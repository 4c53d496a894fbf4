// ECMAScript 2020 is the latest that Chrome 85 reads whole.
import { createRequire } from "node:module";

const js = createRequire(new URL(".venv/node/", import.meta.url))("@eslint/js");
const globals = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  js.configs.recommended,
  {
    files: ["gui/pages/insert.js"],
    languageOptions: { globals: globals("document", "location", "MutationObserver", "setTimeout", "window") },
  },
  {
    files: ["phones/*.js"],
    languageOptions: { ecmaVersion: 2020, sourceType: "script", globals: globals("TextEncoder") },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-restricted-properties": [
        "error",
        ...["at", "findLast", "hasOwn", "toSorted", "toReversed"].map((property) => ({ property })),
      ],
    },
  },
];
