import js from "@eslint/js";

// tsc finds the names that are not defined, and knows those of both Node.js and the page.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error" } }];
