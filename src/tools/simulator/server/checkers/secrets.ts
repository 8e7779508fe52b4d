import assert from "node:assert/strict";
import { secretOf } from "../rules.ts";
import type { BotTrace, Trace } from "../trace.ts";

/** No bot is sent another account's secret: not in a state, an event, or any byte that it does not read. */
export function noByteOfAnothersSecret({ bots }: Trace): void {
  const accounts = [...new Set(bots.map(({ account }) => account))];
  for (const bot of bots) {
    for (const account of accountsLeakedTo(bot, accounts))
      assert.equal(account, bot.account, `Bot ${bot.number} was sent the secret of account ${account}.`);
  }
}

/** Those of `accounts` whose secret a bot has seen or has in its packets. */
function accountsLeakedTo({ packets, secretsSeen }: BotTrace, accounts: readonly number[]): number[] {
  const bytes = Buffer.concat(packets);
  return accounts.filter(
    (account) => secretsSeen.has(secretOf(account)) || bytes.includes(`${secretOf(account)}`),
  );
}
