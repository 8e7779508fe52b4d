import { defineConfig } from "tickwork/server";
import type { Winnings } from "./rules/state.ts";
import { signIn } from "./server/accounts.ts";
import { openLedger } from "./server/ledger.ts";

const ledger = openLedger(process.env.CARDS_LEDGER ?? ".tickwork/winnings.jsonl");

// This runs only on the server, outside the game: it may use files, clocks and the network.
export default defineConfig({
  // A table that everyone has left ends, and its code with it.
  emptyTimeoutMs: 10 * 60_000,
  hooks: {
    authenticate: ({ token }) => signIn(token, ledger),
    onReport: ({ id, data }) => ledger.pay(id, data as Winnings),
  },
});
