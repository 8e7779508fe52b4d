import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import type room from "./room.ts";
import { chooseMove } from "./rules/bots.ts";
import { GRACE_MS, HAND_SIZE, TICK_RATE, TURN_TICKS } from "./rules/state.ts";

const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));
const GRACE_TICKS = (GRACE_MS / 1000) * TICK_RATE;

function openTable(key = "match-1") {
  const match = createMatch(game, { profile: "purse", graceMs: GRACE_MS, opening: { key } });
  onTestFinished(() => match.close());
  return match;
}

/** A hand that has just been dealt: to Ann and Bob, or to Ann and the bots. */
async function deal(opponent: "bob" | "bots", key?: string) {
  const match = openTable(key);
  const clients = [await match.join({ id: "ann" })];
  if (opponent === "bob") clients.push(await match.join({ id: "bob" }));
  for (const client of clients) client.sendEvent({ type: opponent === "bob" ? "ready" : "bots" });
  await match.run(3);
  expect(match.state.shell.phase).toBe("playing");
  return { match, clients };
}

it("plays a hand against bots, which then give up their seats", async () => {
  const { match, clients } = await deal("bots");
  const [ann] = clients;
  while (match.state.shell.phase !== "gathering" && match.tick < 5000) {
    if (ann.state.hand.length > 0 && ann.state.table.turn === 0) ann.sendEvent(chooseMove(ann.state));
    await match.run(2);
  }
  expect(match.state.result).toMatchObject({ isByDefault: false });
  expect(match.state.shell.seats.map(({ id }) => id)).toEqual(["ann", null, null, null]);
  expect(match.faults).toEqual([]);
});

it("brings no bots to a table where another person sits", async () => {
  const match = openTable();
  const [ann] = [await match.join(), await match.join()];
  ann.sendEvent({ type: "bots" });
  await match.run(3);
  expect(ann.state.shell.phase).toBe("gathering");
});

it.each([0.5, 3])("keeps a hand against bots as it was, through %d grace times offline", async (times) => {
  const { match, clients } = await deal("bots");
  match.drop(clients[0]);
  await match.run(2);
  const { hands, pile } = structuredClone(match.state);
  await match.run(times * GRACE_TICKS);
  expect(match.state).toMatchObject({ hands, pile });
  match.restore(clients[0]);
  await match.run(TURN_TICKS - TICK_RATE);
  expect(clients[0].state).toMatchObject({ shell: { phase: "playing" }, table: { turn: 0 } });
  expect(clients[0].state.hand).toEqual(expect.arrayContaining(hands[0]!));
});

it("shows that an opponent is offline, waits out the grace time, and tells both why the hand ended", async () => {
  const { match, clients } = await deal("bob");
  const [ann, bob] = clients;
  match.drop(bob);
  await match.run(GRACE_TICKS - TICK_RATE);
  expect(ann.state).toMatchObject({ shell: { phase: "playing" } });
  expect(ann.state.players[1]).toMatchObject({ isOnline: false });
  await match.run(10 * TICK_RATE);
  match.restore(bob);
  await match.run(20 * TICK_RATE);
  for (const { state } of clients)
    expect(state.result).toMatchObject({ winner: { id: "ann" }, isByDefault: true });
});

it.each(["bob", "bots"] as const)(
  "neither deals nor pays a stranger in an abandoned hand with %s",
  async (opponent) => {
    const { match, clients } = await deal(opponent);
    for (const client of clients) match.drop(client);
    await match.run(2);
    const stranger = await match.join({ id: "stranger" });
    await match.run(2);
    expect(stranger.state.hand).toEqual([]);
    await match.run(GRACE_TICKS + 10 * TICK_RATE);
    expect(stranger.state).toMatchObject({ shell: { phase: "gathering" }, result: { winner: null } });
    expect(await match.server.profile("purse", "stranger").get()).toBeUndefined();
  },
);

it("is open to quick match only between hands, and while everyone at it is online", async () => {
  const match = openTable();
  const ann = await match.join();
  const isOpenAfter = async (change: () => void) => {
    change();
    await match.run(5 * TICK_RATE);
    return match.listing?.status;
  };
  expect(await isOpenAfter(() => match.drop(ann))).toEqual({ isOpen: false });
  expect(await isOpenAfter(() => match.restore(ann))).toEqual({ isOpen: true });
  expect(await isOpenAfter(() => ann.sendEvent({ type: "bots" }))).toEqual({ isOpen: false });
});

it.each([
  ["match-1", "banned"],
  ["K7QM-2XWD", "seated"],
])("pays for a hand given up at %s, where the quitter is then %s", async (key, outcome) => {
  const { match, clients } = await deal("bob", key);
  clients[1].leave();
  await match.run(10 * TICK_RATE);
  expect(await match.server.profile("purse", "ann").get()).toEqual({ chips: HAND_SIZE });
  const back = match.join({ id: "bob" }).then(
    () => "seated",
    ({ code }) => code,
  );
  expect(await back).toBe(outcome);
});
