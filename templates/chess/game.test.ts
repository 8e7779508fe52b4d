import { Chess } from "chess.js";
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import type room from "./room.ts";
import type { News } from "./rules/news.ts";
import { NEW_RECORD, type RecordedGame, withGame } from "./rules/record.ts";

const DAY = 24 * 60 * 60 * 1000;
const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));

function open(clock: string) {
  const match = createMatch(game, { opening: { options: { clock } } });
  onTestFinished(() => match.close());
  const join = (id: string) => match.join({ id, data: { name: id, rating: 1200, inbox: `${id}'s inbox` } });
  return { match, join };
}

async function start(clock = "blitz") {
  const { match, join } = open(clock);
  const players = [await join("ann"), await join("bob")];
  await match.run(2);
  const [white, black] = players[0].state.you === "w" ? players : players.toReversed();
  const play = async (moves: string) => {
    for (const san of moves.split(" ")) {
      const { from, to, promotion, color } = new Chess(match.state.fen).move(san);
      const ply = match.state.moves.length;
      (color === "w" ? white : black).sendEvent({ type: "move", ply, from, to, promotion });
      await match.run(2);
    }
  };
  return { match, join, white, black, play };
}

it("plays to mate, and reports a change of rating for each player", async () => {
  const { match, black, play } = await start();
  await play("f3 e5 g4 Qh4");
  expect(black.state.result).toEqual({ winner: "b", reason: "checkmate", whiteGain: -16 });
  expect((match.reports as News[]).slice(-2).map(({ summary }) => summary)).toMatchObject([
    { state: "lost", gain: -16 },
    { state: "won", gain: 16 },
  ]);
});

it("ignores what is out of turn, stale, illegal or no move at all", async () => {
  const { match, white, black } = await start();
  black.sendEvent({ type: "move", ply: 0, from: "e2", to: "e4" });
  white.sendEvent({ type: "move", ply: 2, from: "e2", to: "e4" });
  white.sendEvent({ type: "move", ply: 0, from: "e2", to: "e5" });
  for (const junk of [null, 7, { type: "move", ply: 0, from: {} }, { type: "computer" }])
    white.sendEvent(junk as never);
  await match.run(10);
  expect([match.state.moves, match.state.phase, match.faults]).toEqual([[], "playing", []]);
});

it("draws on the third repetition, and by agreement", async () => {
  const repeated = await start();
  await repeated.play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8");
  expect(repeated.match.state.result).toMatchObject({ winner: null, reason: "repetition" });
  const { match, white, black, play } = await start();
  await play("e4 e5");
  for (const player of [white, white, black]) {
    expect(match.state.result).toBeNull();
    player.sendEvent({ type: "draw" });
    await match.run(2);
  }
  expect(match.state.result).toEqual({ winner: null, reason: "agreement", whiteGain: 0 });
});

it("shows that an opponent is offline, and drops its flag with nobody connected", async () => {
  const { match, white, black, play } = await start("days");
  await play("e4 e5");
  match.drop(black);
  await match.run(5);
  expect(white.state.seats.b?.isOnline).toBe(false);
  await match.skip(2 * DAY);
  await play("Nf3");
  expect(match.reports.at(-1)).toMatchObject({
    player: { isOnline: false },
    summary: { state: "your-turn" },
  });
  white.leave();
  await match.skip(3 * DAY - 60_000);
  expect(match.state.result).toBeNull();
  await match.skip(120_000);
  expect(match.state.result).toMatchObject({ winner: "w", reason: "time" });
});

it("keeps the seat of a host who left, lets others only watch, and tells nobody an inbox's key", async () => {
  const { match, join } = open("days");
  (await join("ann")).leave();
  await match.skip(DAY);
  await join("bob");
  await match.run(2);
  await expect(join("cy")).rejects.toMatchObject({ code: "room-locked" });
  expect((await join("ann")).state.you).not.toBeNull();
  const { state } = await match.join({ spectate: true });
  expect(state).toMatchObject({ you: null, phase: "playing" });
  expect(JSON.stringify([state, match.listing])).not.toContain("inbox");
});

it("has the computer answer each move", async () => {
  const { match, join } = open("blitz");
  const ann = await join("ann");
  ann.sendEvent({ type: "computer" });
  await match.run(60);
  const ply = match.state.moves.length;
  const [{ from, to }] = new Chess(match.state.fen).moves({ verbose: true });
  ann.sendEvent({ type: "move", ply, from, to });
  await match.run(60);
  expect(match.state.moves).toHaveLength(ply + 2);
});

it("counts each game towards a rating once, in whatever order its news comes", () => {
  const news = (key: string, step: number, state: RecordedGame["state"], gain = 0): RecordedGame => ({
    ...{ clock: "days", color: "w", opponent: "bob" },
    ...{ key, step, state, gain },
  });
  const [won, lost] = [news("one", 9, "won", 16), news("two", 6, "lost", -10)];
  const record = [won, news("two", 1, "playing"), news("one", 3, "your-turn"), lost, won].reduce(
    withGame,
    NEW_RECORD,
  );
  expect(record).toEqual({ rating: 1206, games: [lost, won] });
});
