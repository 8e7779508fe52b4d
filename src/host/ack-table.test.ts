import { createMatch } from "tickwork/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { AckTable } from "./ack-table.ts";
import { gameFrom, range } from "./fixtures/matches.ts";

const SOURCE = `export default {
  init: () => ({ bought: [] }),
  tick(state, inputs) {
    for (const input of inputs) if (input.kind === "event") state.bought.push(input.data);
    return state;
  },
};`;

/** Ann's event reaches the game, and her link goes down before she hears of that. */
async function inDoubt() {
  const match = createMatch(await gameFrom(SOURCE), { graceMs: 100 });
  onTestFinished(() => match.close());
  await match.join();
  const ann = await match.join({ id: "ann", network: { latencyMs: 50 } });
  await match.run(20);
  ann.sendEvent("sword");
  while (match.state.bought.length === 0) await match.run(1);
  match.drop(ann);
  await match.run(20);
  const visit = async (id: string) => {
    const visitor = await match.join({ id });
    visitor.sendEvent("apple");
    await match.run(8);
    void visitor.leave();
    await match.run(8);
  };
  const comeBack = async () => {
    match.restore(ann);
    await match.run(400);
    const swords = match.state.bought.filter((item: string) => item === "sword").length;
    return [swords, ann.error?.code ?? ann.status];
  };
  return { visit, comeBack };
}

describe("a page that returns with an event in doubt", () => {
  test.each([
    { others: 63, outcome: "connected" },
    { others: 64, outcome: "away-too-long" },
  ])("after $others other players have come and gone is $outcome", async ({ others, outcome }) => {
    const { visit, comeBack } = await inDoubt();
    for (const n of range(others)) await visit(`visitor ${n}`);
    expect(await comeBack()).toEqual([1, outcome]);
  });

  test.each([
    { pages: 4, outcome: "connected" },
    { pages: 5, outcome: "away-too-long" },
  ])("after its player has used $pages other pages is $outcome", async ({ pages, outcome }) => {
    const { visit, comeBack } = await inDoubt();
    for (const _ of range(pages)) await visit("ann");
    expect(await comeBack()).toEqual([1, outcome]);
  });
});

test("a page is not forgotten while its event waits for a tick, or for the journal", () => {
  const table = new AckTable(() => 100);
  const present = new Map();
  const crowd = range(70).map((n) => table.open(`player ${n}`, { instance: "one", firstEvent: 0 }));
  for (const acks of crowd) acks.received++;
  for (const { id } of crowd) table.depart(id, present);
  for (const acks of crowd) table.settle(acks, 0, false);
  table.depart("another", present);
  expect(table.takeChanges()).toHaveLength(70);
  table.depart("another", present);
  expect([table.rows().length, table.forgottenTick]).toEqual([64, 100]);
});
