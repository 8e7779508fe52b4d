import { expect, it } from "vitest";
import { recorderGame } from "../../host/fixtures/matches.ts";
import { virtualSite } from "../../runtime/fixtures/virtual-site.ts";

it("does not take a join that the server held up for a slow link", async () => {
  const site = virtualSite({ games: { recorderGame } });
  const authenticate = () =>
    new Promise<{ id: string }>((resolve) => site.loop.clock.setTimer(2000, () => resolve({ id: "ann" })));
  await site.start("a", { hooks: { authenticate } });
  const ann = await site.join("ann");
  expect(ann.stats.rttMs).toBeLessThan(50);
});
