import { basename, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { deterministicMath } from "../../core/math/deterministic-math.ts";
import { buildBundle } from "./build-bundle.ts";
import { evaluate, type Files, writeProject } from "./fixtures/project.ts";

const GAME = {
  "room.ts": `import type { Room } from "@siltrun/room";
import { type Ctx } from "nowhere";
import { twice } from "doubler";
import { double } from "old-doubler";
import level from "./level.json";
import { base } from "@rules/base";
// A comment.
export const text = \`a
b\`;
export const total = twice(level.size) + double(base);`,
  "level.json": '{ "size": 4 }',
  "rules/base.ts": "export const base: number = 10;",
  "tsconfig.json":
    '{ "compilerOptions": { "verbatimModuleSyntax": true, "paths": { "@rules/*": ["./rules/*"] } } }',
  "node_modules/doubler/package.json": '{ "type": "module", "exports": "./index.js" }',
  "node_modules/doubler/index.js": "export const twice = (n) => n * 2;",
  "node_modules/old-doubler/index.js": 'try { require("crypto"); } catch {}\nexports.double = (n) => n * 2;',
};

test("other files, JSON, packages and tsconfig paths are bundled, and imported types need no package", async () => {
  const { exports, bundle } = await evaluate(GAME);
  expect(exports.total).toBe(28);
  expect(bundle.files.map((file) => basename(file))).toEqual(
    expect.arrayContaining(["room.ts", "level.json", "base.ts"]),
  );
  expect(bundle.code).not.toMatch(/node_modules|tickwork game|sourceMappingURL/);
  expect(bundle.map).not.toContain("tickwork game");
  expect(JSON.parse(JSON.stringify(bundle))).toEqual(bundle);
});

test("the hash depends on the sources alone, not on the folder, CRLF or a BOM", async () => {
  const windows = Object.entries(GAME).map(([name, text]) => [
    name,
    `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  ]);
  const [first, second, saved, edited] = await Promise.all(
    [GAME, GAME, Object.fromEntries(windows), { ...GAME, "level.json": '{ "size": 5 }' }].map((files) =>
      buildBundle(writeProject(files)),
    ),
  );
  expect([second.hash, saved.hash]).toEqual([first.hash, first.hash]);
  expect(edited.hash).not.toBe(first.hash);
});

test("no configuration or environment of the machine gets in, and none is changed", async () => {
  const before = { ...process.env };
  const { exports } = await evaluate({
    "room.ts": "export const seen = [import.meta.env.VITE_SECRET, process.env.NODE_ENV];",
    ".env": "VITE_SECRET=hunter2",
    "vite.config.ts": "throw new Error('read')",
  });
  expect(exports.seen).toEqual([undefined, "production"]);
  expect({ ...process.env }).toEqual(before);
});

test.each([
  "{}",
  '{ "compilerOptions": { "experimentalDecorators": false, "emitDecoratorMetadata": false, "target": "esnext" } }',
  '{ "compilerOptions": { "verbatimModuleSyntax": true, "useDefineForClassFields": true, "target": "es5" } }',
])("decorators get parameter types, and classes keep their names, under tsconfig %s", async (tsconfig) => {
  const { exports } = await evaluate(
    {
      "tsconfig.json": tsconfig,
      "other.ts": "export class Move {}",
      "room.ts": `import { mark, IMarked } from "tickwork";
        import { Move as OtherMove } from "./other.ts";
        const Reflect_ = Reflect as any, before = Reflect_.metadata;
        Reflect_.metadata = (_: string, types: unknown) => (target: any) => { target.types = types; };
        class Move {}
        @mark() export class Steer implements IMarked {
          constructor(private a: Move, b: OtherMove) {}
        }
        Reflect_.metadata = before;`,
    },
    { tickwork: { mark: () => () => {} } },
  );
  expect([exports.Steer, ...exports.Steer.types].map(({ name }) => name)).toEqual(["Steer", "Move", "Move"]);
});

test("a field's initialiser can use a constructor parameter", async () => {
  const { exports } = await evaluate("export class A { copy = this.a; constructor(private a: number) {} }");
  expect(new exports.A(7).copy).toBe(7);
});

describe("rewrites", () => {
  const { pow } = deterministicMath;

  test("** and Math are never worked out by the engine or the bundler", async () => {
    const bases = Array.from({ length: 40 }, (_, n) => 1.01 + n / 7);
    const list = (write: (x: number) => string) => `[${bases.map(write)}]`;
    const { exports } = await evaluate({
      "room.ts": `export { packaged } from "lib";
        export const operator = ${list((x) => `${x} ** 3`)}, called = ${list((x) => `Math.pow(${x}, 3)`)};`,
      "node_modules/lib/index.js": `export const packaged = ${list((x) => `(()=>{return(${x})**3})()`)}`,
    });
    const expected = bases.map((x) => pow(x, 3));
    expect(expected).not.toEqual(bases.map((x) => x ** 3));
    expect([exports.operator, exports.called, exports.packaged]).toEqual([expected, expected, expected]);
  });

  test.each([
    "return 2 ** 3 ** 2",
    "return (2 ** 3) ** 2 + (-2) ** 2 * -(2 ** 2)",
    "return 2 /* ** */ ** /* 😀 */ 3",
    "return 2**/*c*/3",
    "return 2/*c*/**3",
    "return 2 // é\n ** 3",
    "return [2n ** 100n, '2' ** true]",
    "const Math = 3; return Math ** 2",
    "let x = 2; x **= 3; x **= x **= 1; return x",
    "let x = 2; ((x)/* **= */) **= // **=\n 3; return x",
    "let x = 2n; x **= 70n; return x",
    "const a = [2, 3]; let i = 0; a[i++] **= 2; (a[i++]) **= (1, 3); return [a, i]",
    "const a = { b: { c: 3 } }; let n = 0; const f = () => (n++, a); f().b.c **= 2; (f().b).c **= 2; return [a, n]",
    "const a = [2]; a[0 + 0] **= (a[0] = 3); return a",
    "const a = [2, 3]; a[1 ** 5] **= 2 ** 1; return a",
    "class A { #x = 3; me() { return this } f() { this.#x **= 2; this.me().#x **= 2; return this.#x } } return new A().f()",
    "function* g(a) { a[0 + 0] **= yield; return a } const i = g([3]); i.next(); return i.next(2).value",
    "return [[3, undefined, 1, 2].sort((a, b) => a - b), [10, 9].sort(undefined), Int8Array.of(1, 2).sort((a, b) => b - a)]",
    "const a = [2, 1]; return [a.toSorted((x, y) => x - y), a, a.sort((x, y) => x - y) === a]",
    "const a = null; return [a?.b.sort((x) => x).length, a?.sort((x) => x), a?.b().c.sort((x) => x)]",
    "const a = { n: 1, sort(by) { return this.n + by } }; return a.sort(2)",
    "return[2,1].sort((a,b)=>a**2-b**2).sort((a,b)=>b-a)",
    "return ['a'.localeCompare('B',), 'a2'.localeCompare('a10', undefined, { numeric: true }), (1).toLocaleString('de')]",
  ])("keep the meaning of: %s", async (body) => {
    const { exports, bundle } = await evaluate(`export function run() { ${body} }`);
    expect(bundle.code).not.toContain("**");
    expect(exports.run()).toEqual(new Function(body)());
  });

  test("work on TypeScript's own syntax", async () => {
    const { exports } = await evaluate(`enum Bit { A = 2 ** 3, B }
      const a: number[] = [2, 3]; let i = 0;
      a[i++]! **= 2; (a[i] as number) **= 2;
      export const all = [Bit.A, Bit.B, ...a];`);
    expect(exports.all).toEqual([8, 9, 4, 9]);
  });

  test("give a locale where the machine's would be used", async () => {
    const { exports } =
      await evaluate(`const spy = { localeCompare: (...a) => a, toLocaleString: (...a) => a };
      export const seen = [spy.localeCompare("b"), spy.localeCompare("b", undefined, 1), spy.toLocaleString()];`);
    expect(exports.seen).toEqual([["b", "en-US"], ["b", "en-US", 1], ["en-US"]]);
  });
});

test.each<[Files, RegExp]>([
  ["const a = 1;\r\nconst b = 2 ** ;", /room\.ts:2:16: Unexpected token/],
  ["\uFEFFlet x = ;", /room\.ts:1:9: /],
  [{ "room.ts": 'import "./a.ts";', "a.ts": "\n\nlet x = ;" }, /a\.ts:3:9: /],
  ['type A = 1;\nimport fs from "node:fs"; fs.x();', /room\.ts:2:16: .*Node's "node:fs"/],
  ['import { join } from "path"; join();', /room\.ts:1:22: .*Node's "path"/],
  ['\nimport { connect } from "tickwork/client"; connect();', /room\.ts:2:25: .*"tickwork\/client".*page/],
  ['import { a } from "./gone.ts"; a();', /room\.ts:1:19: Cannot find ".\/gone.ts"/],
  ['import a from "gone"; a();', /room\.ts:1:15: Cannot find "gone". Install/],
  [
    { "room.ts": 'import { b } from "./a.ts"; b();', "a.ts": "export {}" },
    /room\.ts:1:10: "b" is not exported/,
  ],
  ["module.exports = { tick() {} };", /room\.ts is a CommonJS module/],
  ["\n  await 1;", /room\.ts:2:3: .*top-level await/],
  [{ "room.ts": 'import "./a.json";', "a.json": '{\n"a":}' }, /a\.json:2:5: /],
  [{ "room.ts": 'import "./a.css";', "a.css": "a {}" }, /only scripts, JSON/],
])("a fault in %j is reported with its place", async (files, message) => {
  const error = await buildBundle(writeProject(files)).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "build-failed", message: expect.stringMatching(message) });
  expect(error.message).not.toContain("\u001b");
});

test("an entry that is missing or a folder is named", async () => {
  const folder = dirname(writeProject(""));
  await expect(buildBundle(join(folder, "gone.ts"))).rejects.toThrow(/gone\.ts does not exist/);
  await expect(buildBundle(folder)).rejects.toThrow("is a folder");
});
