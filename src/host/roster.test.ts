import { expect, it } from "vitest";
import { realmSite } from "../runtime/fixtures/realm-site.ts";

it("lets no page that comes back by itself replace one that is connected", async () => {
  const { join, run } = await realmSite();
  const older = await join("ann");
  older.route.drop();
  const newer = await join("ann");
  older.route.restore();
  await run(2000);
  expect([older.error?.code, newer.status]).toEqual(["replaced", "connected"]);
});

it("gives the seat back to the newer page, though the older returned while it was away", async () => {
  const { join, run } = await realmSite();
  const older = await join("ann");
  older.route.drop();
  await run(200);
  const newer = await join("ann");
  newer.route.drop();
  for (const { route } of [older, newer]) {
    await run(100);
    route.restore();
    await run(2000);
  }
  expect([older.error?.code, newer.status]).toEqual(["replaced", "connected"]);
});
