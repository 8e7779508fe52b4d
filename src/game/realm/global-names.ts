import { CALL_FORBIDDEN_GLOBALS, READ_FORBIDDEN_GLOBALS } from "./forbidden.ts";
import { INTRINSICS } from "./intrinsics.ts";
import { KEY_GUARD_NAMES } from "./key-guards.ts";
import { PACKAGE_HOOK_NAMES } from "./package-globals.ts";

/** Globals that behave alike on every engine, which game code takes straight from its host. */
export const STANDARD_GLOBALS: readonly string[] = `
  AggregateError Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DataView Error EvalError
  Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array JSON Map NaN Number Object
  Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError TextDecoder
  TextEncoder TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray
  WeakMap WeakSet WebAssembly atob btoa decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite
  isNaN parseFloat parseInt undefined`
  .trim()
  .split(/\s+/);

/** The names of the realm's global object. The last is the bundler's, which no local can hide. */
export const GLOBAL_OBJECT_NAMES: readonly string[] = [
  "globalThis",
  "self",
  "global",
  "window",
  "__tickworkGlobal",
];

/** Globals whose `typeof` is "undefined" in game code, so that packages take the path that needs no host. */
export const UNDETECTABLE_GLOBALS: readonly string[] = [
  "window",
  ...READ_FORBIDDEN_GLOBALS,
  ...CALL_FORBIDDEN_GLOBALS.filter((name) => name !== "Date"),
];

/** The names that a bundle takes from its realm. One that the realm lacks, such as AMD's `define`, is undefined. */
export const SHADOWED_GLOBALS: readonly string[] = [
  "Math",
  "console",
  "structuredClone",
  "require",
  "define",
  "importScripts",
  ...GLOBAL_OBJECT_NAMES,
  ...CALL_FORBIDDEN_GLOBALS,
  ...READ_FORBIDDEN_GLOBALS,
  ...Object.keys(INTRINSICS),
  ...KEY_GUARD_NAMES,
  ...PACKAGE_HOOK_NAMES,
];
