import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { gameFrom, range } from "../../host/fixtures/matches.ts";
import { gateway } from "./fixtures/virtual-gateway.ts";

/** Ann plays with an `instance`, so each of her events counts once. */
async function playing(...options: Parameters<typeof gateway>) {
  const served = await gateway(...options);
  const connect = async (player?: ReturnType<typeof served.dial>, hello = {}) => {
    const dialled = served.dial(player);
    dialled.resume({ token: "ann", ...hello });
    await served.run(400);
    return dialled;
  };
  return { ...served, connect };
}

describe("a JSON client that comes back", () => {
  it.each([0, 3, 7])(
    "has each event taken once around a transfer, when cut after %i messages",
    async (count) => {
      const { site, connect, run } = await playing();
      const bob = await site.join("bob");
      const ann = await connect();
      ann.cutAfter(count);
      ann.sendCounted(0);
      ann.sendCounted({ key: "cave" });
      for (const n of range(10)) {
        ann.sendCounted(n + 1);
        await run(25);
      }
      ann.cut();
      await connect(ann);
      await run(4000);
      expect([ann.welcome.room, ann.state.story, ann.unacked]).toEqual(["cave", ["join"], []]);
      expect([...bob.state.taken, ...ann.state.taken]).toEqual(range(11));
    },
  );

  it("hears nothing twice, though its room had moved under its open socket", async () => {
    const { site, connect, run } = await playing({}, { privateUrl: "http://10.0.0.1" });
    const other = await site.start("b", { privateUrl: "http://10.0.0.2" });
    await site.finish(other.server.room("game", "main").create());
    const ann = await connect();
    await other.stop();
    await run(2000);
    ann.sendCounted(1);
    while (ann.heard.length < 3) await run(1);
    ann.cut();
    await connect(ann);
    expect(ann.heard).toEqual(["a1", "b1", "c1"]);
  });

  it("hears what it missed across a restart, though it had heard nothing before", async () => {
    const { site, connect, restart, run } = await playing();
    const [bob, ann] = [await site.join("bob"), await connect()];
    ann.cut();
    bob.sendEvent(1);
    await run(200);
    await restart();
    await connect(ann);
    expect(ann.heard).toEqual(["a1", "b1", "c1"]);
  });

  it("is refused by a room that has forgotten players only if it has an event in doubt", async () => {
    const { site, connect, run } = await playing({ graceMs: 100 });
    await site.join("bob");
    const [ann, cy] = [await connect(), await connect(undefined, { token: "cy" })];
    cy.cutAfter(0);
    cy.sendCounted(-1);
    ann.cut();
    await run(300);
    for (const n of range(65)) {
      const visitor = await site.join(`visitor ${n}`);
      visitor.sendEvent(n);
      await site.finish(visitor.leave());
    }
    await connect(ann);
    await connect(cy, { token: "cy" });
    expect([ann.error, cy.error?.code]).toEqual([undefined, "away-too-long"]);
    expect(ann.state.taken).toEqual([-1, ...range(65)]);
  });

  it("is told its new slot in a world that had given it up", async () => {
    const path = JSON.stringify(fileURLToPath(new URL("../../game/world/fixtures/game.ts", import.meta.url)));
    const world = await gameFrom(`import game from ${path}; export default { ...game, sync: "state" };`);
    const { site, join, run, runtime } = await gateway({ games: { world }, graceMs: 100 });
    const ann = await join("ann");
    ann.delayPongs(8000);
    while (runtime.rooms()[0].status.players.length > 0) await run(200);
    const bob = await site.join("bob");
    ann.delayPongs(0);
    await run(3500);
    expect([bob.slot, ann.isClosed, ann.welcome.slot]).toEqual([0, false, 1]);
  });
});
