import { expect, it } from "vitest";
import { eventsOf } from "../../host/fixtures/matches.ts";
import { hosted } from "../../runtime/fixtures/hosted.ts";
import { eventually, hello, openSocket } from "./fixtures/loopback.ts";
import { kinds, site } from "./fixtures/site.ts";
import { tallySource } from "./fixtures/tally-source.ts";

it.each(["state", "rollback"])(
  "under %s, a player who missed a room's end gets its last state and events from the next process",
  async (sync) => {
    const { start, play } = await site();
    const source = tallySource(1, `sync: "${sync}"`);
    const first = await start(source);
    const gate = { opened: Promise.resolve(), open: () => {} };
    const [ann, bob] = [await play(), await play({ token: () => gate.opened.then(() => "bob") })];
    const heard = eventsOf(bob);
    gate.opened = new Promise((resolve) => Object.assign(gate, { open: resolve }));
    await first.server.close();
    const second = await start(source);
    ann.sendEvent({ n: 0, say: "goodbye", end: 1 });
    await eventually(() => expect(ann.error?.code).toBe("ended"));
    await second.server.close();
    await start(source);
    gate.open();
    await eventually(() => expect(bob.error?.code).toBe("ended"));
    expect([bob.state, bob.tick, heard]).toEqual([ann.state, ann.tick, ["goodbye"]]);
  },
);

it("an ended room shows nothing to a stranger who knows its id, or under another key", async () => {
  const { start, play } = await site({
    hooks: { admit: ({ key, spectating }) => !spectating || key === "open" },
  });
  const { url, runtime } = await start(tallySource(1));
  const ann = await play();
  const roomId = runtime.rooms()[0].id;
  ann.sendEvent({ end: 1 });
  await eventually(() => expect(ann.error?.code).toBe("ended"));
  for (const fields of [{}, { spectate: true }, { spectate: true, room: "open" }]) {
    const raw = await openSocket(url);
    raw.send(hello({ roomId, ...fields }));
    await raw.refusal();
    expect(raw.packets.filter(({ update }) => update)).toEqual([]);
  }
});

it.each(["", "predict: true"])(
  "a page learns that it is outdated, before it is shown new state, and only after a deploy (%s)",
  async (members) => {
    const { start, play } = await site();
    const first = await start(tallySource(1, members));
    const story: unknown[] = [];
    const ann = await play({ onOutdated: () => story.push("outdated") });
    ann.on("state", ({ version }) => story.includes(version) || story.push(version));
    await first.server.close();
    const second = await start(tallySource(1, members));
    ann.sendEvent({ n: 0 });
    await eventually(() =>
      expect([ann.confirmed.state.counts[ann.id], ann.status]).toEqual([1, "connected"]),
    );
    expect(ann.isOutdated).toBe(false);
    await second.server.close();
    await start(tallySource(2, members));
    await eventually(() => expect(story).toEqual(members ? [1, "outdated"] : [1, "outdated", 2]));
    expect([ann.isOutdated, ann.status]).toEqual([true, members ? "outdated" : "connected"]);
  },
);

it("leave() resolves once the leave is durable", async () => {
  const { start, play } = await site();
  const { runtime } = await start(tallySource(1, "tickRate: 5"));
  const ann = await play();
  const { store } = runtime.services.node;
  const commit = store.commit.bind(store);
  let durable: unknown[] = [];
  store.commit = async (...parameters) => {
    const seen = kinds(hosted(runtime).host.simulation.state as any);
    const committed = await commit(...parameters);
    durable = seen;
    return committed;
  };
  await Promise.all([ann.leave(), ann.leave()]);
  expect(durable).toEqual(["join", "leave"]);
  store.commit = commit;
});

it("leave() resolves when there is no server to tell", async () => {
  const { start, play } = await site();
  const { server } = await start(tallySource(1));
  const ann = await play();
  await server.close();
  await expect(ann.leave()).resolves.toBeUndefined();
});
