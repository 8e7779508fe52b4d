import { defineConfig } from "tickwork/server";
import { GRACE_MS } from "./rules/state.ts";
import { signIn } from "./server/accounts.ts";

// This runs only on the server, outside the game: it may use files, clocks and the network.
export default defineConfig({
  graceMs: GRACE_MS,
  // A table that everyone has left ends, and its code with it.
  emptyTimeoutMs: 10 * 60_000,
  // Each account's chips are kept from table to table, and it sits at one table at a time.
  profile: "purse",
  hooks: {
    authenticate: ({ token }) => signIn(token),
  },
});
