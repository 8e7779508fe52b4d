import { expect, test } from "vitest";
import { deterministicMath } from "../../core/math/deterministic-math.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { evaluate } from "../../tools/bundle/fixtures/project.ts";
import { openRealm } from "./open-realm.ts";

const run = async (body: string) => (await evaluate(`export function run() { ${body} }`)).exports.run;

test.each([
  ["Date.now()", "ctx.time"],
  ["new Date()", "ctx.time"],
  ["Date()", "ctx.time"],
  ["new (class extends Date {})()", "ctx.time"],
  ["new (new Date(0).constructor)()", "ctx.time"],
  ["new Date(0).getHours()", "time zone"],
  ["String(new Date(0))", "time zone"],
  ["new Date(2020, 1)", "time zone"],
  ["Date.parse('2020-01-01T10:00')", "time zone"],
  ["performance.now()", "ctx.time"],
  ["performance.timeOrigin", "ctx.time"],
  ["performance.mark('a')", "ctx.time"],
  ["new Intl.DateTimeFormat().format()", "ctx.time"],
  ["Intl.DateTimeFormat().resolvedOptions()", "locale"],
  ["Math.random()", "ctx.random()"],
  ["const { random } = Math; random()", "ctx.random()"],
  ["globalThis.Math.random()", "ctx.random()"],
  ["self['Da' + 'te'].now()", "ctx.time"],
  ["const { setTimeout: later } = window; later(() => {})", "ctx.tick"],
  ["global.setInterval.call(null, () => {})", "ctx.tick"],
  ["queueMicrotask(() => {})", "ctx.tick"],
  ["crypto.randomUUID()", "ctx.random()"],
  ["crypto.subtle.digest()", "ctx.random()"],
  ["fetch()", "ctx.emit()"],
  ["new WebSocket()", "ctx.emit()"],
  ["localStorage.getItem('a')", "ctx.emit()"],
  ["process.env.HOME", "ctx"],
  ["document.title = 'a'", "ctx"],
  ["new WeakRef({})", "ids"],
])("%s throws, naming %s", async (body, replacement) => {
  expect(await run(body)).toThrow(
    expect.objectContaining({ code: "forbidden-api", message: expect.stringContaining(replacement) }),
  );
});

test.each<[string, unknown]>([
  [
    "[typeof window, typeof process, typeof performance, typeof crypto, typeof Buffer].join()",
    Array(5).fill("undefined").join(),
  ],
  [
    "[typeof AbortController, typeof SharedArrayBuffer, globalThis.process, self.document]",
    ["undefined", "undefined", undefined, undefined],
  ],
  [
    "[typeof globalThis, typeof Symbol, typeof Date, self.Object === Object]",
    ["object", "function", "function", true],
  ],
  ["((window) => typeof window)(1)", "number"],
  ["structuredClone({ a: [1] })", { a: [1] }],
  ["new TextDecoder().decode(new TextEncoder().encode('é'))", "é"],
  ["new Date(Date.UTC(2020, 1, 2)).toISOString()", "2020-02-02T00:00:00.000Z"],
  ["[new Date('2020-02-02T03:00:00Z').getUTCHours(), new Date(5) instanceof Date]", [3, true]],
  ["[globalThis.Math.sin, console.log]", [deterministicMath.sin, console.log]],
  ["[3, 1, 2].sort((a, b) => a > b)", [1, 2, 3]],
])("%s works", async (expression, expected) => {
  expect((await run(`return ${expression}`))()).toEqual(expected);
});

test("the clock and a given Math.random work during init, and only then", async () => {
  const { realm, exports } =
    await evaluate(`const { random } = Math, year = new Intl.DateTimeFormat("en", { year: "numeric" });
    export const read = () => [random(), Date.now(), performance.now(), year.format(), new Date().getFullYear()];`);
  const before = Date.now();
  const [draw, now, elapsed, year, fullYear] = realm.duringInit(() => 0.25, exports.read) as any[];
  expect([draw, Number(year)]).toEqual([0.25, fullYear]);
  expect(now).toBeGreaterThanOrEqual(before);
  expect(elapsed).toBeGreaterThan(0);
  expect(() => realm.duringInit(Math.random, () => JSON.parse("{"))).toThrow(SyntaxError);
  expect(exports.read).toThrow("Math.random()");
});

test("Math is shadowed from the first line of every module", async () => {
  await expect(evaluate({ "room.ts": 'import "./a.ts";', "a.ts": "Math.random();" })).rejects.toThrow(
    "ctx.random()",
  );
  const { exports } = await evaluate({
    "room.ts": 'export { cos } from "lib";',
    "node_modules/lib/index.js": "exports.cos = Math.cos;",
  });
  expect(exports.cos).toBe(deterministicMath.cos);
});

test("a package that notes the time and draws an id as the modules load gets the same in every realm", async () => {
  const { exports, program } = await evaluate({
    "room.ts": 'import { draw } from "lib"; export { id, draw } from "lib"; export const mine = draw();',
    "node_modules/lib/index.js":
      '#!/usr/bin/env node\nimport { draw, now } from "./a.js"; export const id = [now(), draw()]; export { draw } // end',
    "node_modules/lib/a.js": "export const draw = () => Math.random(), now = () => +new Date();",
  });
  expect(exports.id).toEqual([0, expect.any(Number)]);
  expect(openRealm(program, {}).exports).toMatchObject({ id: exports.id, mine: exports.mine });
  expect(exports.draw).toThrow("outside a tick");
});

test("a stored bundle of revision 1 loads its packages as it did", () => {
  const { exports } = openRealm((globals: any) => {
    globals.__tickworkPackage(1);
    const loaded = [globals.Date.now(), globals.Math.random()];
    globals.__tickworkPackage(-1);
    return { loaded, draw: globals.Math.random };
  }, {});
  expect(exports.loaded).toEqual([0, new KeyedRandom(new Uint8Array(16)).next()]);
  expect(exports.draw).toThrow("ctx.random()");
});

test("realms share no module state and no globals, with each other or the host", async () => {
  const { exports, program } = await evaluate(`let calls = 0;
    export const count = () => [++calls, (globalThis.leak = (globalThis.leak ?? 0) + 1)];`);
  exports.count();
  expect(exports.count()).toEqual([2, 2]);
  expect((openRealm(program, {}).exports as any).count()).toEqual([1, 1]);
  expect("leak" in globalThis).toBe(false);
});
