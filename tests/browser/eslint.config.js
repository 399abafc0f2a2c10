import js from "@eslint/js";

// The type checker knows which names are defined, in the browser and in Node.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } }];
