import fc from "fast-check";
import { expect, it } from "vitest";
import { gameFrom, pair } from "../../host/fixtures/matches.ts";
import { type Facts, type Frame, SERVER_ID } from "../simulation/frame.ts";
import { countTicks, FrameDecoder, FrameEncoder, withRejected } from "./frame-stream.ts";
import { InputLog } from "./input-log.ts";
import { Playback } from "./playback.ts";
import { ReplayCursor } from "./replay-cursor.ts";

const id = fc.constantFrom("ann", "bob", "__proto__");
const server = fc.constant(SERVER_ID);
const data = fc.oneof(fc.nat(5), fc.string({ maxLength: 3 }));
const behind = fc.nat(80).map((sixteenths) => sixteenths / 16);
const entryOf = (kind: string, required: object, optional = {}) =>
  fc.record(
    { kind: fc.constant(kind), ...required, ...optional },
    { requiredKeys: ["kind", ...Object.keys(required)] as never, noNullPrototype: true },
  ) as fc.Arbitrary<any>;
const happening = fc.oneof(
  entryOf("timer", { id: server, name: fc.string() }),
  entryOf("join", { id }, { data, profile: data, transfer: data }),
  entryOf("leave", { id, reason: fc.constantFrom("left", "timeout", "moved") }),
  entryOf("event", { id, data }, { behind }),
  entryOf("reply", { id: server, request: fc.string(), name: fc.string() }, { data, error: fc.string() }),
);
const step = fc.record({
  happenings: fc.array(happening, { maxLength: 3 }),
  held: fc.uniqueArray(entryOf("input", { id, data }, { behind }), { selector: (entry) => entry.id }),
  change: fc.record(
    { clock: fc.tuple(fc.nat(), fc.nat(), fc.nat(60)), online: fc.array(id).map((ids) => new Set(ids)) },
    { requiredKeys: [] },
  ),
  rejected: fc.option(happening, { nil: undefined }),
  slept: fc.oneof(fc.constant(0), fc.nat(2 ** 31)),
});

it("carries every kind of entry, facts, rejections and sleep, from any snapshot on", () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
      const encoder = new FrameEncoder();
      const decoders: FrameDecoder[] = [];
      const written: Uint8Array[] = [];
      let [tick, facts] = [-1, { online: new Set() } as Facts];
      const pass = (frame: Frame) => {
        const bytes = withRejected(encoder.encode(frame), frame);
        written.push(bytes);
        for (const decoder of decoders) expect(decoder.decode(bytes)).toEqual(frame);
      };
      for (const { happenings, held, change, rejected, slept } of steps) {
        decoders.push(new FrameDecoder(encoder.snapshot(), tick + 1));
        facts = { ...facts, ...change };
        held.sort((a, b) => (a.id < b.id ? -1 : 1));
        const entries = [...happenings, ...held];
        pass({
          tick: ++tick,
          entries,
          skipped: false,
          facts,
          rejected: rejected && [{ entry: rejected, error: "no" }],
        });
        tick += slept;
        if (slept) pass({ tick, entries: held, skipped: false, facts, slept });
      }
      expect(countTicks(written)).toBe(tick + 1);
    }),
    { seed: 1, numRuns: 150 },
  );
});

it("refuses a kind of entry that a later release wrote", () => {
  const encoder = new FrameEncoder();
  const decoder = new FrameDecoder(encoder.snapshot(), 0);
  const bytes = encoder.encode({ tick: 0, entries: [{ kind: "later", id: "a" } as never], skipped: false });
  expect(() => decoder.decode(bytes)).toThrow(/Upgrade Tickwork/);
});

it("plays back and seeks through a year of sleep", async () => {
  const { game } = await gameFrom(
    `export default { init: () => 0, tick: (sum, inputs) => sum + inputs.length };`,
  );
  const [seed, year] = [new Uint8Array(16), 60 * 86_400 * 365];
  const log = new InputLog(game, game.create(seed), 0);
  for (const _ of [1, 2]) {
    log.append({ tick: log.nextTick, entries: [{ kind: "event", id: "a", data: 1 }], skipped: false });
    log.sleep(year - 2);
    log.sleep(1);
  }
  const { latest } = log;
  const playback = new Playback(latest, seed);
  const { firstTick, endTick, checkpoint } = latest;
  const segment = { code: "c", seed, ...checkpoint, present: [], firstTick, endTick, hashes: new Map() };
  const cursor = new ReplayCursor([{ ...segment, frames: () => latest.frames() }], new Map([["c", game]]));
  const sums = [
    [0, 1],
    [7, 1],
    [year - 1, 1],
    [year, 2],
    [2 * year - 1, 2],
  ];
  for (const [tick, sum] of sums) {
    while (playback.tick < tick) playback.step(tick);
    expect([playback.tick, playback.simulation.state]).toEqual([tick, sum]);
  }
  for (const [tick, sum] of [...sums, ...sums.toReversed()]) {
    cursor.seek(tick);
    expect([cursor.tick, cursor.frame?.tick, cursor.simulation.state]).toEqual([tick, tick, sum]);
  }
  expect([playback.isAtEnd, latest.frames().length]).toEqual([true, 4]);
});

it("sends no client of a rollback game what was rejected", async () => {
  const { match, ann, bob } = await pair({ sync: "rollback" });
  ann.sendEvent({ boom: "a secret" });
  await match.run(10);
  expect(match.faults).toHaveLength(1);
  expect(Buffer.concat(match.received(bob)).includes("a secret")).toBe(false);
});
