import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import { recordGame } from "./fixtures/record-game.ts";
import { recordSample } from "./fixtures/recordings.ts";
import { readRecording } from "./recording.ts";
import { ReplayCursor } from "./replay-cursor.ts";
import { encodeReplayFile } from "./replay-file.ts";
import { describeRecording } from "./replay-info.ts";
import { verify } from "./verification.ts";

const recorded = { room: await recordSample("room"), world: await recordSample("world") };

function codeOf(bytes: Uint8Array) {
  try {
    readRecording(bytes);
    return "read";
  } catch (error: any) {
    return error.code;
  }
}

describe("a replay file", () => {
  const { bytes, file } = recorded.room;
  const check = (property: fc.IProperty<any>) => fc.assert(property, { seed: 1, numRuns: 200 });
  const place = fc.oneof(fc.nat(24), fc.nat(bytes.length - 1));

  it("says what is in it", () => {
    const info = describeRecording(readRecording(bytes));
    expect(info).toMatchObject({
      game: "sample",
      key: "main",
      startTick: -1,
      lastTick: 999,
      skippedTicks: 0,
    });
    expect(info.durationMs).toBeCloseTo(1e6 / info.versions[0].tickRate);
    expect(info.versions).toMatchObject([
      { firstTick: 0, lastTick: 799, kind: "room", sync: "state" },
      { firstTick: 800, lastTick: 999 },
    ]);
    expect(info.players).toEqual([
      { id: "ann", firstTick: 0, lastTick: 999, events: 40 },
      { id: "bob", firstTick: 10, lastTick: 700, events: 0 },
    ]);
  });

  it("is known to be cut short, wherever it ends", () => {
    check(fc.property(place, (length) => codeOf(bytes.subarray(0, length)) === "truncated"));
  });

  it("is refused with any one bit changed, and never taken for a newer one", () => {
    check(
      fc.property(place, fc.nat(7), (at, bit) => {
        const spoilt = bytes.with(at, bytes[at] ^ (1 << bit));
        expect(at < 8 ? ["not-a-replay", "damaged"] : ["damaged", "truncated"]).toContain(codeOf(spoilt));
      }),
    );
  });

  it("is told from a foreign file, a newer one, and one that was sent as text", () => {
    expect(codeOf(Buffer.from("<!doctype html><h1>Not found</h1>"))).toBe("not-a-replay");
    const newer = new ByteWriter().raw(bytes.subarray(0, 8)).byte(2).string("whatever comes next").take();
    expect(() => readRecording(newer)).toThrow(/format 2.*Upgrade Tickwork/);
    expect(() => readRecording(Buffer.from(Buffer.from(bytes).toString()))).toThrow(/as text/);
  });

  it.each([
    ["a gap", { records: file.records.toSpliced(3, 1) }],
    ["no first checkpoint", { records: file.records.slice(1) }],
    ["no records", { records: [] }],
    ["missing code", { manifest: { codes: file.manifest.codes.slice(1) } }],
    ["no manifest", { manifest: null as any }],
  ])("is refused with %s, though its checksum is right", (_, change) => {
    expect(codeOf(encodeReplayFile({ ...file, ...change }))).toBe("damaged");
  });

  it("starts at its first checkpoint when the journal has dropped the oldest part", () => {
    const records = file.records.slice(201);
    const recording = readRecording(encodeReplayFile({ ...file, records }));
    expect(describeRecording(recording).players.map(({ id, firstTick }) => [id, firstTick])).toEqual([
      ["ann", 599],
      ["bob", 599],
    ]);
    expect(verify(recording.segments, recorded.room.games)).toEqual({ matched: 8, agreedTick: 999 });
  });
});

describe.each(["room", "world"] as const)("a reel of a %s", (kind) => {
  const { bytes, games, hashes } = recorded[kind];
  const { segments } = readRecording(bytes);

  it("has every hash, each under the code that wrote it", () => {
    expect(verify(segments, games)).toEqual({ matched: 18, agreedTick: 999 });
  });

  it("reaches the same state by any seeks and steps", () => {
    const cursor = new ReplayCursor(segments, games);
    const edges = fc.constantFrom(0, 599, 600, 799, 800, 998);
    fc.assert(
      fc.property(fc.oneof(edges, fc.nat(998)), (tick) => {
        cursor.seek(tick);
        expect([cursor.tick, cursor.simulation.hash()]).toEqual([tick, hashes[tick]]);
        expect(cursor.present.has("bob")).toBe(tick >= 10 && tick < 700);
        cursor.step();
        expect(cursor.simulation.hash()).toBe(hashes[tick + 1]);
      }),
      { seed: 1, numRuns: 40 },
    );
    expect(() => cursor.seek(1000)).toThrow(/no tick 1000.*-1 to 999/);
  });
});

describe("a game that is not deterministic", () => {
  const replayOf = async (body: string) => {
    const loaded = await gameFrom(`let runs = 0;
      export default { init: () => ({ n: 0 }), tick(state, _, ctx) { if (ctx.tick === 130 && runs++ > 0) { ${body} } return state; } };`);
    const { bytes, games } = recordGame([{ loaded, ticks: 700 }], () => []);
    return verify(readRecording(bytes).segments, games).divergence;
  };

  it("is caught at the first hash that differs, with the place in its state", async () => {
    expect(await replayOf("state.n = 5;")).toMatchObject({
      tick: 179,
      agreedTick: 119,
      difference: { tick: 599, text: "state.n is 5 here and 0 there" },
    });
  });

  it("is caught at the very tick that throws", async () => {
    expect(await replayOf('throw new Error("only now");')).toMatchObject({
      tick: 130,
      failure: { thrown: { message: "only now" } },
    });
  });
});
