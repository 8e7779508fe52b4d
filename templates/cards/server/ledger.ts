import { existsSync, readFileSync } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import type { Winnings } from "../rules/state.ts";

export interface Ledger {
  chipsOf(account: string): number;
  /** Tickwork calls `onReport` again until it resolves, even across a crash, so an id may come twice. It counts once. */
  pay(id: string, winnings: Winnings): Promise<void>;
}

/** Everyone's chips, in a file with a line for each payment. */
export function openLedger(file: string): Ledger {
  const paid = new Set<string>();
  const balances = new Map<string, number>();

  function count({ id, account, chips }: Winnings & { id: string }): void {
    if (!paid.has(id)) balances.set(account, (balances.get(account) ?? 0) + chips);
    paid.add(id);
  }

  for (const line of existsSync(file) ? readFileSync(file, "utf8").split(/\r?\n/) : []) {
    // A line that a crash cut short was never confirmed, so its report will come again.
    if (line.endsWith("}")) count(JSON.parse(line));
  }

  return {
    chipsOf: (account) => balances.get(account) ?? 0,
    async pay(id, winnings) {
      if (paid.has(id)) return;
      await mkdir(dirname(file), { recursive: true });
      await appendFile(file, `\n${JSON.stringify({ id, ...winnings })}`, { flush: true });
      count({ id, ...winnings });
    },
  };
}
