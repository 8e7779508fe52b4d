// The templates at a round trip of 150 ms with 30 ms of jitter. `npm run soak:games` plays 100,000 ticks of each.
import { type Client, createMatch, loadGame } from "tickwork/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { playAsBot } from "../../../templates/tower-defense/bot/play.ts";

const TICKS = process.env.TICKWORK_FULL ? 100_000 : 1500;
const MOVE_TICKS = 20;
const SHOWN_WITHIN_TICKS = 3;

type Player = Client<any, any>;

const GAMES = [
  {
    name: "arena",
    entry: "arena/game.ts",
    accompany: (client: Player) =>
      client.drainInputs((tick, addRPC) => {
        const turn = tick >> 4;
        addRPC("Steer", { moveX: ((turn * 11) % 63) - 31, aim: (turn * 53) % 800, isFiring: 1 });
      }),
    move(client: Player, turn: number) {
      client.addRPC("Steer", {
        moveX: (turn % 63) - 31,
        moveY: ((turn * 7) % 63) - 31,
        aim: (turn * 37) % 800,
        isFiring: 1,
      });
      if (turn % 7 === 0) client.addRPC("Dash");
      return () => client.state.Helm.unsafe.moveX[client.slot!] === ((turn % 63) - 31) / 32;
    },
  },
  {
    name: "tower defense",
    entry: "tower-defense/room.ts",
    accompany: playAsBot,
    move(client: Player, turn: number) {
      client.sendEvent({ type: "ready" });
      const pointer = { x: 101 + (turn % 400), y: 3, bot: false };
      client.send(pointer);
      return () => client.state.pointers[0]?.x === pointer.x;
    },
  },
];

describe.each(GAMES)("$name", ({ entry, accompany, move }) => {
  it.each([{ sync: "rollback" }, { sync: "state", predict: true }] as const)(
    `shows a move within ${SHOWN_WITHIN_TICKS} ticks, and keeps the server's hash for ${TICKS}, with %o`,
    { timeout: 60_000 + TICKS * 20 },
    async (mode) => {
      const game = await loadGame<any, any>(new URL(`../../../templates/${entry}`, import.meta.url));
      const match = createMatch(game, { ...mode, network: { latencyMs: 75, jitterMs: 30 } });
      onTestFinished(() => match.close());
      const clients = [await match.join(), await match.join()];
      const claims: [tick: number, hash: number][] = [];
      for (const client of clients)
        client.on("state", () => claims.push([client.confirmed.tick, client.confirmed.hash]));
      accompany(clients[1]);
      const hashes: number[] = [];
      await match.run(120);

      for (let turn = 0; match.tick < TICKS; turn++) {
        const isShown = move(clients[0], turn);
        await match.run(SHOWN_WITHIN_TICKS);
        expect(isShown(), `the move before tick ${match.tick}`).toBe(true);
        await match.run(MOVE_TICKS - SHOWN_WITHIN_TICKS);
        while (hashes.length <= match.tick) hashes.push(match.hashAt(hashes.length));
      }
      expect(claims.length).toBeGreaterThan(TICKS);
      expect(claims.filter(([tick, hash]) => hash !== hashes[tick])).toEqual([]);
      expect([match.faults, ...clients.map(({ stats }) => stats.desyncs)]).toEqual([[], 0, 0]);
    },
  );
});
