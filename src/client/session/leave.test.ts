import { expect, it, vi } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { Debugger } from "../../runtime/debugger.ts";
import { virtualSite } from "../../runtime/fixtures/virtual-site.ts";
import { runGameAhead } from "../timeline/run-ahead.ts";

const counting = (step: number) =>
  gameFrom(
    `export default { sync: "rollback", init: () => ({ n: 0 }), tick: ({ n }) => ({ n: n + ${step} }) };`,
  );

it("stays closed if the page leaves while the room's new code is loading", async () => {
  const [first, second] = await Promise.all([counting(1), counting(2)]);
  const { start, newDevice, open, run } = virtualSite({ games: { count: first }, createRunner: undefined });
  const { runtime, server } = await start("a");
  const device = newDevice();
  const ann = open("ann", "main", {}, device);
  await run(200);
  const statuses: string[] = [];
  ann.on("status", (status) => statuses.push(status));

  let finishLoading = () => {};
  const load = vi.spyOn(device, "load").mockImplementation(
    (setup) =>
      new Promise((resolve) => {
        finishLoading = () => resolve(runGameAhead(second.game, setup));
      }),
  );
  new Debugger(runtime).prepareReload("count", second)();
  await run(200);
  expect(load).toHaveBeenCalledOnce();
  void ann.leave();
  finishLoading();
  await run(2000);

  expect(statuses).toEqual(["closed"]);
  expect(server.rooms().map(({ peers }) => peers)).toEqual([0]);
});
