import { defineConfig, type GameOptions } from "tickwork/server";
import type inboxRoom from "./inbox.ts";
import { CLOCKS } from "./rules/clocks.ts";
import { mayEnterGame, mayEnterInbox, signIn } from "./server/accounts.ts";
import { readRecord, takeNews } from "./server/records.ts";

// This runs only on the server, outside the game: it may use files, clocks and the network.
export const chess: GameOptions = {
  options(asked) {
    const { clock = "blitz" } = Object(asked);
    if (typeof clock === "string" && Object.hasOwn(CLOCKS, clock)) return { clock };
    throw new Error(`A clock is one of: ${Object.keys(CLOCKS).join(", ")}.`);
  },
  hooks: { authenticate: signIn, admit: mayEnterGame, onReport: takeNews },
};

export const inbox: GameOptions<typeof inboxRoom> = {
  emptyTimeoutMs: 30_000,
  hooks: { authenticate: signIn, admit: mayEnterInbox },
  requests: { readRecord: (player, { server }) => readRecord(server, player) },
};

export default defineConfig({
  games: {
    chess: { ...chess, entry: "./room.ts" },
    "chess-inbox": { ...inbox, entry: "./inbox.ts" },
  },
});
