import js from "@eslint/js";
import typescript from "typescript-eslint";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  // The type checker knows which names are defined, in the browser and in Node.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["src/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "What a game says must stay text." })),
      ],
    },
  },
];
