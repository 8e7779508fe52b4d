// One suite, run on every way that a client can reach a host.
import type { Client, ConnectOptions } from "tickwork/client";
import { createMatch, type NetworkConditions } from "tickwork/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { eventsOf, gameFrom, range } from "../../host/fixtures/matches.ts";
import { eventually, join } from "./fixtures/loopback.ts";
import { startRelayed, untilOn } from "./web-transport/fixtures/relayed.ts";

const textOf = (bytes: number) =>
  Array.from({ length: bytes / 500 }, (_, index) => String(1e9 + bytes + index).repeat(50)).join("");
const source = (sync: string) => `
  export default {
    maxPeers: 2,
    sync: "${sync}",
    init: () => ({ x: {}, left: [], notes: [], text: "" }),
    tick(state, inputs, ctx) {
      for (const input of inputs) {
        if (input.kind === "input") state.x[input.from] = input.data;
        if (input.kind === "leave") state.left.push(input.reason);
        if (input.kind !== "event") continue;
        const { note, fill } = input.data;
        if (note !== undefined) {
          state.notes.push(String(note).slice(0, 8));
          ctx.emit(note);
        }
        if (fill) state.text = (${textOf})(fill);
      }
      return state;
    },
  };`;

interface Venue {
  join(): Promise<Client<any, any>>;
  /** Lets time pass until the assertions hold. */
  until(check: () => void): Promise<void>;
}

const real = (transport: ConnectOptions["transport"]) => async (game: LoadedGame) => {
  const { url, relay } = await startRelayed({
    games: { game },
    ...(transport === "websocket" && { webTransport: false }),
  });
  return {
    async join() {
      const client = await join<any>(url, { transport });
      await untilOn(client, transport ?? "webtransport");
      // Only now, as a lost handshake packet just waits out QUIC's first timeout of a second.
      relay.path.loss = 0.05;
      return client;
    },
    until: eventually,
  };
};

const simulated = (network: NetworkConditions) => async (game: LoadedGame) => {
  const match = createMatch<any, any>(game, { network });
  onTestFinished(() => match.close());
  return {
    join: () => match.join(),
    async until(check: () => void) {
      for (let left = 200; ; left--) {
        await match.run(6);
        try {
          return check();
        } catch (failure) {
          if (left === 0) throw failure;
        }
      }
    },
  };
};

const ROUGH = { latencyMs: 50, jitterMs: 10, loss: 0.05, duplication: 0.1, reordering: 0.1 };
const TRANSPORTS: Record<string, (game: LoadedGame) => Promise<Venue>> = {
  WebSocket: real("websocket"),
  "WebTransport beside a WebSocket, 5% of UDP lost": real(undefined),
  "WebTransport alone, 5% of UDP lost": real("webtransport"),
  "a simulated stream, 5% lost": simulated({ ...ROUGH, datagrams: false }),
  "simulated datagrams, 5% lost": simulated(ROUGH),
};

describe.each(Object.entries(TRANSPORTS))("%s", (_, open) => {
  test.each(["state", "rollback"] as const)(
    "under %s sync, carries inputs, events, a refusal and a goodbye",
    async (sync) => {
      const venue = await open(await gameFrom(source(sync)));
      const [ann, bob] = await Promise.all([venue.join(), venue.join()]);
      const statuses: string[] = [];
      bob.on("status", (status) => statuses.push(status));
      const heard = eventsOf(bob);
      // Some fill a datagram, some take many, and the last is near the limit of a message.
      const notes = [...range(100), "a".repeat(900), "b".repeat(5000), 100, "c".repeat(16_000), 101];
      for (const note of notes) ann.sendEvent({ note });
      await venue.until(() => expect(heard).toEqual(notes));

      // A lone input, with nothing after it to carry a copy.
      for (const x of [1, 2, 3]) {
        ann.send(x);
        await venue.until(() => expect(bob.confirmed.state.x[ann.id]).toBe(x));
      }
      await expect(venue.join()).rejects.toMatchObject({ code: "room-full" });

      ann.sendEvent({ note: "bye" });
      ann.leave();
      await venue.until(() => expect(bob.confirmed.state.left).toEqual(["left"]));
      expect(bob.confirmed.state.notes).toEqual([...notes, "bye"].map((note) => String(note).slice(0, 8)));
      expect([statuses, bob.stats.desyncs]).toEqual([[], 0]);
    },
  );

  test("state of 1 kB, 100 kB and 5 MB arrives, as a change and to a newcomer", async () => {
    const venue = await open(await gameFrom(source("state")));
    const ann = await venue.join();
    const statuses: string[] = [];
    ann.on("status", (status) => statuses.push(status));
    for (const bytes of [1000, 10_000, 100_000, 5_000_000]) {
      const before = ann.stats.bytesIn;
      ann.sendEvent({ fill: bytes });
      await venue.until(() => expect(ann.state.text.length).toBe(bytes));
      expect(ann.state.text === textOf(bytes)).toBe(true);
      expect(ann.stats.bytesIn - before).toBeGreaterThan(bytes);
    }
    const bob = await venue.join();
    expect(bob.state.text === ann.state.text).toBe(true);
    expect(statuses).toEqual([]);
  });
});
