import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CLASSES, gameWith, position, type Settings, table, visible } from "../../fixtures/card-table.ts";
import { runnerFor, SEED } from "../../fixtures/worlds.ts";
import { WorldReplica } from "../world-replica.ts";

describe("game code that decides a view", () => {
  const onlyBob = (act: (core: any) => unknown) => (core: any, slot: number) =>
    slot === 1 && core.Clock.round === 3 ? act(core) : undefined;
  const asVisible = (act: (core: any) => unknown): Settings => ({
    visible: (core, slot) => (onlyBob(act)(core, slot) ?? core.Deck.top === 0) as boolean,
  });
  const asCenter = (act: (core: any) => unknown): Settings => ({
    interest: {
      position,
      radius: 99,
      center: (core, slot) => (onlyBob(act)(core, slot) ?? core.Deck.top) as number,
    },
  });
  const mistakes: [string, (core: any) => unknown, RegExp][] = [
    ["throws", (core) => core.Nothing.here, /undefined/],
    ["writes a field", (core) => void core.Deck.top++, /may not change the world/],
    ["removes an entity", (core) => core.entities.removeEntity(0), /may not change the world/],
    ["returns a promise", async () => false, /must return/],
  ];

  describe.each([
    ["visible", asVisible],
    ["center", asCenter],
  ])("as %s", (_, settingsFor) => {
    test.each(mistakes)(
      "and %s costs that viewer one update, and nobody else anything",
      (_, act, message) => {
        const [faulty, sound] = [table(settingsFor(act)), table(settingsFor(() => undefined))];
        for (let tick = 1; tick <= 6; tick++) {
          const [{ deltas, faults, update }, expected] = [faulty.send(), sound.send().deltas];
          expect([deltas[0], deltas[2]]).toEqual([expected[0], expected[2]]);
          expect(faulty.simulation.hash()).toBe(sound.simulation.hash());
          expect([...faults.keys()]).toEqual(tick === 3 ? ["bob"] : []);
          if (tick !== 3) expect(faulty.replicas[1].hash()).toBe(sound.replicas[1].hash());
          else
            expect([deltas[1], update.snapshot("bob"), String(faults.get("bob"))]).toEqual([
              undefined,
              undefined,
              expect.stringMatching(message),
            ]);
        }
      },
    );
  });
});

describe("interest", () => {
  const coordinate = fc.oneof(
    fc.integer({ min: -12, max: 12 }).map((steps) => steps * 7.5),
    fc.float({ min: -1000, max: 1000, noNaN: true }),
    fc.constantFrom(1e9, 2 ** 40, -3e38, Infinity, Number.NaN),
  );
  const point = fc.record({ x: coordinate, y: coordinate });

  test("finds just the entities within the radius, on a map of any size", () => {
    const check = (points: { x: number; y: number }[], eye: { x: number; y: number }, radius: number) => {
      const simulation = gameWith({ interest: { position, radius, center: () => eye } }).create(SEED);
      const { entities } = simulation.state;
      for (const place of points) entities.setComponent(entities.createEntity(), CLASSES.Place, place);
      const replica = new WorldReplica<any>();
      replica.apply(simulation.openFeed().advance(0, ["ann"]).snapshot("ann")!);
      const isNear = ({ x, y }: typeof eye) =>
        (Math.fround(x) - eye.x) ** 2 + (Math.fround(y) - eye.y) ** 2 <= radius ** 2;
      expect(replica.state.Placed.entities).toEqual([...points.keys()].filter((id) => isNear(points[id])));
    };
    const points = fc.array(point, { maxLength: 200, size: "max" });
    fc.assert(fc.property(points, point, fc.constantFrom(0.1, 7.5, 37.5, 500), check), {
      seed: 3,
      numRuns: 150,
    });
  });

  test("lets no ref to an entity out of sight resolve to one that a client predicts", () => {
    const { simulation, core, replicas, send } = table({ visible });
    const ref = core.entities.ref(0);
    send();
    const predicted = gameWith({ visible }).createBlank(SEED);
    predicted.overwrite(replicas[1]);
    expect(predicted.state.entities.createEntity()).toBe(0);
    expect([predicted.state.entities.resolve(ref), simulation.state.entities.resolve(ref)]).toEqual([
      undefined,
      0,
    ]);
  });
});

test.each<[object, string]>([
  [{ owner: undefined }, "`Hand` is marked `owner`, but nothing says who owns an entity"],
  [{ owner: "Owned.slot" }, "The singleton `Turn` is marked `owner`"],
  [{ owner: "Owned.slto" }, "Did you mean `Owned.slot`?"],
  [{ owner: "Place.x" }, "does not name an integer field"],
  [{ owner: () => 0 }, "a path of type function"],
  [{ visible: true }, "`visible` is true; it must be a function"],
  [{ interest: null }, "must be two fields of one component"],
  [{ interest: { position: ["Place.x", "Team.side"], radius: 1 } }, "must be two fields of one component"],
  [{ interest: { position: ["Place.x", "Place.z"], radius: 1 } }, "does not name a number field"],
  [{ interest: { position } }, "`interest.radius` is undefined"],
  [{ interest: { position, radius: Infinity } }, "must be a finite number above 0"],
  [{ interest: { position, radius: 1, centre: () => 0 } }, "Did you mean `center`?"],
  [
    {
      runner: runnerFor("components: { Place: { x: int16, y: int16 } }"),
      owner: undefined,
      interest: { position, radius: 1 },
    },
    "does not know where players look from",
  ],
  [{ precision: { "Plaec.x": 1 } }, "Did you mean `Place.x`?"],
  [{ precision: { "Team.side": 1 } }, "does not name a float field"],
  [{ precision: { "Place.x": 0 } }, "a step above 0"],
])("a world with %o is refused", (settings, advice) => {
  expect(() => gameWith(settings)).toThrow(advice);
});
