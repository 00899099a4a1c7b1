// The pages' scripts are plain ones in one scope, so each is given the top-level names of the others.
import { readdirSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import { Linter } from "eslint";
import globals from "globals";

const scripts = readdirSync("semchange_assets", { recursive: true })
  .filter((name) => name.endsWith(".js"))
  .map((name) => `semchange_assets/${name}`);

function topLevelNames(file) {
  const linter = new Linter();
  linter.verify(readFileSync(file, "utf8"), { languageOptions: { sourceType: "script" } });
  const declared = linter.getSourceCode()?.scopeManager.globalScope.variables.filter(({ defs }) => defs.length) ?? [];
  return Object.fromEntries(declared.map(({ name, defs }) => [name, defs[0].parent?.kind === "let" ? "writable" : "readonly"]));
}

const names = new Map(scripts.map((file) => [file, topLevelNames(file)]));

export default [
  js.configs.recommended,
  ...scripts.map((file) => {
    const browser = Object.entries(globals.browser).filter(([name]) => !Object.hasOwn(names.get(file), name));
    const others = scripts.filter((other) => other !== file).map((other) => names.get(other));
    return {
      files: [file],
      languageOptions: { sourceType: "script", globals: Object.assign(Object.fromEntries(browser), { vegaEmbed: "readonly" }, ...others) },
      rules: { "no-unused-vars": ["error", { vars: "local", ignoreRestSiblings: true }] },
    };
  }),
];
