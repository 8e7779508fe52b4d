import { setTimeout as sleep } from "node:timers/promises";
import type { Report } from "tickwork/server";
import { describe, expect, it } from "vitest";
import { range } from "../../host/fixtures/matches.ts";
import { eventually, refusalOf } from "./fixtures/loopback.ts";
import { site } from "./fixtures/site.ts";
import { tallySource } from "./fixtures/tally-source.ts";

describe("what leaves a game", () => {
  it("waits until its tick is durable, and is offered with one id until the hook resolves, across restarts", async () => {
    const { start, play, database } = await site();
    const calls: Report[] = [];
    const failing = (report: Report) => Promise.reject(new Error(`down ${calls.push(report)}`));
    const first = await start(tallySource(1), { hooks: { onReport: failing } });
    const ann = await play();
    const lock = database();
    lock.exec("BEGIN IMMEDIATE");
    ann.sendEvent({ n: 0 });
    await eventually(() => expect(ann.state.counts[ann.id]).toBe(1));
    await sleep(150);
    expect(calls).toEqual([]);
    lock.exec("COMMIT");
    await eventually(() => expect(calls.length).toBeGreaterThan(1));
    await first.server.close();
    const taken: Report[] = [];
    await start(tallySource(1), { hooks: { onReport: (report) => void taken.push(report) } });
    await eventually(() => expect(database().prepare("SELECT * FROM reports").all()).toEqual([]));
    expect(taken).toEqual([calls[0]]);
    expect(calls[1]).toMatchObject({ id: calls[0].id, data: [ann.id, 0], game: "tally", key: "main" });
  });

  it("ends a room: one result, a last state, a reason for each player even if away, and a free key", async () => {
    const results: unknown[] = [];
    const { start, play } = await site({ hooks: { onMatchEnd: ({ result }) => void results.push(result) } });
    const { server, url, runtime } = await start(tallySource(1, "sendRate: 1"));
    const ann = await play();
    const roomId = runtime.rooms()[0].id;
    ann.sendEvent({ n: 0, end: { winner: "ann" } });
    await eventually(() =>
      expect([ann.status, ann.error?.code, results]).toEqual(["closed", "ended", [{ winner: "ann" }]]),
    );
    expect([ann.state.counts[ann.id], server.rooms()]).toEqual([1, []]);
    await expect(play({ create: false })).rejects.toMatchObject({ code: "no-such-room" });
    expect((await play()).state.counts).toEqual({});
    expect(await refusalOf(url, { roomId })).toBe("ended");
  });

  it("closes a room that stays empty, even one that nobody asks for after a restart", async () => {
    const results: unknown[] = [];
    const { start, play } = await site({
      graceMs: 100,
      emptyTimeoutMs: 300,
      hooks: { onMatchEnd: ({ result }) => void results.push(result) },
    });
    const first = await start(tallySource(1));
    const ann = await play();
    ann.sendEvent({ n: 0 });
    await eventually(() => expect(ann.state.counts[ann.id]).toBe(1));
    await sleep(500);
    expect(results).toEqual([]);
    await first.server.close();
    ann.leave();
    await start(tallySource(1));
    await eventually(() => expect(results).toEqual([{ closedWith: { [ann.id]: 1 } }]));
  });

  it("kicks with a reason, and a ban outlasts a restart", async () => {
    const { start, play } = await site();
    const first = await start(tallySource(1));
    const secret = "a secret of sixteen characters";
    const [ann, bob, cat] = [await play(), await play({ secret }), await play({ secret: `${secret}!` })];
    ann.sendEvent({ kick: bob.id, banMs: 60_000 });
    ann.sendEvent({ kick: cat.id });
    await eventually(() => expect([bob.error?.code, cat.error?.code]).toEqual(["kicked", "kicked"]));
    await eventually(() =>
      expect(ann.state.story).toContainEqual({ kind: "leave", id: bob.id, reason: "left" }),
    );
    await first.server.close();
    await start(tallySource(1));
    await expect(play({ secret })).rejects.toMatchObject({ code: "banned" });
    expect((await play({ secret: `${secret}!` })).id).toBe(cat.id);
  });
});

it("gives a room each event from the server exactly once, in memory or not", async () => {
  const { start, play } = await site();
  const first = await start(tallySource(1));
  const room = first.server.room("tally", "made");
  await expect(room.send({ say: 0 })).rejects.toMatchObject({ code: "no-such-room" });
  expect([await room.create({ options: { map: 2 } }), await room.create()]).toEqual([true, false]);
  for (const say of range(3)) await room.send({ say });
  await first.server.close();
  const second = await start(tallySource(1));
  await second.server.room("tally", "made").send({ say: 3 });
  await eventually(() => expect(second.server.rooms()).toMatchObject([{ key: "made", status: "paused" }]));
  const ann = await play({ room: "made" });
  const said = () =>
    ann.state.story.flatMap((entry: any) => (entry.from === "@server" ? [entry.data.say] : []));
  await eventually(() => expect(said()).toEqual(range(4)));
  expect(ann.state.opening).toEqual({ key: "made", options: { map: 2 }, roster: [] });
});
