import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { signIn } from "./accounts.ts";
import { openLedger } from "./ledger.ts";

function newFile() {
  const folder = mkdtempSync(join(tmpdir(), "cards-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "data", "winnings.jsonl");
}

it("pays each report once, across a crash in the middle of a line", async () => {
  const file = newFile();
  const before = openLedger(file);
  await Promise.all([1, 2].map(() => before.pay("first", { account: "ann", chips: 5 })));
  appendFileSync(file, '\n{"id":"second","acc');
  const after = openLedger(file);
  await after.pay("first", { account: "ann", chips: 5 });
  await after.pay("second", { account: "ann", chips: 2 });
  expect([before, after, openLedger(file)].map((ledger) => ledger.chipsOf("ann"))).toEqual([5, 7, 7]);
});

it("knows an account by its key, whatever name it gives", async () => {
  const ledger = openLedger(newFile());
  const { id } = signIn("0123456789abcdef Ann", ledger)!;
  await ledger.pay("report", { account: id, chips: 3 });
  expect(signIn("0123456789abcdef  Ann\u202e the Magnificent", ledger)).toEqual({
    id,
    data: { name: "Ann the Magnif", chips: 3 },
  });
  expect(signIn("fedcba9876543210 Ann", ledger)?.data).toEqual({ name: "Ann", chips: 0 });
  for (const token of [undefined, "short Ann", "0123456789abcdef  "])
    expect(signIn(token, ledger)).toBeUndefined();
});
