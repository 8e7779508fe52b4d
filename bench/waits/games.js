// Games of any size, as texts by path.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./project.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const PAGE = '<!doctype html><script type="module" src="./main.ts"></script>';

/** Entities that all move, about 100 bytes each as JSON, and a page that leaves `connect` on the window. */
export function swarm(entities, tickRate = 60) {
  const room = readFileSync(join(repository, "e2e/fixtures/swarm.ts"), "utf8");
  return {
    "room.ts": room
      .replace("length: 10_000", `length: ${entities}`)
      .replace("init:", `tickRate: ${tickRate}, init:`),
    "index.html": PAGE,
    "main.ts": 'import { connect } from "tickwork/client"; window.connect = connect;',
  };
}

const rule = (kind) => `import type { Ctx } from "tickwork";
export interface Unit { x: number; y: number; heading: number; health: number; orders: number[] }
const STATS = { speed: ${20 + kind}, health: ${50 + kind}, label: "kind ${kind}" };
export function spawn(): Unit {
  return { x: ${kind}, y: 0, heading: ${kind % 6}, health: STATS.health, orders: [] };
}
export function command(unit: Unit, order: { type: string; heading: number }): void {
  if (order.type === "turn-${kind}" && Number.isFinite(order.heading)) unit.orders.push(order.heading);
}
export function step(unit: Unit, ctx: Ctx): void {
  unit.heading = unit.orders.shift() ?? unit.heading;
  unit.x = (unit.x + Math.cos(unit.heading) * STATS.speed * ctx.dt) % 1000;
  unit.y = (unit.y + Math.sin(unit.heading) * STATS.speed * ctx.dt) % 1000;
  if (ctx.tick % 60 === ${kind % 60}) unit.health = unit.health > 1 ? unit.health - 1 : STATS.health;
}
`;

/** A room with this many kinds of unit. Each has a module of rules, one of drawing, and a unit in play. */
export function army(kinds) {
  const imports = (folder) =>
    `${range(kinds)
      .map((kind) => `import * as kind${kind} from "./${folder}/kind-${kind}.ts";`)
      .join("\n")}\nconst KINDS = [${range(kinds).map((kind) => `kind${kind}`)}];`;
  return {
    ...Object.fromEntries(
      range(kinds).flatMap((kind) => [
        [`rules/kind-${kind}.ts`, rule(kind)],
        [
          `draw/kind-${kind}.ts`,
          `export const draw = (pen: any, { x, y }: any) => pen.fillText("kind ${kind}", x, y);`,
        ],
      ]),
    ),
    "room.ts": `${imports("rules")}
      export default {
        tickRate: 240,
        init: () => ({ units: KINDS.map((kind) => kind.spawn()) }),
        tick(state, inputs, ctx) {
          KINDS.forEach((kind, index) => {
            for (const input of inputs) if (input.kind === "event" && input.data) kind.command(state.units[index], input.data);
            kind.step(state.units[index], ctx);
          });
          return state;
        },
      };`,
    "index.html": PAGE,
    "main.ts": `import { connect } from "tickwork/client";\n${imports("draw")}
      const pen = document.body.appendChild(document.createElement("canvas")).getContext("2d");
      (await connect()).on("state", ({ units }) => KINDS.forEach(({ draw }, index) => draw(pen, units[index])));`,
    // Where no command looks for it by itself, so that only `codegen` pays for it.
    "world/ecs.yaml": JSON.stringify({
      components: Object.fromEntries(
        range(kinds).map((kind) => [`Kind${kind}`, { x: "float32", hp: "uint8" }]),
      ),
      filters: Object.fromEntries(range(kinds).map((kind) => [`All${kind}`, { include: [`Kind${kind}`] }])),
    }),
  };
}
