import { expect, test } from "vitest";
import { type Case, LIB, scanned } from "./fixtures/scanned.ts";

test.each<Case>([
  ["", "state.t = §Date.now();"],
  ["", "§Date.now();"],
  ["", "const unused = §Math.random();"],
  ["", "state.t = +§new Date();"],
  ["", "state.t = §new Date(state.at).getHours();"],
  ["", "state.t = state.t ?? §performance.now();"],
  ["", "§setTimeout(() => {}, 5);"],
  ["", "§fetch(state.url);"],
  ["", "§Promise.resolve().then(() => state.n++);"],
  ["async function later(s: any) { §await s.x; s.n++; }", "later(state);"],
  ["", "state.id = §crypto.randomUUID();"],
  ["", "state.home = §process.env.HOME;"],
  ["", "§window.localStorage.clear();"],
  ["", "state.t = §globalThis['Date'].now();"],
  ["", "try { state.t = §Date.now(); } catch {}"],
  ["", "state.x = 2 ** 3 + §Math.random() ** 2;"],
  ["", "state.list.sort(() => §Math.random() - 0.5);"],
  ["", "state.list = §Array.from({ length: 3 }, Math.random);"],
  ["", "state.f = §eval('1');"],
  ["", "const { at = §Date.now() } = state; state.t = at;"],
  ["const now = Date.now;", "state.t = §now();"],
  ["const now = Date.now.bind(Date);", "state.t = §now();"],
  ["const { random } = Math;", "state.r = §random();"],
  ["const M = Math, key = 'random';", "state.r = §M[key]();"],
  ["const { Math: { random: r } } = globalThis;", "state.r = §r.call(null);"],
  ["const clock = new Intl.DateTimeFormat();", "state.t = §clock.format();"],
  ["const tools = { dice: { roll: Math.random } };", "state.r = §tools.dice.roll();"],
  ["function a() { return b(); } function b() { return §Date.now(); }", "state.t = a();"],
  ["function f(n: number): number { return n ? f(n - 1) : §Date.now(); }", "state.t = f(state.n);"],
  ["const pick = (a: any[], r = Math.random) => a[§r() | 0];", "state.p = pick(state.list);"],
  ["const roll = (r?: any) => (r ? r() : §Math.random());", "state.a = roll(ctx.random); state.b = roll();"],
  ["const on = { a() {}, b(s: any) { s.t = §Date.now(); } } as any;", "on[state.kind]?.(state);"],
  ["const on = new Map([['a', () => §Date.now()]]);", "state.t = on.get(state.kind)!();"],
  [
    "const on = new Map(); const add = (k, f) => on.set(k, f);\nadd('a', () => §Date.now());",
    "for (const [, f] of on) f();",
  ],
  ["const steps = [() => {}, (s: any) => { s.t = §Date.now(); }];", "steps.forEach((step) => step(state));"],
  [
    "const CARDS = Object.fromEntries([{ id: 'a', play: () => §Math.random() }].map((c) => [c.id, c]));",
    "CARDS[state.c].play();",
  ],
  ["class A { go() { return this.#in(); } #in() { return §Date.now(); } }", "state.t = new A().go();"],
  [
    "class A { go() { return §Date.now(); } } class B extends A { go() { return super.go(); } }",
    "new B().go();",
  ],
  ["class A { born = §Date.now(); } class B extends A {}", "state.t = new B().born;"],
  ["class A { get now() { return §Date.now(); } }", "state.t = new A().now;"],
  [
    "class E { constructor(public d: any) {} run() { §Date.now(); } }",
    "for (const e of state.all.map((d) => new E(d))) e.run();",
  ],
  ["function A() {} A.prototype.go = function () { return §Date.now(); };", "state.t = new A().go();"],
  ["namespace N { export const f = () => §Date.now(); }", "state.t = N.f();"],
  ["function* g() { yield () => §Date.now(); }", "for (const f of g()) f();"],
  [
    "import { f } from './a.ts';",
    "f();",
    "",
    { "a.ts": "export { g as f } from './b/c.ts';", "b/c.ts": "\nexport const g = () => §Date.now();" },
  ],
  [
    "import * as on from './a.ts';",
    "on[state.k]();",
    "",
    { "a.ts": "export function a() {}\nexport function b() { §Date.now(); }" },
  ],
  [
    "import { each } from 'lib';",
    "each(state.list, () => §Date.now());",
    "",
    LIB("exports.each = (a, f) => a.map(f);"),
  ],
  [
    "import { run } from 'lib';",
    "run({ onHit() { §Date.now(); } });",
    "",
    LIB("export const run = (o) => o.onHit();"),
  ],
  [
    "import { wrap } from 'lib'; const f = wrap((s: any) => s.late && §Date.now());",
    "f(state);",
    "",
    LIB("export const wrap = (f) => f;"),
  ],
  ["", "", "view: (s: any) => ({ ...s, t: §Date.now() }),"],
  ["", "", "migrate: (s: any) => ({ ...s, r: §Math.random() }),"],
])("a forbidden global is found: %s | %s", async (...sample) => {
  const { problems, marked } = await scanned(sample);
  expect(problems).toEqual([{ place: marked[0], message: expect.stringContaining("is forbidden") }]);
});

test.each<[string, ...Case]>([
  ["n", "let n = 0;", "§n++;"],
  ["n", "let n = 0;", "§n += 1;"],
  ["n", "let n = 0;", "state.y = n; §n = state.x;"],
  ["n", "let n = 0;", "§n = n + 1;"],
  ["C", "const C: any[] = [];", "§C.push(1);"],
  ["n", "var n = 2;", "state.x = §n **= 2;"],
  ["n", "let n: any;", "[state.a, §n] = [n, 1];"],
  ["n", "let n: any;", "state.x = §n ??= state.y;"],
  ["n", "let n: any;", "for (§n of state.list); state.x = n;"],
  ["C", "const C = { n: 0 };", "state.id = §C.n++;"],
  ["C", "const C = { a: { b: [0] } };", "const { b } = C.a; §b[0] = 1;"],
  ["C", "const C: any = {};", "delete §C[state.k];"],
  ["C", "const C = [{ hp: 1 }];", "for (const c of C) §c.hp--;"],
  ["C", "const C = [{ hp: 1 }];", "C.filter((c) => c.hp).forEach((c) => §c.hp--);"],
  ["C", "const C = [{ hp: 1 }];", "§C.find((c) => c.hp)!.hp = 2;"],
  ["C", "const C = { a: { hp: 1 } };", "for (const [, c] of Object.entries(C)) §c.hp--;"],
  ["C", "const C = { items: [] as any[] };", "const copy = { ...C }; §copy.items.push(1);"],
  ["C", "const C = [3, 1];", "state.x = §C.sort()[0];"],
  ["C", "const C = [3, 1];", "state.x = §C.sort((a, b) => a - b)[0];"],
  ["C", "const C: any[] = [];", "§C.length = 0;"],
  ["C", "const C = new Set();", "§C.add(state.x);"],
  ["C", "const C = new Map();", "§C.set(1, 2);"],
  ["C", "const C = new Float32Array(4);", "§C.fill(state.x);"],
  ["C", "const C = JSON.parse('{}');", "§C.list.push(1);"],
  ["C", "const C = Array.from({ length: 3 }, () => [] as any[]);", "§C[state.i].push(1);"],
  ["C", "const C = 'a b'.split(' ');", "state.x = §C.pop();"],
  ["C", "const C: any[] = []; const add = (to: any[]) => §to.push(1);", `${"add([]);".repeat(99)} add(C);`],
  ["B", "const make = () => [] as any[]; const A = make(), B = make();", "§B.push(A.length);"],
  ["C", "const C = {};", "§Object.assign(C, state);"],
  [
    "C",
    "const C: any[] = []; const add = (to: any[], x: any) => §to.push(x);",
    "add(state.list, 1); add(C, 1);",
  ],
  ["C", "function* ids() { for (let i = 0; ; ) yield i++; } const C = ids();", "state.id = §C.next().value;"],
  ["n", "const next = (() => { let n = 0; return () => §n++; })();", "state.id = next();"],
  ["s", "const rng = (s: number) => () => (§s = (s * 7) % 11); const draw = rng(1);", "state.r = draw();"],
  ["Unit", "class Unit { static count = 0; id = §Unit.count++; }", "state.id = new Unit().id;"],
  ["Unit", "class Unit { static #n = 0; static next() { return §this.#n++; } }", "state.id = Unit.next();"],
  [
    "pool",
    "class Pool { #free: any[] = []; put(x: any) { §this.#free.push(x); } } const pool = new Pool();",
    "pool.put(1);",
  ],
  ["f", "function f() { return (§f as any).calls++; }", "f();"],
  ["globalThis", "", "(§globalThis as any).n = 1;"],
  ["export default", "", "§this.tickRate++;", "tickRate: 30,"],
  ["map", "let map: any;", "state.x = §map.size;", "init() { map = { size: Math.random() }; return {}; },"],
  [
    "n",
    "import { bump } from './a.ts'; const n = [1]; console.log(n);",
    "bump();",
    "",
    { "a.ts": "let n = 0;\nexport const bump = () => §n++;" },
  ],
  ["level", "import level from './a.json';", "§level.walls.pop();", "", { "a.json": '{ "walls": [1] }' }],
])("a change to `%s` is found: %s | %s", async (name, ...sample) => {
  const { problems, marked } = await scanned(sample);
  expect(problems).toEqual([{ place: marked[0], message: expect.stringContaining("module-level") }]);
  // The bundler names a JSON file's members, not its import.
  expect(problems[0].message).toContain(`\`${name === "level" ? "walls" : name}\``);
});

test.each<Case>([
  [
    "const roll = () => Math.random() + Date.now();",
    "",
    "init: () => ({ r: roll(), at: new Date().getHours() }),",
  ],
  ["export const forThePage = () => setTimeout(() => document.title, Date.now());", ""],
  [
    "const tools = { now: () => Date.now(), half: (x: number) => x / 2 };",
    "state.x = tools.half(4);",
    "init: () => tools.now(),",
  ],
  [
    "class Board { static random() { return Math.random(); } size() { return 3; } }",
    "state.x = new Board().size();",
    "init: () => Board.random(),",
  ],
  [
    "const mix = (a: any[], r = Math.random) => a.sort(() => r() - 0.5);",
    "mix(state.deck, ctx.random); mix(state.deck, () => 1);",
    "init: () => mix([]),",
  ],
  ["const mix = (r: () => number) => r();", "state.x = mix(ctx.random);", "init: () => mix(Math.random),"],
  [
    "function roll(r?: any) { if (r) return r(); return Math.random(); }",
    "state.x = roll(ctx.random);",
    "init: () => roll(),",
  ],
  ["const roll = (c?: any) => (c?.random ?? Math.random)();", "state.x = roll(ctx);", "init: () => roll(),"],
  [
    "const roll = ({ random = Math.random } = {}) => random();",
    "state.x = roll(ctx);",
    "init: () => roll(),",
  ],
  [
    "const round = (seed = Date.now()) => ({ seed });",
    "state.r = round(state.seed);",
    "init: () => round(),",
  ],
  [
    "const reset = (first: boolean) => ({ at: first ? Date.now() : 0 });",
    "state.r = reset(false);",
    "init: () => reset(true),",
  ],
  ["const DEBUG = false;", "if (DEBUG) console.log(performance.now());"],
  [
    "",
    "if (typeof window !== 'undefined') window.document.title = 'a'; state.d = globalThis.process?.env.DEBUG;",
  ],
  [
    "",
    "const Date = { now: () => 1 }, fetch = () => 2; state.t = Date.now() + fetch() + state.performance.now;",
  ],
  ["const f = (Math: any, crypto: any) => Math.random() + crypto.id();", "f(ctx, state);"],
  ["", "ctx.report(new Date(state.at));"],
  ["", "state.d = new Date(state.at).toISOString() + Date.UTC(2020, 1) + 'Date.now()'; // Math.random()"],
  [
    "let n = 0; n++; export { n };",
    "let n = 0; n++; { const C = []; C.push(n); } try {} catch (n) { n = 1; }",
  ],
  [
    "let SPEED = 3; const C = { a: [1] };",
    "state.x += SPEED * C.a[0]; state.list.push(C.a); state.a = C.a.map((x) => x);",
  ],
  [
    "const C = [3, 1];",
    "[...C].sort(); C.slice().reverse().push(1); Array.from(C).sort((a, b) => a - b); C.toSorted().pop(); C.concat(1).shift();",
  ],
  [
    "const C = { a: [1] };",
    "structuredClone(C).a.push(1); JSON.parse(JSON.stringify(C)).a.pop(); Object.values(C).pop(); Object.keys(C).sort();",
  ],
  [
    "const C = { hp: 1, items: [1] };",
    "const u = { ...C, items: [] as any[] }; u.hp--; u.items.push(1); Object.assign({}, C).hp = 2; Object.assign(state, C);",
  ],
  ["const C = { items: [1] };", "const u = { ...C }; u.items = [...u.items]; u.items.push(2);"],
  ["const C = [{ hp: 1 }];", "for (const u of C.map((c) => ({ ...c }))) u.hp--;"],
  ["const C = { x: 0 };", "let v = C; v = { ...v }; v.x++;"],
  [
    "const C = { a: { b: [] } };\nconst clone = (v: any): any => typeof v !== 'object' ? v : Array.isArray(v) ? v.map(clone) : Object.fromEntries(Object.entries(v).map(([k, x]) => [k, clone(x)]));",
    "clone(C).a.b.push(1);",
  ],
  ["const C = { a: { n: 1 } };", "for (const [unit, kind] of new Map([[state.u, C.a]])) unit.hp = kind.n;"],
  [
    "const C = [{ cost: 1 }];",
    "state.sum = C.reduce((sum, c) => { sum.cost += c.cost; return sum; }, { cost: 0 });",
  ],
  [
    "const T: number[] = []; for (let i = 0; i < 9; i++) T.push(i); T.reverse(); const M = new Map(); T.forEach((t) => M.set(t, t));",
    "state.x = T[1] + M.get(1);",
  ],
  [
    "const grow = (o: any) => { o.n++; return o; }; const C = grow({ n: 0 });",
    "grow(state).m = C.n; grow({ ...C });",
  ],
  [
    "const counter = () => { let n = 0; return () => n++; }; const id = counter(); const IDS = [id(), id()];",
    "const mine = counter(); state.x = mine() + IDS[0];",
  ],
  [
    "const make = () => ({ list: [] as any[] }); const FIRST = make();",
    "make().list.push(FIRST.list.length);",
  ],
  [
    "class V { constructor(public x = 0) {} add(o: V) { return new V(this.x + o.x); } scale(k: number) { this.x *= k; return this; } } const UP = new V(1).scale(2);",
    "state.x = UP.add(UP).scale(3).x; new V().scale(UP.x);",
  ],
  ["enum Kind { A, B } const WORD = /a/g;", "state.k = Kind.B + Kind[0] + 'aa'.replace(WORD, 'b');"],
  [
    "const swap = (a: any[], i: number) => { [a[0], a[i]] = [a[i], a[0]]; return a; }; const C = swap([1, 2], 1);",
    "state.deck = swap([...C], 1);",
  ],
  [
    "import { Big, length } from 'lib'; const ONE = new Big();",
    "state.x = ONE.add(1).set(2) + length(state);",
    "",
    LIB(
      "let cache; const tmp = []; export class Big { add() { return this; } set() { return 1; } }\nexport function length(v) { tmp[0] = v.x; cache ??= {}; return v.never ? Math.random() : 1; }",
    ),
  ],
  [
    "import lib from 'lib'; const T: any[] = []; const ALL = lib.times(3, (i) => T.push(i));",
    "state.x = lib.times(1, () => T[0]).length + ALL.indexOf(1);",
    "",
    LIB("module.exports = { times: (n, f) => Array.from({ length: n }, f) };"),
  ],
  [
    "import { noise } from 'lib'; let s = 1; const at = noise(() => (s = (s * 7) % 11));",
    "state.x = at(0);",
    "",
    LIB("export function noise(r) { const t = [r()]; return (i) => t[i]; }"),
  ],
  [
    "const pick = (r = Math.random) => r();",
    "let r: any; r = state.late ? ctx.random : () => 0; state.x = pick(r);",
    "init: () => pick(),",
  ],
])("an honest game passes: %s | %s", async (...sample) => {
  expect((await scanned(sample)).problems).toEqual([]);
});

test("places are the same in files saved with CRLF and a BOM", async () => {
  const sample: Case = ["const é = '😀', f = () => §Date.now() + é;\nlet n = 0;", "f();\n\t§n++;"];
  const { problems, marked } = await scanned(sample, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  expect(problems.map(({ place }) => place)).toEqual(marked);
});

test("calls that fan out and recur are walked a bounded number of times, and still lead to the fault", async () => {
  const helpers = Array.from(
    { length: 600 },
    (_, n) => `function f${n}(o: any): any { return [f${n + 1}({ o }), f${n + 1}([o]), f0({})]; }`,
  );
  const { problems, marked } = await scanned([
    `${helpers.join("\n")}\nconst f600 = () => §Date.now();`,
    "f0(state);",
  ]);
  expect(problems.map(({ place }) => place)).toEqual(marked);
});

test("it learns what a room expects players to send", async () => {
  const { payload } = await scanned([
    "const TOWERS = { archer: 1, cannon: 2 } as any; const read = ({ data }: any) => data ?? {};",
    `for (const input of inputs.filter((one) => one.kind === "event")) {
      const { type, at, tower } = read(input);
      switch (type) { case "build": case "sell": state.x = TOWERS[tower] + at.x; }
      if (typeof input.data.name === "string") state.name = input.data.name.trim();
    }`,
  ]);
  const field = (name: string) => payload.fields.get(name)!;
  expect([...payload.fields.keys()]).toEqual(["type", "at", "tower", "name"]);
  expect([...field("type").constants, ...field("tower").constants]).toEqual([
    "build",
    "sell",
    "archer",
    "cannon",
  ]);
  expect([...field("at").fields.keys(), ...field("name").types, ...field("name").fields]).toEqual([
    "x",
    "string",
  ]);
});
