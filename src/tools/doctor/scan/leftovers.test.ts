import { expect, test } from "vitest";
import { type Case, LIB, scanned } from "./fixtures/scanned.ts";

const VECTOR = `class V { x = 0; y = 0; set(x, y) { this.x = x; this.y = y; return this; }
  scale(k) { this.x *= k; this.y *= k; return this; } get size() { return Math.hypot(this.x, this.y); } }`;
const AIM = "const t = { x: 0 }; function aim(a) { t.x = a.x; return t; }";
const CAST = "const HIT = { t: 0 }; function cast(a) { if (a.far) return false; HIT.t = a.t; return true; }";
const PACKAGE = LIB("export class P { copy() { return this; } } export const add = (out) => out;");

test.each<Case>([
  [
    "const t = { x: 0, y: 0 };",
    "t.x = state.a; t.y = state.b; t.x *= 2; state.d = t.x + t[state.axis]; state.p = { ...t };",
  ],
  [`${VECTOR} const t = new V();`, "if (state.k) state.d = t.set(state.a, 1).scale(2).size;".repeat(30)],
  [
    "const t = { x: 0 }; const sub = (o, a) => { o.x = a.x; return o; };",
    "for (const p of state.all) p.x += sub(t, p).x;",
  ],
  [
    "let x = 0; const put = (v) => { x = v; };",
    "put(state.a); state.b = x;",
    "init() { put(1); return { a: x }; },",
  ],
  [
    "let x = 0;",
    "if (state.a) x = 1; else x = 2; switch (state.k) { case 1: x++; break; default: x--; } state.b = x;",
  ],
  ["let n: any;", "for (n of state.list) state.x = n;"],
  ["const t = { x: 0 };", "t.x = state.a; ctx.emit({ at: t });"],
  ["const t = { x: 0, y: 0 };", "Object.assign(t, state.p); t.x += 1; state.x = t.x + t.y;"],
  [
    "const near = [];",
    "near.length = 0; for (const e of state.all) if (e.on) near.push({ e, d: 1 }); near.sort((a, b) => a.d - b.d); for (const n of near) n.d++;",
  ],
  [
    "const seen = new Set();",
    "seen.clear(); for (const e of state.all) if (!seen.has(e)) { seen.add(e); state.n++; }",
  ],
  [
    "const grid = new Map();",
    "grid.clear(); for (const e of state.all) { if (!grid.has(e.c)) grid.set(e.c, []); grid.get(e.c).push(e); } state.n = grid.size;",
  ],
  [
    "const cells = Array.from({ length: 9 }, () => []);",
    "for (const c of cells) c.length = 0; cells[state.i].push(1); state.n = cells[0].length;",
  ],
  [
    "const b = new Int32Array(9);",
    "let n = 0; for (const e of state.all) if (e.on) b[n++] = e.id; for (let i = 0; i < n; i++) state.n += b[i];",
  ],
  ["const d = new Int32Array(9);", "d.fill(0); d[state.i]++; state.n = d[0];"],
  [CAST, "if (cast(state.a)) state.t = HIT.t; if (cast(state.b)) state.u = HIT.t;"],
  [
    "const BEST = { x: 0 };",
    "let found = false; for (const e of state.all) if (e.on) { BEST.x = e.x; found = true; } if (found) state.x = BEST.x;",
  ],
  ["import { P } from 'lib'; const t = new P();", "t.copy(state.p); t.x += 1; state.x = t.x;", "", PACKAGE],
  ["import { P } from 'lib'; const t = new P();", "t.x = state.x; state.p = t.copy().x;", "", PACKAGE],
  [
    "import { add } from 'lib'; const t = [0, 0];",
    "add(t, state.p); t[0] *= 2; state.x = t[0];",
    "",
    PACKAGE,
  ],
  ["let t; const tmp = () => (t ??= { x: 0 });", "tmp().x = state.a; tmp().x *= 2; state.b = tmp().x;"],
  [`${AIM} const found = (a) => (a.far ? null : aim(a));`, "state.x = found(state.a)?.x ?? 0;"],
  [
    `${AIM} const ZERO = { x: 0 };`,
    "let d = ZERO; if (state.a) d = aim(state.a); state.x = d.x; state.p = { ...d };",
  ],
  [CAST, "if (!cast(state.a)) return state; state.t = HIT.t;"],
  [CAST, "state.t = cast(state.a) ? HIT.t : 0; state.u = cast(state.b) && HIT.t;"],
  [
    "const NODES = [{ g: 0 }, { g: 0 }];",
    "for (const n of NODES) n.g = 9; NODES[state.i].g--; state.g = NODES[0].g;",
  ],
  [
    "const on = new Uint8Array(9);",
    "for (let i = 0; i < 9; i++) on[i] = 1; on[state.i] = 0; state.a = on[state.j];",
  ],
  ["const seen = new Uint8Array(9);", "seen.fill(0); seen[state.i] = 1; state.a = seen[state.j];"],
  ["const t = { x: 0 };", "t.x = state.a; state.p.add(t); state.all.push({ at: { ...t } }); state.x = t.x;"],
  ["const near = [];", "near.length = 0; near.push(state.a); state.near = [...near]; state.first = near[0];"],
])("scratch space passes: %s | %s", async (...sample) => {
  expect((await scanned(sample)).problems).toEqual([]);
});

test.each<Case>([
  [
    "const m = new Map(); function f(k) { if (!m.has(k)) m.set(k, k * 2); return m.get(k); }",
    "state.a = f(state.k) + f(2);",
  ],
  [
    "const m = new Map(); function f(n) { if (n < 2) return n; if (m.has(n)) return m.get(n); const v = f(n - 1) + f(n - 2); m.set(n, v); return v; }",
    "state.a = f(state.k);",
  ],
  [
    "const m = new Map(); function f(a, b) { const key = [a.x, b].join(); let v = m.get(key); if (v === undefined) { v = [a.x, b].map((c) => c * 2); m.set(key, v); } return v; }",
    "state.a = f(state.p, state.q)[0];",
  ],
  [
    "const m = new Map(); function f(k) { const hit = m.get(k); if (hit) return hit; if (m.size > 99) m.delete(m.keys().next().value); const made = { k }; m.set(k, made); return made; }",
    "state.a = f(state.k).k;",
  ],
  [
    "const m = new Map();",
    "const k = state.k % 9; if (m.size > 99) m.clear(); if (!m.has(k)) m.set(k, Math.sqrt(k)); state.a += m.get(k);",
  ],
  ["const m: any = {};", "state.a = m[state.k] ??= state.k * 2;"],
  ["const m = new Map();", "const v = m.get(state.k) ?? state.k * 2; m.set(state.k, v); state.a = v;"],
  ["const m: any = {}; const f = (k) => m[k] || (m[k] = k + 1);", "state.a = f(state.k);"],
  [
    "const m: any = Object.create(null); function f(k) { if (!(k in m)) m[k] = k.length; return m[k]; }",
    "state.a = f(state.k);",
  ],
  ["const m = []; const f = (a, b) => ((m[a] ??= [])[b] ??= a * b);", "state.a = f(state.x, state.y);"],
  [
    "const m = new Float64Array(9).fill(-1); function f(n) { if (m[n] < 0) m[n] = n ** 2; return m[n]; }",
    "state.a = f(state.k);",
  ],
  [
    "const m = [1, 1]; function f(n) { while (m.length <= n) m.push(m[m.length - 1] + m[m.length - 2]); return m[n]; }",
    "state.a = f(state.k);",
  ],
  [
    "const m = [1]; function f(n) { for (let i = m.length; i <= n; i++) m[i] = m[i - 1] * i; return m[n]; }",
    "state.a = f(state.k);",
  ],
  [
    "const memoize = (f) => { const m = new Map(); return (...args) => { const k = args.join(); if (!m.has(k)) m.set(k, f(...args)); return m.get(k); }; }; const g = memoize((a, b) => a + b);",
    "state.a = g(state.x, 1);",
  ],
  [
    "class Paths { #m = new Map(); to(k) { if (!this.#m.has(k)) this.#m.set(k, this.find(k)); return this.#m.get(k); } find(k) { return k; } } const paths = new Paths();",
    "state.a = paths.to(state.k);",
  ],
  [
    "const GRID = [1], m = new Map(); function f(grid, k) { if (!m.has(k)) m.set(k, grid[k]); return m.get(k); }",
    "state.a = f(GRID, state.k);",
  ],
  [
    "let key, value; function f(k) { if (k !== key) { key = k; value = [k]; } return value; }",
    "state.a = f(state.k)[0];",
  ],
  [
    "const vec = (x) => ({ x }), m = {};",
    "const v = vec(1); state.a = (m[state.k] ??= vec(state.k)).x; v.x += 1;",
  ],
  [
    "let t; const table = () => (t ??= [1, 2].map((n) => n * 2));",
    "state.a = table()[state.i];",
    "init: () => table()[0],",
  ],
  [
    "let t = null; function table() { if (t === null) { t = []; for (let i = 0; i < 9; i++) t.push(i); t.reverse(); } return t; }",
    "state.a = structuredClone(table());",
  ],
  [
    "let t; function table() { if (t) return t; const size = 9, made = new Map(); made.set(1, size); t = made; return t; }",
    "state.a = table().has(state.k);",
  ],
  ["let t;", "if (!t) t = new Set([1]); state.a = t.has(state.k);"],
  [
    "let t; function build() { t = [1]; }",
    "if (state.a) { if (!t) build(); state.x = t[0]; } else { if (!t) build(); state.y = t[0]; }",
  ],
  [
    "let ready = false, sum = 0; const T = []; function prepare() { if (ready) return; ready = true; for (let i = 0; i < 9; i++) { T.push(i); sum += i; } }",
    "prepare(); state.a = T[state.i] / sum;",
  ],
  [
    "const T = []; const fill = () => { for (const n of [1, 2]) T.push(n); };",
    "if (T.length === 0) fill(); for (const n of T) state.a += n;",
  ],
  [
    "class Rules { static #one; static get one() { return (Rules.#one ??= new Rules()); } max = 3; }",
    "state.a = Rules.one.max;",
  ],
  [
    "const m = new Map();",
    "if (m.has(state.k)) state.a = m.get(state.k); else { state.a = state.k * 2; m.set(state.k, state.a); }",
  ],
  [
    "const m = new Map();",
    "for (const e of state.all) { if (m.has(e.k)) { state.out.push(m.get(e.k)); continue; } const v = e.k * 2; m.set(e.k, v); state.out.push(v); }",
  ],
  [
    "const m = new Map(), far = (a) => a.x * a.y; function f(p) { const k = [p.x, p.y].join(); if (!m.has(k)) m.set(k, far(p)); return m.get(k); }",
    "state.a = f(state.p);",
  ],
  [
    "const m = {}; function f(x) { const k = Math.round(x); return (m[k] ??= Math.sin(k)); }",
    "state.a = f(state.x);",
  ],
  [
    "const t = { x: 0 }, m = {}; function far(k) { t.x = k; return t.x * 2; }",
    "state.b = far(state.j); state.a = m[state.k] ??= far(state.k);",
  ],
  [
    "const m = new Map(); function f(w) { if (m.size > 99) m.clear(); if (!m.has(w)) m.set(w, w.length); return m.get(w); }",
    "for (const { data } of inputs) state.a = f(data.word);",
  ],
  [
    "const KINDS = { orc: 1 }, m = {}; const f = (k) => (m[k] ??= KINDS[k] * 2);",
    "for (const { data } of inputs) if (Object.hasOwn(KINDS, data.kind)) state.a = f(data.kind);",
  ],
  [
    "const m = new Float64Array(9); const f = (n) => (m[n] ||= n ** 2);",
    "for (const { data } of inputs) state.a = f(data.n);",
  ],
  ["let t; const table = () => (t ??= [1, 2]);", "state.table = table();"],
])("a cache passes: %s | %s", async (...sample) => {
  expect((await scanned(sample)).problems).toEqual([]);
});

test.each<Case>([
  ["const D = { hp: 1 };", "state.hp = (state.p ?? D).hp; const p = { ...(state.p ?? D) }; p.hp--;"],
  ["const D = { hp: 1 };", "let p = state.p ?? D; p = structuredClone(p); p.hp--;"],
  ["const D = { hp: 1 };", "const p = state.p ?? D; if (p !== D) p.hp--;"],
  ["const D = { hp: 1, alive: false };", "const p = state.p ?? D; if (!p.alive) return state; p.hp--;"],
  ["const NONE = [];", "for (const e of state.all ?? NONE) e.hp--;"],
  [
    "const A = /a/, G = /a/g;",
    "state.a = [A.test(state.s), /a/g.test(state.s), state.s.match(G), [...state.s.matchAll(G)]];",
  ],
  ["const G = /a/g;", "G.lastIndex = 0; state.a = G.test(state.s);"],
  ["const G = /a/g;", "let m; while ((m = G.exec(state.s))) state.n += m.index;"],
])("a constant that is only read passes: %s | %s", async (...sample) => {
  expect((await scanned(sample)).problems).toEqual([]);
});

test.each<Case>([
  ["const D = { hp: 1 };", "§(state.p ?? D).hp--;"],
  ["const D = { at: { x: 1 } };", "const p = state.all[state.i] || D; if (p.at.x > 0) §p.at.x -= 1;"],
  ["const D = { bag: [] };", "§(state.p ? state.p : D).bag.push(1);"],
  ["const D = { hp: 1 };", "§D.hp = 5;", "init: () => structuredClone({ hero: D }),"],
  ["const G = /a/g;", "state.a = §G.test(state.s);"],
  ["const G = { word: new RegExp('a', 'y') };", "for (const s of state.all) state.a = §G.word.exec(s);"],
  ["let n = 0;", "if (state.restart) n = 0; state.id = §n++;"],
  ["let n = 0;", "for (const e of state.all) { if (!e.restart) continue; n = 0; } state.id = §n++;"],
  [
    "let s = 1; function seed(k) { s = k; return true; } const next = () => (§s = (s * 7) % 11);",
    "state.restart && seed(1); state.r = next();",
  ],
  ["let n = 0; const next = () => §n++;", "if (state.a) { n = 0; state.x = next(); } else state.y = next();"],
  ["const C = { n: 0 }, on = { a() { C.n = 0; }, b(s) { s.id = §C.n++; } };", "on[state.k](state);"],
  ["let n = 0;", "switch (state.k) { case 1: n = 0; break; case 2: state.id = §n++; }"],
  ["const m = new Map();", "const v = m.get(state.k) ?? 0; §m.set(state.k, v + 1); state.a = v;"],
  ["const m = new Map();", "const v = m.get(state.k) ?? ctx.tick; §m.set(state.k, v); state.a = v;"],
  ["const ids = [];", "if (!ids.includes(state.k)) §ids.push(state.k); state.a = ids.indexOf(state.k);"],
  ["let n = 0;", "if (n < 5) §n++; state.n = n;"],
  ["let hard = false;", "if (state.won) §hard = true; if (hard) state.n++;"],
  ["let hard = false;", "if (state.won && !hard) §hard = true; state.n = hard;"],
  ["let boss;", "if (state.late && !boss) §boss = { hp: 9 }; if (boss) state.n++;"],
  [
    "let done = false; function bonus() { if (done) return 0; §done = true; return 9; }",
    "state.n += bonus();",
  ],
  ["let best = 0;", "if (state.score > best) §best = state.score; state.best = best;"],
  ["let start;", "if (!start) §start = ctx.tick; state.age = ctx.tick - start;"],
  ["let map; const mapOf = (seed) => (§map ??= [seed]);", "state.a = mapOf(state.seed)[0];"],
  ["const t = { x: 0, y: 0 };", "t.x = state.a; §t.y += t.x; state.b = t.y;"],
  ["const near = [];", "§near.push(state.a); state.n = near.length; near.length = 0;"],
  [
    "const seen = new Map(); function isNew(id) { if (seen.has(id)) return false; §seen.set(id, true); return true; }",
    "state.a = isNew(state.id);",
  ],
  [
    "const last = new Map();",
    "if (ctx.tick - (last.get(state.id) ?? 0) > 9) §last.set(state.id, ctx.tick); state.at = last.get(state.id);",
  ],
  [
    "const m = new Map(); function path(grid, to) { if (!m.has(to)) §m.set(to, grid[to]); return m.get(to); }",
    "state.a = path(state.grid, state.to);",
  ],
  [
    "const m = new Map();",
    "if (!m.has(state.id)) { §m.set(state.id, 1); state.n++; } state.a = m.get(state.id);",
  ],
  [
    "const m = new Map(); function idOf(k) { if (!m.has(k)) §m.set(k, m.size); return m.get(k); }",
    "state.a = idOf(state.k);",
  ],
  ["let n = 0; const m = {};", "state.a = m[state.k] ??= §n++;"],
  [
    "const m = new Map();",
    "const k = state.k; if (m.has(k)) §m.set(k, m.get(k) + 1); else m.set(k, 1); state.a = m.get(k);",
  ],
  ["const m = {};", "m[state.k] ??= 0; state.a = §m[state.k]++;"],
  [
    "const m = new Map();",
    "if (!m.has(state.id)) m.set(state.id, { hp: 9 }); state.hp = §m.get(state.id).hp--;",
  ],
  [
    "let next; const counter = () => { let n = 0; return () => §n++; };",
    "next ??= counter(); state.id = next();",
  ],
  ["const deck = [];", "if (!deck.length) deck.push(1, 2); state.card = §deck.pop();"],
  [
    "const C = { size: 0 };",
    "state.x = §C.size;",
    "init({ options }) { C.size = options.size; return {}; },",
  ],
  [
    "const t = { x: 0 }; function aim(a) { if (!a) return t; §t.x = a.x; return t; }",
    "state.x = aim(state.target).x;",
  ],
  ["const t = { x: 0 };", "let n = 0; if (state.a) { §t.x = state.a; n = 1; } state.x = t.x + n;"],
  ["const t = { x: 0 };", "for (const e of state.all) §t.x = e.x; state.x = t.x;"],
  [
    "const seen = new Uint8Array(9);",
    "§seen[state.i] = 1; for (const n of state.all) if (!seen[n]) state.n++;",
  ],
  ["const t = { x: 0 };", "t.x = state.a; state.d = t.x; §state.p = t;"],
  [AIM, "state.x = aim(state.p).x; §state.shots.push({ at: aim(state.q) });"],
  ["const near = [];", "near.length = 0; near.push(state.a); state.n = near.length; §state.near = near;"],
  [
    "const m = new Map(), power = (u) => u.kind.length * u.level; function f(u) { if (!m.has(u.kind)) §m.set(u.kind, power(u)); return m.get(u.kind); }",
    "state.a = f(state.unit);",
  ],
  [
    "const m = {}; function f(x) { const k = Math.round(x); return (§m[k] ??= Math.sin(x)); }",
    "state.a = f(state.x);",
  ],
  ["let now; const m = {}; const f = (k) => (§m[k] ??= now.grid[k]);", "now = state; state.a = f(state.k);"],
  ["let roll, map; const mapOf = () => (§map ??= [roll()]);", "roll = ctx.random; state.a = mapOf()[0];"],
  ["let map;", "§map ??= [ctx.random()]; state.a = map[0];"],
  ["let map;", "§map ??= Array(state.options.size); state.a = map.length;"],
  [
    "const m = new Map();",
    "if (m.has(state.k)) state.hits++; else §m.set(state.k, state.k * 2); state.a = m.get(state.k);",
  ],
  [
    "const m = new Map();",
    "if (m.has(state.k)) state.a += m.get(state.k); else { state.a += 1; §m.set(state.k, state.a); }",
  ],
  [
    "const m = new Map(); function f(w) { if (!m.has(w)) §m.set(w, w.length); return m.get(w); }",
    "for (const { data } of inputs) state.a = f(data.word.toLowerCase());",
  ],
  ["const m = {};", "for (const input of inputs) state.a = §m[input.data.word] ??= input.data.word.length;"],
  ["const t = { x: 0 };", "§t.x = state.a; return { ...state, d: t.x, p: t };"],
  ["const G = /a/g;", "let m; while ((m = §G.exec(state.s))) if (m.index > 3) break;"],
])("what a tick leaves for the next is found: %s | %s", async (...sample) => {
  const { problems, marked } = await scanned(sample);
  expect(problems).toEqual([{ place: marked[0], message: expect.stringContaining("module-level") }]);
});
