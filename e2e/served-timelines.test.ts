import { expect, it } from "vitest";
import type * as Served from "../src/client/timeline/served.ts";
import { richRoom } from "../src/game/room/fixtures/rich-room.ts";
import { runRoom } from "../src/game/room/fixtures/running-room.ts";
import { PlainReplica } from "../src/game/room/plain-replica.ts";

// It has a codec of its own, whose classes and constants are not the page's.
it("the server's copy of the rich reader works in a page's own replica", async () => {
  const { enrich }: typeof Served = await import(
    String(new URL("../dist/client/timeline/served.js", import.meta.url))
  );
  const room = runRoom({
    classes: richRoom.classes,
    init: (opening) => ({ rich: richRoom.init?.(opening), tiles: new Uint8Array(500), seen: new Map() }),
    tick(state, _inputs, { tick }) {
      if (tick % 20 === 19) state.tiles[tick] = tick;
      state.seen.set(tick % 7, new Set([tick]));
      return state;
    },
  });
  const viewer = room.join("ann");
  const replica = new PlainReplica();
  enrich(replica, richRoom.classes);
  for (let tick = 0; tick < 80; tick++) {
    room.step();
    room.send();
    for (const bytes of viewer.received.splice(0)) if (bytes.length > 0) replica.apply(bytes);
    expect([replica.state, replica.hash()]).toEqual([viewer.replica.state, room.simulation.hash()]);
  }
});
