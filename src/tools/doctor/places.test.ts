import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { buildBundle } from "../bundle/build-bundle.ts";
import { writeProject } from "../bundle/fixtures/project.ts";
import { loadGame } from "../bundle/load-game.ts";
import { examine } from "./examine.ts";
import { placeOfLoadHang } from "./load-hang.ts";

const WORLD = fileURLToPath(new URL("../../game/world/fixtures/", import.meta.url)).replaceAll("\\", "/");
const LIB = `let n = 0; exports.count = () => n++; exports.draw = () => Math.random();
  exports.stamp = (unit) => { unit.hp = n++; }; exports.place = () => ({ x: n++ });`;

async function problemsOf(source: string) {
  const entry = writeProject({ "room.ts": source.replace("§", ""), "node_modules/lib/index.js": LIB });
  return examine(await loadGame(entry), { ticks: 70 }).problems;
}

const room = (body: string, top = "") => `${top}
  export default { init: () => ({ units: [{ hp: 1, at: { x: 0 } }], byId: {} }), tick(state) {
    ${body}
    state.other = { hp: 2, x: 3 };
    return state;
  } };`;

const world = (
  members: string,
) => `import { defineWorld, ECSSystem } from "tickwork"; import { draw } from "lib";
  import { Match } from "${WORLD}code-gen/core.ts"; import { SkirmishRunner } from "${WORLD}code-gen/runner.ts";
  let luck;
  @ECSSystem() class Weather {
    constructor(private match: Match) {}
    ${members}
  }
  export default defineWorld({ runner: SkirmishRunner, systems: [Weather] });`;

test.each([
  ["is NaN", room("const i = state.units.length - 1;\n§state.units[i].hp -= state.damage;")],
  ["is NaN", room("const x = 0 / 0;\nstate.units[0].at = {\n§x,\ny: 1 };")],
  ["is NaN", "export default {\ntick: (state) => ({\n...state,\n§hp: 0 / 0,\n}) };"],
  ["a function", room("§state.units.push(() => 1);")],
  ["an instance", room("const id = state.units.length;\n§state.byId[id] = new Unit();", "class Unit {}")],
  ["a function", "export default {\ninit: () => ({\nn: 0,\n§act: () => 1,\n}),\ntick: (state) => state };"],
  [
    "`tick` returned nothing",
    "function other() {}\n§function tick(state) {\nother();\n}\nexport default { tick };",
  ],
  ["`init` returned nothing", "export default {\ntick: () => 1,\n§init() {},\n};"],
  ["part ways", room("§state.units[0].hp = count();", 'import { count } from "lib";')],
  [
    "part ways",
    room("\n§stamp(\nstate.units.at(0));\nMath.abs(1);", 'import { stamp } from "lib";').replace(
      "hp: 2, ",
      "",
    ),
  ],
  [
    "part ways",
    room("\n§state.units[0].at = place();", 'import { place } from "lib";').replace(", x: 3", ""),
  ],
  ["part ways", room("\n§stamp(state.units[0]);", 'import { stamp } from "lib";')],
  [
    "did not end",
    room(
      "for (const unit of state.units)\n§while (unit.hp > 0) {\nfor (let i = 0; i < 9; i++) sum(i);\n}",
      "function sum(n) { while (n--); }",
    ),
  ],
  ["is NaN", world("update(tick) {\n§this.match.luck = 0 / 0; }")],
  ["part ways", world("first = luck ??= draw();\nupdate() { §this.match.luck = this.first; }")],
])("a rejection for %j has the line: %s", async (cause, source) => {
  const line = source.slice(0, source.indexOf("§")).split("\n").length;
  expect(await problemsOf(source)).toEqual([
    { message: expect.stringContaining(cause), place: expect.stringContaining(`room.ts:${line}:`) },
  ]);
});

test("scratch space, a memo table and a lazily built constant pass in play too", async () => {
  const top = `const at = { x: 0 }, roots = new Map(); let table;
    const root = (n) => { if (!roots.has(n)) roots.set(n, Math.sqrt(n)); return roots.get(n); };`;
  const body =
    "table ??= [1, 2, 3]; at.x = state.units[0].hp++; at.x %= 3; state.units[0].at.x += root(table[at.x]);";
  expect(await problemsOf(room(body, top))).toEqual([]);
});

test("a module that never ends loading is stopped at its loop", async () => {
  const bundle = await buildBundle(
    writeProject("let n = 0;\nwhile (n < 1) n--;\nexport default { tick: () => n };"),
  );
  expect(placeOfLoadHang(bundle)).toMatch(/room\.ts:2:1$/);
});

test("a loop whose whole body is a `var`, as lodash has, is played", async () => {
  expect(await problemsOf(room("for (let n = 0; n < 3; n++) var last = n; state.last = last;"))).toEqual([]);
});
