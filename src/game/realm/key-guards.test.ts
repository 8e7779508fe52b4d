import { describe, expect, onTestFinished, test } from "vitest";
import { evaluate, writeProject } from "../../tools/bundle/fixtures/project.ts";
import { createMatch, loadGame } from "../../tools/testing/index.ts";

const SHARED: object[] = [Object, Array, String, Number, Function].flatMap((made) => [made, made.prototype]);
SHARED.push(Object.prototype.toString, Array.prototype.push);

/** Returns a check that no built-in has changed, and repairs them after a test in which one has. */
function watchBuiltIns() {
  const look = () => SHARED.map((object) => Object.getOwnPropertyDescriptors(object) as any);
  const before = look();
  const changes = () =>
    look().flatMap((now, at) =>
      [...new Set([...Reflect.ownKeys(now), ...Reflect.ownKeys(before[at])])]
        .map((key) => ({ at, key, was: Object.hasOwn(before[at], key) && before[at][key] }))
        .filter(({ key, was }) => !was || !Object.hasOwn(now, key) || !Object.is(was.value, now[key].value)),
    );
  const repair = () => {
    const found = changes();
    for (const { at, key, was } of found) {
      if (was) Object.defineProperty(SHARED[at], key, was);
      else Reflect.deleteProperty(SHARED[at], key);
    }
    return found.map(({ key }) => key);
  };
  onTestFinished(() => void repair());
  return () => expect([repair(), SHARED.every(Object.isExtensible)]).toEqual([[], true]);
}

const MERGE =
  "function merge(to, from) { for (const k in from) { if (Object(from[k]) === from[k] && to[k]) merge(to[k], from[k]); else to[k] = from[k]; } }";

describe("a write that a key leads out of the game's data", () => {
  const WRITES = [
    "bags[key][item] = 9",
    "bags[key].gold = 9",
    "const bag = bags[key]; bag.gold += 9",
    "bags[key][item]++",
    "bags[key][item] ??= 9",
    "bags[key].gold **= 2",
    "(bags[key] ??= {})[item] = 9",
    "(bags[key] ||= {}).gold = 9",
    "(bags[key] || {}).gold = 9",
    "(item ? bags[key] : {}).gold = 9",
    "delete bags[key].name",
    "delete bags?.[key]?.[item]",
    "const o = { bags }, bag = o?.bags[key]; bag.gold = 9",
    "const o = { f: () => bags }, bag = o.f?.()[key]; bag.gold = 9",
    "[bags[key][item]] = [9]",
    "({ a: bags[key].gold } = { a: 9 })",
    "for (bags[key].gold of [9]);",
    "const { [key]: bag } = bags; bag.gold = 9",
    "let bag; ({ a: { [key]: bag = {} } } = { a: bags }); bag.gold = 9",
    "(({ [key]: bag }) => { bag.gold = 9; })(bags)",
    "((bag = bags[key]) => { bag.gold = 9; })()",
    "new (class { bag = bags[key]; })().bag.gold = 9",
    "[key].map((k) => bags[k])[0].gold = 9",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is game code
    "((_, bag) => { bag.gold = 9; })`${bags[key]}`",
    "Object.assign(bags[key], { gold: 9 })",
    "Object.defineProperty(bags[key], item, { value: 9, configurable: true })",
    "Reflect.set(bags[key], item, 9)",
    "Reflect.get(bags, key).gold = 9",
    "const { get } = Reflect; get(bags, key).gold = 9",
    "bags[key].constructor.prototype.gold = 9",
    "bags[[key]].gold = 9",
    "bags[String(key).slice(0, 3) + String(key).slice(3)].gold = 9",
    "[][key].gold = 9",
    "'text'[key].gold = 9",
    "new (class {})()[key].gold = 9",
    `${MERGE} merge(bags, JSON.parse('{"' + key + '":{"gold":9}}'))`,
  ];

  test.each(["__proto__", "constructor", "toString", ["__proto__"], [["valueOf"]]])(
    "throws and changes nothing, for %j",
    async (key) => {
      const { exports } = await evaluate(
        `export const writes = [${WRITES.map((write) => `(bags, key, item) => { ${write} }`).join(",\n")}];`,
      );
      const expectUnchanged = watchBuiltIns();
      for (const [at, write] of exports.writes.entries()) {
        let thrown: any;
        try {
          write({}, key, "gold");
        } catch (error) {
          thrown = error;
        }
        expectUnchanged();
        expect(thrown?.code, WRITES[at]).toBe("unsafe-key");
      }
    },
  );

  test.each([
    ["[][a].push(1)", "__proto__"],
    ["[][a].gold = 1", "push"],
    ["({})[a][b].gold = 1", "constructor", "prototype"],
    ["({})[a][b]({}).gold = 1", "constructor", "getPrototypeOf"],
    ["({})[a][b]('1')", "toString", "constructor"],
    ["new (class { move() {} })()[a].gold = 1", "move"],
    ["const o = {}; o[a] = { admin: true }", "__proto__"],
    ["const o = {}; [o[[a]]] = [null]", "__proto__"],
    ["Reflect.set({}, a, {})", "__proto__"],
    ["Object.assign({}, JSON.parse(a))", '{"__proto__":{"admin":true}}'],
    ["const { assign } = Object; assign({}, null, JSON.parse(a))", '{"__proto__":{}}'],
  ])("is refused in a package: %s", async (body, ...keys) => {
    const { exports } = await evaluate({
      "room.ts": 'export { run } from "lib";',
      "node_modules/lib/index.js": `exports.run = function (a, b) { ${body} };`,
    });
    const expectUnchanged = watchBuiltIns();
    expect(() => exports.run(...keys)).toThrow(expect.objectContaining({ code: "unsafe-key" }));
    expectUnchanged();
  });
});

test("guarded code means what it did", async () => {
  const BODIES = [
    "const w = {}, seen = []; for (const k of ['a', 'constructor', '__proto__']) { const n = w[k]; if (!w[k]) w[k] = 1; seen.push(typeof n); } return [w, seen]",
    "const w = {}, k = 'constructor'; w[k] = { n: 1 }; w[k].n++; return w",
    "const w = Object.create(null), k = ['__proto__'].pop(); w[k] = { n: 1 }; w[k].n++; return Object.entries(w)",
    "const w = JSON.parse('{\"__proto__\":{}}'); for (const k in w) w[k].n = 1; return JSON.stringify(w)",
    "const f = () => 1, t = { f }; return Object.keys(t).map((k) => [t[k]].includes(f))",
    "class A { #n = 2; get() { return this.#n } } const a = new A(); return ['get'].map((k) => { const f = a[k]; return [a[k](), f.call(a), f.bind(a)()] })",
    "return ['constructor'].map((k) => { const C = [][k]; return [new C(2).length, C.isArray([]), C.name] })",
    "const log = [], f = (x) => (log.push(x), x); const got = f([[1], [2]])[f(1)][f(0)]; f([])[f(0)] = f({}); return [got, log]",
    "const t = [[2], [1, 0]], f = (n) => (n < 0 ? 0 : t.at(n)[f(n - 1) % 2 * 1 + 0]); return f(1)",
    "const t = [[0], [7]]; function f(n, a = t.at(n)[n && f(0)]) { return a } return f(1)",
    "let i = 0; const n = null, a = { b: [{ c: [5] }] }; return [n?.[i++].x, n?.b[i++][i++].c(), a?.b[i].c[i], a.b?.[i]?.c[i], a.z?.()[i], i]",
    "const a = {}; return [0].map((i) => [() => a?.b[i], () => a?.[i][i], () => a?.[i].x].map((f) => { try { return f() } catch { return 'threw' } }))",
    "const a = [{ n: 3, f() { return this.n } }]; return [0].map((i) => [a?.[i].f(), delete a?.[i].n, a[i].n])",
    "return ['a', 'z'].map((k) => { const { [k]: v = 7, ...rest } = { a: 1, b: 2 }; return [v, rest] })",
    "return ['a'].map((k) => { const o = {}; ({ [k]: o[k], [k]: [o.first] } = { a: [4] }); return o })",
    "function* g(a) { return a.at(0)[yield] } const i = g([[5, 6]]); i.next(); return i.next(1).value",
    "return [0].map((i) => new [{ A: class { n = 1 } }][i].A().n)",
    "const o = {}; for (const k of 'aab') (o[k] ??= []).push(k); return o",
    "const Object = { assign() { return this.n }, n: 4 }; return Object.assign()",
    "const { assign, keys } = Object; return [keys(assign({}, { a: 1 }, undefined)), {}.constructor === Object]",
  ];
  const { exports } = await evaluate(`export const all = [${BODIES.map((body) => `() => { ${body} }`)}];`);
  for (const [at, body] of BODIES.entries()) expect(exports.all[at](), body).toEqual(new Function(body)());
});

test("a package may build its classes by computed keys as it loads", async () => {
  const { exports } = await evaluate({
    "room.ts": 'export { made } from "lib";',
    "node_modules/lib/index.js": `function A() {} function B() {} A.prototype.f = function () {};
      ["__proto__"].forEach((k) => { B.prototype[k] = A.prototype; new A()[k].g = 1; });
      const f = ["f"].map((k) => new B()[k])[0];
      exports.made = [f === A.prototype.f, new B().g];`,
  });
  expect(exports.made).toEqual([true, 1]);
});

test.each(["state", "rollback"] as const)(
  "under %s sync the sender is blamed, and no room changes",
  async (sync) => {
    const game = await loadGame<any>(
      writeProject(`export default { init: () => ({ bags: { ann: {} }, gold: 0 }), tick(state, inputs) {
      for (const { kind, data } of inputs) if (kind === "event") state.bags[data.bag][data.item] = data.count;
      state.gold = state.bags.ann.gold ?? 0;
      return state; } };`),
    );
    const expectUnchanged = watchBuiltIns();
    const [match, other] = [createMatch(game, { sync }), createMatch(game)];
    const client = await match.join();
    await other.join();
    client.sendEvent({ bag: "__proto__", item: "gold", count: 999 });
    await match.run(20);
    await other.run(5);
    expectUnchanged();
    expect([match.state.gold, other.state.gold]).toEqual([0, 0]);
    expect(match.faults).toMatchObject([
      { code: "unsafe-key", sender: client.id, message: expect.stringMatching(/hasOwn.*room\.ts:2:/s) },
    ]);
    client.sendEvent({ bag: "ann", item: "gold", count: 3 });
    await match.run(20);
    expect(match.state.gold).toBe(3);
  },
);

test("a world's system cannot write through a key either", async () => {
  const world = new URL("../world/fixtures/", import.meta.url).pathname;
  const { game } = await loadGame(
    writeProject(`import { defineWorld, ECSSystem } from "tickwork";
      import { Position } from "${world}code-gen/core.ts"; import { SkirmishRunner } from "${world}code-gen/runner.ts";
      @ECSSystem() class Edit { names = ["x", "constructor"];
        constructor(private position: Position) {}
        update(tick: number) { this.position.unsafe[this.names[tick]][3] = 9; }
      }
      export default defineWorld({ runner: SkirmishRunner, systems: [Edit] });`),
  );
  const expectUnchanged = watchBuiltIns();
  const simulation = game.create(new Uint8Array(16));
  simulation.step({ tick: 0, entries: [], skipped: false });
  expect(() => simulation.step({ tick: 1, entries: [], skipped: false })).toThrow('The key "constructor"');
  expectUnchanged();
});
