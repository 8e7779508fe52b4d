import { expect, it, onTestFinished, vi } from "vitest";
import { SPECTATOR_ID } from "../../core/simulation/frame.ts";
import { writeProject } from "../../tools/bundle/fixtures/project.ts";
import { loadGame } from "../../tools/bundle/load-game.ts";
import { type LocalOptions, openLocal } from "./index.ts";

const source = (members = "", each = "") => `export default {
  ${members}
  init: (opening) => ({ heard: [], ticks: 0 }),
  tick(state, inputs, ctx) {
    ${each}
    for (const input of inputs) {
      state.heard.push(input.kind === "reply" ? input.data : input.kind);
      if (input.kind === "event" && input.data.inMs) ctx.setTimer("bell", ctx.now + input.data.inMs);
      if (input.kind === "event" && input.data.report) ctx.report(input.data.report);
      if (input.kind === "timer") ctx.request("double", 21);
    }
    return state;
  },
};`;

/** On fake timers, which `pass` fires every `everyMs` at most, as a hidden tab's are. */
async function open(text: string, options: LocalOptions = {}) {
  // As `?game` gives it.
  const game = { bundle: (await loadGame(writeProject(text))).bundle, project: "" };
  const tab = { nowMs: 0, timers: new Map<number, { atMs: number; run(): void }>(), lastId: 0 };
  const startMs = Date.now();
  vi.spyOn(performance, "now").mockImplementation(() => tab.nowMs);
  vi.spyOn(Date, "now").mockImplementation(() => startMs + tab.nowMs);
  vi.stubGlobal("setTimeout", (run: () => void, delayMs: number) => {
    tab.timers.set(++tab.lastId, { atMs: tab.nowMs + delayMs, run });
    return tab.lastId;
  });
  vi.stubGlobal("clearTimeout", (id: number) => tab.timers.delete(id));
  onTestFinished(() => void vi.unstubAllGlobals().restoreAllMocks());
  async function pass(ms: number, everyMs = 10) {
    for (const endMs = tab.nowMs + ms; tab.nowMs < endMs; ) {
      await new Promise(setImmediate);
      tab.nowMs += everyMs;
      for (const [id, { atMs, run }] of [...tab.timers].sort(([, a], [, b]) => a.atMs - b.atMs)) {
        if (atMs > tab.nowMs || !tab.timers.delete(id)) continue;
        run();
        await new Promise(setImmediate);
      }
    }
  }
  const within = async <Result>(promise: Promise<Result>) => (await Promise.all([promise, pass(400)]))[0];
  const local = await openLocal<any>(game, { requests: { double: (n: number) => 2 * n }, ...options });
  return { local, pass, within, timers: tab.timers };
}

it.each([
  ["follow", ""],
  ["predict", "predict: true,"],
  ["rollback", 'sync: "rollback",'],
])("runs timers and requests for two players who %s", async (mode, members) => {
  const { local, pass, within } = await open(source(members));
  const [ann, bob] = await within(Promise.all([local.connect(), local.connect()]));
  expect([ann.mode, ann.stats.transport, ann.id === bob.id]).toEqual([mode, "local", false]);
  ann.sendEvent({ inMs: 300 });
  await pass(1000);
  expect(bob.confirmed.state.heard).toEqual(["join", "join", "event", "timer", 42]);
  await within(ann.leave());
  expect((await within(local.connect())).id).toBe(ann.id);
});

it.each([
  ["has views", source("view: (state, id) => ({ id }),"), (id: string) => ({ id })],
  [
    "imports from tickwork",
    `import { SPECTATOR_ID } from "tickwork"; ${source("view: (state, id) => id === SPECTATOR_ID,")}`,
    (_: string, isSpectator: boolean) => isSpectator,
  ],
])("loads the rest of the runtime for a room that %s", async (_, text, viewOf) => {
  const { local, within } = await open(text);
  const players = await within(Promise.all([local.connect(), local.connect()]));
  const spectator = await within(local.connect({ spectate: true }));
  expect(players.map(({ state }) => state)).toEqual([viewOf("p1", false), viewOf("p2", false)]);
  expect(spectator.state).toEqual(viewOf(SPECTATOR_ID, true));
});

it.each([
  ["a sleeping room", 1000, source()],
  ["a sleeping room", 60_000, source()],
  ["a busy room", 60_000, source("", "state.ticks++;")],
  ["a predicted room", 60_000, source("predict: true,", "state.ticks++;")],
])("keeps its player and fires timers in %s whose tab wakes every %i ms", async (_, everyMs, text) => {
  const { local, pass, within } = await open(text);
  const client = await within(local.connect());
  const statuses: string[] = [];
  client.on("status", (status) => statuses.push(status));
  client.sendEvent({ inMs: 10 * everyMs });
  await pass(200);
  await pass(30 * everyMs, everyMs);
  expect(client.confirmed.state.heard).toEqual(["join", "event", "timer", 42]);
  await pass(500);
  client.sendEvent({});
  await pass(500);
  expect(client.confirmed.state.heard.slice(4)).toEqual(["event"]);
  expect(statuses).toEqual([]);
});

it("closes after the last events, and leaves no timer running", async () => {
  const reports: unknown[] = [];
  const { local, within, timers } = await open(source(), {
    hooks: { onReport: ({ data }) => reports.push(data) },
  });
  const client = await within(local.connect());
  client.sendEvent({ report: "last" });
  await within(local.close());
  expect([reports, client.status, client.error?.code]).toEqual([["last"], "closed", "local-closed"]);
  expect(timers.size).toBe(0);
  await expect(local.connect()).rejects.toMatchObject({ code: "local-closed" });
});

it("names the fix for a room that was imported plainly, and for a save where there is no storage", async () => {
  await expect(openLocal({ tick() {} } as never)).rejects.toThrow("?game");
  const game = await loadGame(writeProject(source()));
  await expect(openLocal(game, { save: "one" })).rejects.toMatchObject({ code: "storage-blocked" });
  await expect(openLocal(game, { save: "" })).rejects.toMatchObject({ code: "bad-config" });
});
