import type { Input } from "tickwork";
import { createCtx, inputs } from "tickwork/testing";
import { expect, it } from "vitest";
import room from "./room.ts";
import type { Card } from "./rules/cards.ts";
import type { Outside } from "./rules/state.ts";
import { HAND_SIZE, TURN_TICKS } from "./rules/state.ts";

const PLAYERS = ["ann", "bob", "cy"];

/** A game of three in which it is Ann's turn, she holds `hand`, and the five of hearts is on top. */
function annHolds(...hand: Card[]) {
  const state = room.init({ key: "test" });
  const step = (batch: Input<unknown, unknown, Outside>[], tick = 0) =>
    room.tick(state, batch, createCtx({ tick }));
  step([
    ...PLAYERS.map((id) => inputs.join(id)),
    ...PLAYERS.map((id) => inputs.event(id, { type: "ready" })),
  ]);
  state.hands[0] = hand;
  state.pile = ["5 of hearts"];
  Object.assign(state.table, { turn: 0, suit: "hearts" });
  const play = (card: unknown, suit?: unknown, from = "ann") =>
    step([inputs.event(from, { type: "play", card, suit, turnNumber: state.table.turnNumber })]);
  return { state, step, play };
}

it.each<[Card, object]>([
  ["9 of hearts", { turn: 1, suit: "hearts" }],
  ["5 of clubs", { turn: 1, suit: "clubs" }],
  ["8 of clubs", { turn: 1, suit: "spades" }],
  ["Q of hearts", { turn: 2 }],
  ["A of hearts", { turn: 2, direction: -1 }],
  ["9 of clubs", { turn: 0, suit: "hearts" }],
])("after the %s, naming spades, the table has %o", (card, table) => {
  expect(annHolds(card, "K of clubs").play(card, "spades").table).toMatchObject(table);
});

it("makes the next player draw two and lose their turn after a two", () => {
  const { table, hands } = annHolds("2 of hearts", "K of clubs").play("2 of hearts");
  expect([table.turn, hands[1]?.length]).toEqual([2, HAND_SIZE + 2]);
});

it("refuses a card that is not held, a move out of turn, and nonsense", () => {
  const { state, step, play } = annHolds("9 of hearts", "K of clubs");
  state.hands[1] = ["8 of hearts"];
  const before = structuredClone(state);
  play("8 of hearts");
  play("8 of hearts", "clubs", "bob");
  play("9 of hearts", "clubs", "watcher");
  play(["9 of hearts"]);
  step([null, 3, "draw", {}].map((data) => inputs.event("ann", data)));
  expect(state).toEqual(before);
});

it.each<Card>(["Q of hearts", "2 of hearts"])(
  "takes one move for a turn, though the %s gives another",
  (card) => {
    const { state, step } = annHolds(card, "9 of hearts", "K of clubs");
    step([inputs.leave("cy")]);
    const { turnNumber } = state.table;
    const moves = [{ type: "play", card }, { type: "play", card: "9 of hearts" }, { type: "draw" }];
    step(moves.map((move) => inputs.event("ann", { ...move, turnNumber })));
    expect([state.hands[0], state.table.turn]).toEqual([["9 of hearts", "K of clubs"], 0]);
  },
);

it("still names the winner when a newcomer has taken the seat", () => {
  const { state, step, play } = annHolds("9 of hearts");
  play("9 of hearts");
  step([inputs.leave("ann")]);
  step([inputs.join("di")]);
  expect(room.view(state, "di")).toMatchObject({
    seat: 0,
    you: "di",
    result: { winner: { id: "ann", name: "Guest" }, prize: 2 * HAND_SIZE, isByDefault: false },
  });
});

it("is won by playing the last card", () => {
  const state = annHolds("9 of hearts").play("9 of hearts");
  expect([state.shell.phase, state.result?.winner?.id]).toEqual(["gameover", "ann"]);
});

it("draws for a player whose time runs out, reshuffling the pile if it must", () => {
  const { state, step } = annHolds("K of clubs");
  Object.assign(state, { deck: [], pile: ["3 of spades", "5 of hearts"] });
  step([], TURN_TICKS);
  expect([state.hands[0], state.pile, state.table.turn]).toEqual([
    ["3 of spades", "K of clubs"],
    ["5 of hearts"],
    1,
  ]);
});

it("deals a latecomer in, passes over a leaver, and ends when one player is left", () => {
  const { state, step } = annHolds("K of clubs");
  step([inputs.join("di"), inputs.leave("ann")]);
  expect([state.hands[3]?.length, state.table.turn]).toEqual([HAND_SIZE, 1]);
  step([inputs.leave("bob"), inputs.leave("cy")]);
  expect([state.shell.phase, state.result?.winner?.id]).toEqual(["gameover", "di"]);
});
