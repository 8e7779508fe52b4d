import fc from "fast-check";
import { expect, test } from "vitest";
import { defineWorld } from "../define-world.ts";
import { frame, join, leave, named, runnerFor, SEED } from "../fixtures/worlds.ts";
import type { ECSConfigOptions } from "../schema/config.ts";
import { createWorldGame } from "../world-game.ts";

const gameOf = (yaml: string, config?: ECSConfigOptions) =>
  createWorldGame(defineWorld({ runner: runnerFor(yaml), config }));

const BEFORE = `
components:
  Gone: { v: uint8 }
  Body: { x: float32, mass: float32, trail: "int16[3]", name: "uint8[2]", old: uint8 }
  Tag:
singletons: { Match: { round: uint8 }, Moved: { v: uint8 } }
playerResources: { Player: { score: uint16, target: uint32 } }`;

const AFTER = `
components:
  ${Array.from({ length: 40 }, (_, id) => `New${id}: { v: uint8 }`).join("\n  ")}
  Tag: { since: uint32 }
  Body: { fresh: float64, name: "uint8[4]", trail: "float32[2]", mass: uint8, x: float64 }
  Moved: { v: uint8 }
singletons: { Match: { timer: float32, round: uint32 } }
playerResources: { Player: { target: float64, score: uint16 } }
filters: { Tagged: { include: [Tag, Body] } }`;

function saved() {
  const simulation = gameOf(BEFORE, { maxEntities: 300 }).create(SEED);
  simulation.step(frame(0, join("ann"), join("bob"), join("cy")));
  simulation.step(frame(1, leave("cy")));
  const { entities, Match, Moved, Player } = simulation.state;
  for (let made = 0; made < 200; made++)
    entities.setComponent(entities.createEntity(), named("Gone"), { v: 1 });
  for (let entity = 70; entity < 200; entity++) entities.removeEntity(entity);
  entities.setComponent(69, named("Body"), { x: 1.5, mass: 7.9, trail: [-1, 2, 3], name: [65, 66], old: 9 });
  entities.addComponent(69, named("Tag"));
  [Match.round, Moved.v, Player.score[1], Player.target[1]] = [3, 4, 500, entities.ref(69)];
  return simulation.save();
}

test.each([70, 300, 5000])("state is carried over by name, into room for %i entities", (maxEntities) => {
  const game = gameOf(AFTER, { maxEntities, maxPlayers: 2 });
  const simulation = game.migrate(SEED, saved());
  const { entities, Body, Tag, Tagged, Match, Moved, New0, Player } = simulation.state;
  expect({ ...Body.getCursor(69) }).toEqual({
    fresh: 0,
    name: Uint8Array.of(65, 66, 0, 0),
    trail: Float32Array.of(-1, 2),
    mass: 7,
    x: 1.5,
  });
  expect([[...Tagged], Tag.unsafe.since[69], New0.has(0), Moved.unsafe.v[0]]).toEqual([[69], 0, false, 0]);
  expect([Match.round, Match.timer, Player.score[1], entities.resolve(Player.target[1])]).toEqual([
    3, 0, 500, 69,
  ]);
  expect([simulation.slotOf("bob"), entities.isAlive(0), entities.isAlive(70)]).toEqual([1, true, false]);
  expect(game.restore(SEED, simulation.save()).hash()).toBe(simulation.hash());
});

test("what does not fit is refused, with the size that would do", () => {
  expect(() => gameOf(AFTER, { maxEntities: 69 }).migrate(SEED, saved())).toThrow(
    /`maxEntities`. Make it at least 70/,
  );
  expect(() => gameOf(AFTER, { maxPlayers: 1 }).migrate(SEED, saved())).toThrow(
    /`maxPlayers`. Make it at least 2/,
  );
  expect(() => gameOf(AFTER).restore(SEED, saved())).toThrow("another schema");
});

test("data that would be lost is named, with the words that let it go", () => {
  const loss = gameOf(AFTER).describeLoss?.(saved());
  expect(loss).toMatch(
    "entity 0 has `Gone`; `Body.trail[2]` of entity 69 is 3, which `float32[2]` cannot hold",
  );
  expect(loss).toMatch("`Body.old` of entity 69 is 9; `Moved.v` is 4.");
  const [, words] = /`(dropped: .*)`/.exec(loss!)!;
  expect(words).toBe("dropped: [Gone, Body.trail, Body.old, Moved.v]");
  expect(gameOf(`${AFTER}\n${words}`).describeLoss?.(saved())).toBeUndefined();
});

test("zeros need no word, and a number that its new type cannot hold does", () => {
  expect(gameOf("components:").describeLoss?.(gameOf(BEFORE).create(SEED).save())).toBeUndefined();
  expect(gameOf(BEFORE.replace("score: uint16", "score: uint8")).describeLoss?.(saved())).toMatch(
    "`Player.score` of slot 1 is 500, which `uint8` cannot hold",
  );
});

test("renamed structs and fields keep their data, on the way back too", () => {
  const yaml = BEFORE.replace("Body", "Hull")
    .replace("x: f", "left: f")
    .replace("Tag", "Mark")
    .replace("score", "coins")
    .replace("Match", "Bout");
  expect(gameOf(BEFORE.replace("score", "coins")).describeLoss?.(saved())).toMatch(
    "`renamed: { Player.score: Player.coins }`",
  );
  const game = gameOf(
    `${yaml}\nrenamed: { Body: Hull, Hull.x: Hull.left, Tag: Mark, Player.score: Player.coins, Match: Bout }`,
  );
  const simulation = game.migrate(SEED, saved());
  const { Hull, Mark, Player, Bout } = simulation.state;
  const { left, old } = Hull.getCursor(69);
  expect([left, old, Mark.has(69), Player.coins[1], Bout.round]).toEqual([1.5, 9, true, 500, 3]);
  const earlier = gameOf(BEFORE, { maxEntities: 300 });
  expect([game.describeLoss?.(saved()), earlier.describeLoss?.(simulation.save())]).toEqual([
    undefined,
    undefined,
  ]);
  expect(earlier.migrate(SEED, simulation.save()).hash()).toBe(
    earlier.migrate(SEED, earlier.migrate(SEED, saved()).save()).hash(),
  );
});

test("a rename never overwrites a field that was there already", () => {
  const game = gameOf(`${BEFORE.replace("score: uint16, ", "")}\nrenamed: { Player.score: Player.target }`);
  expect(game.describeLoss?.(saved())).toMatch("`Player.score` of slot 1 is 500");
});

test.each([
  ["renamed: { Player.score: Player.gold }", "`Player.score` is still declared"],
  ["renamed: { Player.gold: Player.scor }", "Did you mean `Player.score`?"],
  ["renamed: { Old: Player.score }", "is not a component, singleton or player resource"],
  ["dropped: [a.b.c]", "is not a name such as"],
])("the schema refuses %s", (line, message) => {
  expect(() => gameOf(`${BEFORE}\n${line}`)).toThrow(message);
});

test("a runner restores a snapshot of another schema", () => {
  const old = new (runnerFor(BEFORE))();
  old.Core.Match.round = 9;
  const runner = new (runnerFor(AFTER))();
  runner.restore(old.snapshot());
  expect(runner.Core.Match.round).toBe(9);
});

test("a save's size follows what is in the world, not what it has room for", () => {
  const sizeAt = (maxEntities: number) => gameOf(AFTER, { maxEntities }).migrate(SEED, saved()).save().length;
  expect(sizeAt(100_000) - sizeAt(300)).toBeLessThan(10);
  expect(sizeAt(300)).toBeLessThan(6000);
});

test("a save that is cut short is refused", () => {
  const [bytes, game] = [saved(), gameOf(AFTER)];
  fc.assert(
    fc.property(fc.nat(bytes.length - 1), (length) => {
      expect(() => game.migrate(SEED, bytes.subarray(0, length))).toThrow(
        expect.objectContaining({ code: "malformed" }),
      );
    }),
    { seed: 1 },
  );
});
