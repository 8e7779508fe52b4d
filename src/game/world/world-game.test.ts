import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defineWorld } from "./define-world.ts";
import { EntitiesManager } from "./entities/entities-manager.ts";
import { Bullet, Bullets, Match, PlayerLeft } from "./fixtures/code-gen/core.ts";
import { SkirmishRunner } from "./fixtures/code-gen/runner.ts";
import skirmish, { JAMMING_ANGLE, signals, systems } from "./fixtures/game.ts";
import {
  event,
  frame,
  held,
  join,
  leave,
  runnerFor,
  SEED,
  serverEvent,
  skirmishFrame,
  systemOf,
} from "./fixtures/worlds.ts";
import { AbstractInputProvider } from "./inputs/input-provider.ts";
import { ECSSystem } from "./systems/system.ts";
import { createWorldGame, isWorldDefinition } from "./world-game.ts";

const game = createWorldGame(skirmish);
const jam = (tick: number) => frame(tick, event("bob", "Fire", { angle: JAMMING_ANGLE }));

function played(ticks: number, from = game) {
  const simulation = from.create(SEED);
  for (let tick = 0; tick < ticks; tick++) simulation.step(skirmishFrame(tick));
  return simulation;
}

describe("a definition", () => {
  test("that has a size outside its config is told where it goes", () => {
    expect(() => createWorldGame({ ...skirmish, maxPlayers: 8 } as any)).toThrow(
      "`config: { maxPlayers: 8 }`",
    );
  });

  test("gives settings, with defaults", () => {
    expect([isWorldDefinition(skirmish), isWorldDefinition({ tick() {} }), isWorldDefinition(null)]).toEqual([
      true,
      false,
      false,
    ]);
    expect(game.settings).toEqual({
      ...{ kind: "world", sync: "rollback", tickRate: 60, sendRate: 60, maxPeers: 4, predict: false },
      inputs: {
        PlayerJoined: "server",
        PlayerLeft: "server",
        SetPhase: "server",
        Move: "held",
        Fire: "discrete",
        Rename: "discrete",
      },
    });
    const tuned = defineWorld({
      ...skirmish,
      predict: true,
      sendRate: 10,
      config: { tickRate: 30, maxPlayers: 8 },
    });
    expect(createWorldGame(tuned, { sync: "state" }).settings).toMatchObject({
      sync: "state",
      predict: true,
      sendRate: 10,
      tickRate: 30,
      maxPeers: 8,
    });
    expect([game.paceKind(["Fire", {}]), game.paceKind(["Nope"]), game.paceKind(7)]).toEqual([
      "Fire",
      undefined,
      undefined,
    ]);
  });

  const secretive = runnerFor("singletons: { Deck: { top: uint8 } }\nvisibility: { Deck: server }");
  test.each([
    [{ system: [] }, "Did you mean `systems`?"],
    [{ tickRate: 30 }, "goes in its `config`"],
    [{ runner: undefined }, "`runner` must be the class"],
    [{ config: { maxEntities: 1_000_000 } }, "Lower `maxEntities`"],
    [{ visible: () => true }, "cannot hide anything under rollback"],
    [{ runner: secretive }, "`visibility` cannot hide anything under rollback"],
  ])("with %o is refused", (members, advice) => {
    expect(() => createWorldGame({ ...skirmish, ...members } as any)).toThrow(advice);
  });
});

describe("players", () => {
  test("take the lowest free slot, zeroed, or their own if nobody has taken it", () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(..."abcdef"), { minLength: 10, maxLength: 40 }), (comings) => {
        let simulation = game.create(SEED);
        const slots: { id: string; present: boolean; shots: number }[] = [];
        for (const [tick, id] of comings.entries()) {
          const own = slots.find((slot) => slot.id === id);
          const free = [0, 1, 2, 3].find((slot) => !slots[slot]?.present);
          if (free === undefined && !own) {
            expect(() => simulation.step(frame(tick, join(id)))).toThrow("maxPlayers");
            continue;
          }
          simulation.step(
            frame(
              tick,
              own?.present ? leave(id) : join(id),
              ...(own?.present ? [] : [event(id, "Fire", { angle: 0 })]),
            ),
          );
          if (own) Object.assign(own, { present: !own.present, shots: own.shots + Number(!own.present) });
          else slots[free!] = { id, present: true, shots: 1 };
          if (tick % 5 === 0) simulation = game.restore(SEED, simulation.save());
          expect(slots.map((slot) => simulation.slotOf(slot.id))).toEqual(
            slots.map(({ present }, at) => (present ? at : undefined)),
          );
          expect([...simulation.state.Player.shots.slice(0, slots.length)]).toEqual(
            slots.map(({ shots }) => shots),
          );
        }
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("have ids of 16 bytes that differ, and do not depend on the room", () => {
    const idsIn = (seed: Uint8Array, ...ids: string[]) => {
      const simulation = game.create(seed);
      simulation.step(frame(0, ...ids.map(join)));
      return simulation.state.Player.id.map(String);
    };
    const ids = idsIn(SEED, "ann", "", "ann\0", "anna");
    expect(new Set([...ids, String(new Uint8Array(16))]).size).toBe(5);
    expect(idsIn(new Uint8Array(16), "bob", "ann")[1]).toBe(ids[0]);
  });

  test("leave with a reason, after their last events, and are then ignored", () => {
    const left: unknown[] = [];
    const listener = systemOf([AbstractInputProvider], (tick, inputs) =>
      left.push(...inputs.collectTickRPCs(tick, PlayerLeft)),
    );
    const simulation = played(
      1,
      createWorldGame(
        defineWorld({ runner: SkirmishRunner, signals, systems: [...systems.toReversed(), listener] }),
      ),
    );
    expect(
      simulation.step(frame(1, leave("ann"), leave("bob", "timeout"), event("bob", "Fire", { angle: 0 }))),
    ).toEqual([{ json: '{"signal":"Fired","data":{"slot":1}}' }]);
    const meta = { tick: 1, playerSlot: 255 };
    expect(left).toEqual([
      { data: { slot: 0, reason: 0 }, meta },
      { data: { slot: 1, reason: 1 }, meta },
    ]);
    simulation.step(
      frame(2, leave("ann"), held("bob", { Move: { x: 1, y: 1 } }), serverEvent("SetPhase", { phase: 3 })),
    );
    expect([left.length, simulation.state.Match.phase]).toEqual([2, 3]);
  });
});

describe("a simulation", () => {
  // Large enough that a failed tick is undone by a replay.
  const crowd = systemOf([EntitiesManager], (tick, entities) => {
    for (let made = 0; tick === 0 && made < 400; made++)
      entities.setComponent(entities.createEntity(), Bullet, { ticksLeft: 50 + made });
  });
  const large = createWorldGame(defineWorld({ ...skirmish, systems: [...systems, crowd] }));

  test.each([
    ["small", game],
    ["large", large],
  ])("that is %s is untouched by failed ticks, rehearsals and wrong guesses", (_, from) => {
    const straight = from.create(SEED);
    const expected = Array.from({ length: 140 }, (_, tick) => ({
      emitted: straight.step(skirmishFrame(tick)),
      hash: straight.hash(),
    }));
    const mishaps = fc.dictionary(
      fc.integer({ min: 1, max: 99 }).map(String),
      fc.constantFrom("throw", "rehearse", "guess", "swap"),
    );
    fc.assert(
      fc.property(mishaps, fc.nat(40), (at, depth) => {
        let [confirmed, predicted] = [from.create(SEED), from.createBlank(SEED) as typeof straight];
        let predictedTick = 0;
        for (let tick = 0; tick < 100; tick++) {
          if (at[tick] === "throw") expect(() => confirmed.step(jam(tick))).toThrow("jammed");
          if (at[tick] === "rehearse") {
            confirmed.rehearse(frame(tick, leave("ann")));
            expect(() => confirmed.rehearse(jam(tick))).toThrow("jammed");
          }
          if (at[tick] === "guess" || at[tick] === "swap") {
            predicted.overwrite(confirmed);
            if (at[tick] === "swap") [confirmed, predicted] = [predicted, confirmed];
            for (predictedTick = tick; predictedTick < tick + depth; predictedTick++)
              predicted.step(skirmishFrame(predictedTick));
          }
          expect({ emitted: confirmed.step(skirmishFrame(tick)), hash: confirmed.hash() }).toEqual(
            expected[tick],
          );
        }
        if (predictedTick === 0) return;
        expect(() => predicted.step(jam(predictedTick))).toThrow("jammed");
        expect(predicted.hash()).toBe(expected[predictedTick - 1].hash);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  test("keeps its own seed when it is overwritten, also through a failed tick", () => {
    const other = large.create(new Uint8Array(16));
    const source = played(10, large);
    other.overwrite(source);
    expect(() => other.step(jam(10))).toThrow("jammed");
    expect(other.describeDifference(source)).toBeUndefined();
  });

  test("saves its last good state after a watchdog cuts a tick off", () => {
    const hang = systemOf([Bullets], (tick, bullets) => {
      for (const _ of bullets) while (tick === 20);
    });
    const hanging = createWorldGame(defineWorld({ ...skirmish, systems: [...systems, crowd, hang] }));
    const simulation = played(20, hanging);
    const step = () => simulation.step(skirmishFrame(20));
    expect(() => runInNewContext("step()", { step }, { timeout: 50 })).toThrow("timed out");
    expect(simulation.save()).toEqual(played(20, large).save());
  });

  test("that is small does so too, after others of its game have ticked", () => {
    const hang = systemOf([Bullets], (tick) => {
      while (tick === 20);
    });
    const hanging = createWorldGame(
      defineWorld({ ...skirmish, systems: [...systems, hang], config: { maxEntities: 64 } }),
    );
    const [simulation, expected] = [played(9, hanging), played(9, hanging).save()];
    const step = () => simulation.step(skirmishFrame(20));
    expect(() => runInNewContext("step()", { step }, { timeout: 50 })).toThrow("timed out");
    played(3, hanging);
    expect(simulation.save()).toEqual(expected);
  });

  test("does not run a skipped frame", () => {
    const simulation = played(5);
    simulation.step({ tick: 5, entries: [], skipped: true });
    expect(simulation.hash()).toBe(played(5).hash());
  });

  test("names the first difference from another", () => {
    const [here, there] = [played(5), played(5)];
    const entities = there.state.entities as EntitiesManager;
    there.state.Pilot.unsafe.name[1][2] = 7;
    expect(here.describeDifference(there)).toBe("`Pilot.name[2]` of entity 1 is 0 here and 7 there");
    there.state.Match.phase = 1;
    expect(here.describeDifference(there)).toBe("`Match.phase` is 0 here and 1 there");
    entities.removeComponent(3, Bullet);
    expect(here.describeDifference(there)).toBe("entity 3 has `Bullet` here but not there");
    entities.removeEntity(2);
    expect(there.describeDifference(here)).toBe("entity 2 is alive there but not here");
  });

  test("hashes and saves every NaN alike, and fails a tick to report it", () => {
    const [here, there] = [played(5), played(5)];
    for (const [simulation, bits] of [
      [here, 0x7fc00000],
      [there, 0xffc00001],
    ] as const) {
      const { y } = simulation.state.Position.unsafe;
      new Uint32Array(y.buffer, y.byteOffset)[1] = bits;
    }
    expect(here.hash()).toBe(there.hash());
    expect(here.save()).toEqual(there.save());
    expect(() => here.step(frame(59))).toThrow(
      expect.objectContaining({
        code: "nan-in-state",
        message: expect.stringContaining("`Position.y` of entity 1"),
      }),
    );
  });

  test("under rollback hashes and saves even what was written to a removed entity", () => {
    const simulation = played(5);
    simulation.state.Position.unsafe.x[50] = 1;
    expect(simulation.hash()).not.toBe(played(5).hash());
    expect(game.restore(SEED, simulation.save()).hash()).toBe(simulation.hash());
  });

  test("shows which system remembers something outside the state", () => {
    class Counter {
      calls = 0;
      constructor(readonly match: Match) {}
      update() {
        this.match.phase = ++this.calls;
      }
    }
    ECSSystem(Match)(Counter);
    const leaky = createWorldGame(defineWorld({ ...skirmish, systems: [systems[0], Counter] }));
    const straight = played(3, leaky);
    const reloaded = leaky.restore(SEED, straight.save());
    expect([...straight.systemFields()]).toEqual([["Counter.calls", 3]]);
    const [ours, theirs] = [straight, reloaded].map((simulation) => simulation.traceStep(frame(3)));
    expect(ours.filter(({ hash }, at) => hash !== theirs[at].hash).map(({ system }) => system)).toEqual([
      "Counter",
    ]);
  });
});
