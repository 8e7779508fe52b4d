import { describe, expect, it } from "vitest";
import { nodePorts } from "../../adapters/node/node-ports.ts";
import { resolveLimits } from "../../core/protocol/limits.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { virtualSite } from "../fixtures/virtual-site.ts";
import type { RuntimeOptions } from "../runtime.ts";
import { restorableBackups, restoreRooms } from "./restore.ts";

const sourceOf = (version: number) => `export default {
  tickRate: 20,
  init: () => ({ version: ${version}, gold: {}, replies: [] }),
  tick(state, inputs, ctx) {
    for (const { kind, id, from, profile, data, error } of inputs) {
      if (kind === "join") state.gold[id] = profile ?? 100;
      if (kind === "leave") ctx.saveProfile(id, state.gold[id]);
      if (kind === "reply") state.replies.push(error ?? data);
      if (kind === "event" && data.spend) ctx.saveProfile(from, (state.gold[from] -= data.spend));
      if (kind === "event" && data.ask) ctx.request("echo", data.ask);
      if (kind === "event" && data.go) ctx.transfer(from, { key: data.go });
    }
    return state;
  },
};`;
const never = () => new Promise<never>(() => {});

async function start(options: RuntimeOptions) {
  const [before, after] = [await gameFrom(sourceOf(1)), await gameFrom(sourceOf(2))];
  const site = virtualSite({ games: { game: before }, profile: "gold", ...options });
  const { store, loop, logger, finish, run } = site;
  let node = await site.start("a");
  const deploy = async () => {
    await node.stop();
    node = await site.start("b", { games: { game: after } });
    await run(3000);
  };
  const restore = async () => {
    const services = { ...nodePorts(store), clock: loop.clock, logger, limits: resolveLimits({}) };
    const backups = (await restorableBackups(store, loop.clock.now())).filter(({ key }) => key === "main");
    const failures: unknown[] = [];
    await finish(restoreRooms(services, backups, (_, failure) => failures.push(failure)));
    expect(failures).toEqual([undefined]);
    await run(4000);
  };
  return { ...site, deploy, restore, goldOf: (id: string) => node.server.profile("gold", id).get() };
}

describe("a restored room", () => {
  it("gets the replies that its state waits for, and none to requests made since", async () => {
    let slow = "then";
    const site = await start({ requests: { echo: (word) => (word === slow ? never() : word) } });
    const ann = await site.join("ann");
    ann.sendEvent({ ask: "then" });
    await site.run(200);
    slow = "since";
    await site.deploy();
    ann.sendEvent({ ask: "since" });
    await site.run(200);
    expect(ann.state.replies).toEqual(["then"]);
    await site.restore();
    await site.run(30_000);
    expect(ann.state.replies).toEqual(["then"]);
  });

  it("does not make a transfer again", async () => {
    let isOpen = false;
    const site = await start({ hooks: { admit: ({ key }) => key === "main" || isOpen || never() } });
    const ann = await site.join("ann");
    ann.sendEvent({ go: "cave" });
    await site.run(200);
    isOpen = true;
    await site.deploy();
    expect(ann.room).toBe("cave");
    await site.restore();
    const bob = await site.join("bob");
    expect([ann.room, bob.state.replies]).toEqual(["cave", [expect.stringContaining("restored")]]);
  });

  it("does not give back what a player has spent in another room since", async () => {
    const site = await start({});
    const [, bob] = [await site.join("ann"), await site.join("bob")];
    await site.deploy();
    (await site.join("ann", "shop")).sendEvent({ spend: 60 });
    bob.sendEvent({ spend: 10 });
    await site.run(200);
    const ann = await site.join("ann");
    await site.restore();
    expect(ann.state.gold).toEqual({ ann: 40, bob: 100 });
    await site.finish(ann.leave());
    expect(await site.goldOf("ann")).toBe(40);
  });
});
