import { describe, expect, it } from "vitest";
import { createGuard } from "../../adapters/node/tick-guard.ts";
import { VirtualClock } from "../../adapters/simulated/virtual-clock.ts";
import { recordGame } from "../../core/journal/fixtures/record-game.ts";
import { readRecording } from "../../core/journal/recording.ts";
import { ReplayCursor } from "../../core/journal/replay-cursor.ts";
import type { Link } from "../../core/protocol/link.ts";
import type { Guard } from "../../host/authority.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { IncidentLog } from "./incident-log.ts";
import { LinkShaper } from "./link-shaper.ts";
import { measurePaths } from "./path-bytes.ts";
import { rerun } from "./rerun.ts";
import { treeRows } from "./state-tree.ts";

async function replayCursorOf(source: string, tick: number) {
  const { bytes, games } = recordGame([{ loaded: await gameFrom(source), ticks: 100 }], () => []);
  const cursor = new ReplayCursor(readRecording(bytes).segments, games);
  cursor.seek(tick);
  return cursor;
}

it("delays each link by its own conditions, and keeps its order when they change", () => {
  const clock = new VirtualClock();
  const shaper = new LinkShaper(clock);
  const arrivals: unknown[] = [];
  const open = (name: string) => {
    let shaped!: Link;
    const note = (what: unknown) => void arrivals.push([name, what, clock.now()]);
    shaper.shape({ send: ([byte]) => note(byte), close: () => note("closed"), bufferedBytes: 0 }, (link) => {
      shaped = link;
      return { receive() {}, closed() {} };
    });
    return shaped;
  };
  const [slow, quick] = [open("slow"), open("quick")];
  shaper.own.set(slow, { latencyMs: 80, jitterMs: 0, loss: 0 });
  for (const link of [slow, quick]) link.send(Uint8Array.of(1));
  shaper.own.delete(slow);
  slow.send(Uint8Array.of(2));
  slow.close();
  clock.runUntil(1000);
  expect(arrivals).toEqual([
    ["quick", 1, 0],
    ["slow", 1, 80],
    ["slow", 2, 80],
    ["slow", "closed", 80],
  ]);
});

it("counts a fault's repeats, and keeps a bounded diary", () => {
  const incidents = new IncidentLog();
  for (let tick = 0; tick < 3; tick++)
    incidents.add({ kind: "fault", game: "g", tick, text: `creep ${tick}\n    at room.ts:4:1` });
  incidents.add({ kind: "fault", game: "g", text: "creep 1\n    at room.ts:9:1" });
  expect(incidents.read(-1).entries).toMatchObject([{ count: 1 }, { count: 3, tick: 2 }]);
  for (let length = 1; length < 999; length++)
    incidents.add({ kind: "desync", game: "g", text: "x".repeat(length) });
  const { revision, entries } = incidents.read(-1);
  expect([entries?.length, incidents.read(revision).entries]).toEqual([200, undefined]);
});

it("sends a page of a large state, and takes any key for data", () => {
  const state = JSON.parse('{ "__proto__": { "constructor": 1 } }');
  state.dots = Array.from({ length: 50_000 }, (_, id) => ({ id, name: "x".repeat(999) }));
  const rows = treeRows(state, new Map([['["dots"]', 50]]), { value: {} });
  expect(rows.slice(0, 2)).toMatchObject([
    { key: "__proto__" },
    { key: "constructor", text: "1", recorded: "absent" },
  ]);
  expect(rows.at(-1)).toMatchObject({ type: "more", text: "49950 more" });
  expect(JSON.stringify(rows).length).toBeLessThan(15_000);
});

it("finds each path's share of the bytes close to what leaving it out saves", async () => {
  const measure = async (moves: string) =>
    measurePaths(
      await replayCursorOf(
        `export default {
          precision: { "dots.*.rounded": 1 / 8 },
          init: () => ({ dots: Array.from({ length: 100 }, () => ({ exact: 0, rounded: 0, steady: 0 })) }),
          tick(state, _, ctx) { for (const dot of state.dots) { dot.steady++; dot.exact += ctx.random(); ${moves} } return state; },
        };`,
        40,
      ),
      99,
    );
  const [both, without] = [await measure("dot.rounded += 4 * ctx.random();"), await measure("")];
  expect(both.paths.map(({ path }) => path)).toEqual(["dots.*.exact", "dots.*.rounded", "dots.*.steady"]);
  const ratio = both.paths[1].bytesPerUpdate / (both.bytesPerUpdate - without.bytesPerUpdate);
  expect(Math.abs(ratio - 1)).toBeLessThan(0.3);
});

describe("a rerun", () => {
  const source = (body: string, members = "") =>
    `export default { ${members} init: () => ({ n: 0 }), tick(state, _, ctx) { ${body}; state.n++; return state; } };`;
  const unguarded: Guard = (run) => run();
  const rerunWith = async (edited: string, guard = unguarded) => {
    const loaded = await gameFrom(edited);
    const options = { loaded, game: loaded.game, guard, mostTimers: 10, clock: undefined };
    return (await rerun(await replayCursorOf(source(""), 49), options)).view;
  };

  it("skips and counts the ticks that throw", async () => {
    const { fault, difference } = await rerunWith(source('if (ctx.tick > 96) throw new Error("late")'));
    expect(fault).toEqual({ tick: 97, count: 3, text: expect.stringMatching(/^late\n.*room\.ts:1/) });
    expect(difference).toEqual({ tick: 97, text: "state.n is 97 in the rerun and 98 in the recording" });
  });

  it("says why it cannot start, and stops an endless loop", async () => {
    await expect(rerunWith(source("", 'migrate() { throw new Error("no"); },'))).rejects.toThrow(
      /tick 49 cannot be carried over: no/,
    );
    // Only the tick that loops is timed, so that a busy machine cannot stop another.
    const guards = [unguarded, createGuard(100)];
    const looping = rerunWith(source("while (ctx.tick === 50);"), (run) => guards.shift()!(run));
    await expect(looping).rejects.toThrow(/Tick 50 did not return/);
  });
});
