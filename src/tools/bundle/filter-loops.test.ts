import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../../core/codec/fixtures/random-edits.ts";
import * as tickwork from "../../game/index.ts";
import { named, runnerFor } from "../../game/world/fixtures/worlds.ts";
import { evaluate } from "./fixtures/project.ts";

const countRewrites = (code: string) => code.split("__tickworkRuns(").length - 1;

/** The same system twice. Only the decorated one is rewritten. */
async function systemsOf(members: string) {
  const body = `{ constructor(private list: any, private tools: any) {} ${members} }`;
  const { bundle, exports } = await evaluate(
    `import { ECSSystem } from "tickwork"; @ECSSystem() export class Rewritten ${body} export class Plain ${body}`,
    { tickwork },
  );
  return { rewrites: countRewrites(bundle.code), systems: [exports.Rewritten, exports.Plain] };
}

const WALK = `walk(depth = 0) {
  const { draw, edit, seen } = this.tools;
  for (const entity of this.list) {
    seen.push(() => entity);
    const choice = draw(60);
    if (choice === 0) break;
    if (choice === 1) return;
    if (choice === 2) throw new Error("out");
    if (choice < 20) continue;
    if (choice < 24 && depth < 2) try { this.walk(depth + 1); } catch { seen.push(() => "caught"); }
    else edit(entity);
  }
  seen.push(() => "end");
}`;

test("a rewritten loop over a filter visits what the plain one does, whatever it changes and however it ends", async () => {
  const { rewrites, systems } = await systemsOf(WALK);
  expect(rewrites).toBe(1);
  const Runner = runnerFor("components: { A: {}, B: {} }\nfilters: { F: { include: [A], exclude: [B] } }");
  const [A, B] = ["A", "B"].map((name, id) => Object.assign(named(name), { id }));
  const property = fc.property(fc.integer(), fc.nat(80), (seed, count) => {
    const [rewritten, plain] = systems.map((System) => {
      const { entities, Core } = new Runner({ systems: [], config: { maxEntities: 5000 } });
      const random = seededRandom(seed);
      const draw = (below: number) => Math.floor(random() * below);
      const create = () => entities.addComponent(entities.createEntity(), A);
      const edit = (current: number) => {
        const entity = draw(2) ? current : draw(count + 5);
        const choice = draw(6);
        if (choice < 2) create();
        else if (choice === 2) entities.removeEntity(entity);
        else if (choice === 3) entities.removeComponent(entity, draw(2) ? A : B);
        else if (entities.isAlive(entity)) entities.addComponent(entity, choice === 4 ? A : B);
      };
      for (let made = 0; made < count; made++) create();
      const seen: (() => unknown)[] = [];
      for (let pass = 0; pass < 4; pass++) {
        try {
          new System(Core.F, { draw, edit, seen }).walk();
        } catch (thrown) {
          seen.push(() => (thrown as Error).message);
        }
      }
      // A loop that was left open would still hold the filter's list.
      const lists = new Set(Array.from({ length: 6 }, () => [create(), Core.F.entities][1]));
      return { seen: seen.map((read) => read()), lists: lists.size };
    });
    expect(rewritten).toEqual(plain);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("over anything else it reads and closes the iterator as the plain one does", async () => {
  const { systems } = await systemsOf(WALK);
  for (let seed = 0; seed < 30; seed++) {
    const [rewritten, plain] = systems.map((System) => {
      const random = seededRandom(seed);
      const seen: (() => unknown)[] = [];
      function* values() {
        try {
          for (let value = 0; value < 20; value++) yield seen.push(() => "next") && value;
        } finally {
          seen.push(() => "closed");
        }
      }
      const tools = { draw: (below: number) => Math.floor(random() * below), edit() {}, seen };
      try {
        new System({ [Symbol.iterator]: values }, tools).walk();
      } catch (thrown) {
        seen.push(() => (thrown as Error).message);
      }
      return seen.map((read) => read());
    });
    expect(rewritten).toEqual(plain);
  }
  expect(() => new systems[0](undefined, {}).walk()).toThrow(/not iterable/);
});

test.each([
  ["for (let e of this.list) sum += ++e;", 1, 9],
  ["for (const e of this.list) for (const f of this.list) if (f > e) break; else sum += f;", 2, 10],
  ["for (const e of this.list) { const e = 2; sum += e; }", 1, 6],
  ["for (const e of this.list) switch (e) { case 1: break; default: sum += this.list[e - 1]; }", 1, 5],
  ["outer: for (const e of this.list) for (const f of this.list) { sum += e * f; continue outer; }", 1, 6],
  ["for (var e of this.list); sum = e;", 0, 3],
  ["this.own = [4]; for (const e of this.own) sum += e;", 0, 4],
])("%s", async (loop, rewrites, sum) => {
  const made = await systemsOf(`add() { let sum = 0; ${loop} return sum; }`);
  expect(made.rewrites).toBe(rewrites);
  expect(made.systems.map((System) => new System([1, 2, 3]).add())).toEqual([sum, sum]);
});
