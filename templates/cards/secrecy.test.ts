import type { Client } from "tickwork/client";
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import room from "./room.ts";
import { chooseMove } from "./rules/bots.ts";
import { type Card, FULL_DECK } from "./rules/cards.ts";
import type { View } from "./rules/state.ts";

const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));

/** Four seated players who have just been dealt in, and a spectator. */
async function deal(seed: number) {
  const match = createMatch(game, { seed, profile: "purse" });
  onTestFinished(() => match.close());
  const clients: Client<View>[] = [];
  for (let count = 0; count < 5; count++) clients.push(await match.join({ spectate: count === 4 }));
  for (const client of clients) client.sendEvent({ type: "ready" });
  await match.run(3);
  return { match, clients };
}

function cardsIn(data: unknown) {
  return (JSON.stringify(data).match(/\w+ of \w+/g) ?? []) as Card[];
}

it.each([1, 2, 3])(
  "shows a client only its own cards and the pile, through a whole game (seed %d)",
  async (seed) => {
    const { match, clients } = await deal(seed);
    const heard = clients.map((): Card[] => []);
    clients.forEach((client, seat) => {
      client.on("state", (view) => heard[seat].push(...cardsIn(view)));
      client.on("event", (event) => heard[seat].push(...cardsIn(event)));
    });
    const allowed = clients.map(() => new Set<Card>());
    while (match.state.shell.phase === "playing" && match.tick < 5000) {
      const { hands, deck, pile } = match.state;
      expect([...hands.flat(), ...deck, ...pile].sort()).toEqual(FULL_DECK.toSorted());
      const mover = clients[match.state.table.turn];
      mover.sendEvent(chooseMove(mover.state));
      await match.run(1);
      for (const [seat, cards] of allowed.entries()) {
        for (const card of [...(match.state.hands[seat] ?? []), ...match.state.pile]) cards.add(card);
        expect(heard[seat].filter((card) => !cards.has(card))).toEqual([]);
      }
    }
    expect([match.state.shell.phase, match.faults]).toEqual(["gameover", []]);
    for (const cards of heard) expect(new Set(cards).size).toBeGreaterThan(5);
  },
);

it("gives the same view however the unseen cards are arranged", async () => {
  const { match, clients } = await deal(1);
  const state = structuredClone(match.state);
  state.deck.reverse();
  state.hands[1] = state.deck.splice(0, state.hands[1]!.length, ...state.hands[1]!);
  expect(room.view(state, clients[0].id)).toEqual(clients[0].state);
  expect(room.view(state, clients[1].id)).not.toEqual(clients[1].state);
});

it("does not hand a leaver's cards to a watcher, during the game or after it", async () => {
  const { match, clients } = await deal(1);
  clients[0].leave();
  await match.run(2);
  const watcher = await match.join();
  watcher.sendEvent({ type: "ready" });
  await match.run(2);
  expect(watcher.state).toMatchObject({ seat: -1, hand: [] });

  for (const client of clients.slice(1, 4)) {
    client.leave();
    await match.run(2);
  }
  watcher.sendEvent({ type: "ready" });
  await match.run(2);
  expect(watcher.state).toMatchObject({ seat: 3, hand: [], shell: { phase: "gameover" } });
});
