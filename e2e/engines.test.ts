import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { rolldown } from "rolldown";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { KeyedRandom } from "../src/core/math/keyed-random.ts";
import type { Entry, Frame } from "../src/core/simulation/frame.ts";
import { buildBundle } from "../src/tools/bundle/build-bundle.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { findProgram } from "./programs.ts";

/** Enough for every engine to have moved the game to its optimising compiler. */
const TICKS = 3000;
const PLAYERS = ["ann", "bob", "cat"];
const spiderMonkey = findProgram(["js102"], "libmozjs-102-dev");
const javaScriptCore = findProgram(["jsc"], "libjavascriptcoregtk-4.0-bin");

/** What every current browser has, and a bare shell, or one from before ES2023, lacks. */
const SHELL_SHIMS = `
  Array.prototype.findLast ??= function (test) { return this.filter(test).at(-1); };
  Array.prototype.toSorted ??= function (compare) { return [...this].sort(compare); };
  globalThis.TextEncoder ??= class { encode(text) { return Uint8Array.from(unescape(encodeURIComponent(text)), (c) => c.charCodeAt(0)); } };
  globalThis.TextDecoder ??= class { decode(bytes) { return decodeURIComponent(escape(String.fromCharCode(...bytes))); } };`;

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/engines/${name}`, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "tickwork-engines-"));
afterAll(() => rmSync(folder, { recursive: true }));

function inputLog(kind: string): Frame[] {
  const draws = new KeyedRandom(new Uint8Array(16));
  const axis = () => Math.fround(draws.next() * 2 - 1);
  return Array.from({ length: TICKS }, (_, tick) => {
    const entries = PLAYERS.map((id): Entry => {
      const stick = { x: axis(), y: axis() };
      return tick === 0
        ? { kind: "join", id }
        : { kind: "input", id, data: kind === "room" ? stick : { Move: stick } };
    });
    if (kind === "world" && tick % 5 === 1)
      entries.unshift({ kind: "event", id: "ann", data: ["Fire", { angle: axis() }] });
    return { tick, entries, skipped: false };
  });
}

async function harnessOf(name: string) {
  const build = await rolldown({ input: fixture(name), transform: { target: "es2022" } });
  const { output } = await build.generate({ format: "iife", name: "harness", minify: false });
  await build.close();
  return `${SHELL_SHIMS}\n${output[0].code}`;
}

/** One script, the same for every engine, that leaves its findings in `hashes`. */
async function scriptFor(kind: string) {
  const { code } = await buildBundle(fixture(`${kind}.ts`));
  return `${await harnessOf("replay.ts")}\nvar hashes = JSON.stringify(harness.replay(${code}, ${JSON.stringify(inputLog(kind))}));`;
}

async function runInShell(shell: string, script: string) {
  const file = join(folder, "script.js");
  writeFileSync(file, `${script}\n(globalThis.print ?? console.log)(hashes);`);
  return JSON.parse((await promisify(execFile)(shell, [file])).stdout);
}

async function runInChromium(script: string) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: script });
    return JSON.parse(await page.evaluate("hashes"));
  } finally {
    await browser.close();
  }
}

describe.each(["room", "world"])("one input log for a %s", (kind) => {
  let script: string;
  let onNode: { realm: number[]; native: number[] };

  beforeAll(async () => {
    script = await scriptFor(kind);
    onNode = await runInShell(process.execPath, script);
    expect(new Set(onNode.realm).size).toBe(TICKS);
  });

  test.skipIf(!chromiumPath)("gives Node's hashes on Chromium", async () => {
    expect((await runInChromium(script)).realm).toEqual(onNode.realm);
  });

  for (const [name, shell] of Object.entries({
    SpiderMonkey: spiderMonkey,
    JavaScriptCore: javaScriptCore,
  })) {
    test.skipIf(!shell)(`gives Node's hashes on ${name}, where the engine's own Math does not`, async () => {
      const { realm, native } = await runInShell(shell!, script);
      expect(realm).toEqual(onNode.realm);
      expect(native).not.toEqual(onNode.native);
    });
  }
});

test.skipIf(!chromiumPath || !spiderMonkey || !javaScriptCore)(
  "random edits of every kind of state give the same hashes and updates on all four engines",
  async () => {
    const [seeds, ticks] = process.env.TICKWORK_FULL ? [[10, 11, 12], 80] : [[10], 50];
    const script = `${await harnessOf("rich.ts")}\nvar hashes = JSON.stringify(harness.play([${seeds}], ${ticks}));`;
    const onNode = await runInShell(process.execPath, script);
    expect(new Set(onNode).size).toBeGreaterThan(ticks / 2);
    for (const shell of [spiderMonkey, javaScriptCore])
      expect(await runInShell(shell!, script)).toEqual(onNode);
    expect(await runInChromium(script)).toEqual(onNode);
  },
);
