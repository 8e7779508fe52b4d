import { describe, expect, it } from "vitest";
import { virtualSite } from "../runtime/fixtures/virtual-site.ts";
import { gameFrom } from "./fixtures/matches.ts";
import { branchFrom, lastSharedTick } from "./lineage.ts";

it("finds the last tick that two lineages share", () => {
  const first = branchFrom(undefined, 1, 0);
  const [second, rival] = [branchFrom(first, 2, 50), branchFrom(first, 3, 70)];
  const pairs = [
    [first, first],
    [second, first],
    [first, second],
    [rival, second],
    [branchFrom(rival, 4, 90), rival],
    [branchFrom(undefined, 5, 0), second],
  ];
  expect(pairs.map(([own, pages]) => lastSharedTick(own, pages))).toEqual([Infinity, 49, 49, 49, 89, -1]);
});

describe("a page hears an event once", () => {
  const source = `export default { tick(count = 0, inputs, ctx) {
    for (const input of inputs) if (input.kind === "event") ctx.emit(input.data);
    return count + 1;
  } };`;

  async function join(site) {
    const page = await site.join("ann");
    const heard: unknown[] = [];
    page.on("event", (event) => heard.push(event));
    return { page, heard };
  }

  /** From now on the store answers none of this node's commits. */
  function loseCommits({ store }, { runtime }) {
    const { commit } = store;
    store.commit = (node, writes) =>
      node === runtime.services.node.id ? new Promise(() => {}) : commit(node, writes);
  }

  it.each(["its join", "the whole room"])("though a crash undoes %s", async (what) => {
    const site = virtualSite({ games: { game: await gameFrom(source) }, isCluster: false });
    const a = await site.start("a");
    if (what === "its join") await site.join("bob").then(() => site.run(200));
    loseCommits(site, a);
    const { page, heard } = await join(site);
    page.sendEvent("goal");
    await site.run(100);
    page.route.drop();
    await a.kill();
    await site.start("a");
    // The room is then past the tick in which the page heard it.
    await site.join("bob").then(() => site.run(1000));
    page.route.restore();
    await site.run(2000);
    page.sendEvent("later");
    await site.run(200);
    expect(heard).toEqual(["goal", "later"]);
  });

  it("though its room goes back to an earlier node, whose rival's claim the store forgot", async () => {
    const site = virtualSite({ games: { game: await gameFrom(source) }, isCluster: false });
    const a = await site.start("a");
    const { page, heard } = await join(site);
    await site.run(200);
    const earlier = site.store.snapshot();
    a.process.pause();
    page.route.drop();
    const b = await site.start("b");
    await site.run(3500);
    await site.finish(b.server.room("game", "main").state());
    loseCommits(site, b);
    // Only `b` takes links.
    a.process.isDead = true;
    page.route.restore();
    while (page.status !== "connected") await site.run(10);
    page.sendEvent("goal");
    await site.run(100);
    page.route.drop();
    await b.kill();
    site.store.restore(earlier);
    a.process.isDead = false;
    a.process.resume();
    await site.finish(a.server.room("game", "main").send("from the server"));
    await site.run(2000);
    // Resumed once more, the room takes the page to have had all of its ticks so far.
    a.runtime.rooms()[0].release();
    await site.run(200);
    page.route.restore();
    await site.run(2000);
    expect(heard).toEqual(["goal", "from the server"]);
  });
});
