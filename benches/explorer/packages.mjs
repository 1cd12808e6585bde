// The packages lie in the cache, which NODE_PATH names. Only `require` looks there.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** @returns {typeof import("playwright-core")} */
export const playwright = () => require("playwright-core");

/** @returns {typeof import("acorn")} */
export const acorn = () => require("acorn");

export const gremlinsFile = () => require.resolve("gremlins.js/dist/gremlins.min.js");
