import { describe, expect, it, vi } from "vitest";
import { eventually, join, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { site } from "../../adapters/node/fixtures/site.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";

describe("a room that leaves memory", () => {
  const source = `export default { init: () => ({ n: 0 }), tick(state, inputs, ctx) {
    for (const { data, from } of inputs) {
      if (data === "count") state.n++;
      if (data === "ban") ctx.kick(from, { banMs: 60_000 });
    }
    return state;
  } }`;

  it.each([
    ["nothing", "unused"],
    ["count", "release"],
    ["ban", "release"],
    ["create", "release"],
  ])("after %s is given up as %s", async (event, parting) => {
    const { server, url } = await startServer({ games: { game: await gameFrom(source) } });
    const { runtime } = server as GameServer;
    if (event === "create") await server.room("game", "main").create();
    const ann = await join<any>(url);
    ann.sendEvent(event);
    if (event === "ban") await eventually(() => expect(ann.error?.code).toBe("kicked"));
    await ann.leave();
    const [room] = runtime.rooms();
    await eventually(() => expect(room.status.state).toBe("paused"));
    const commit = vi.spyOn(runtime.services.store, "commit");
    room.release();
    await room.gone;
    const writes = commit.mock.calls.flatMap(([, batch]) => batch);
    expect(writes.flatMap((write) => write.parting ?? [])).toEqual([parting]);
  });
});

it("runs a kept leave when new code arrives, though nobody asks for the room", async () => {
  const source = (onLeave: string) => `export default { tick(state = 0, inputs, ctx) {
    for (const { kind } of inputs) if (kind === "leave") ${onLeave};
    return state;
  } }`;
  const saved: unknown[] = [];
  const { start, play } = await site({ hooks: { onReport: ({ data }) => void saved.push(data) } });
  const first = await start(source(`throw new Error("bug")`));
  await (await play()).leave();
  await eventually(() => expect(first.log.join()).toMatch(/kept until new code/));
  await first.server.close();
  await start(source(`ctx.report("saved")`));
  await eventually(() => expect(saved).toEqual(["saved"]));
});
