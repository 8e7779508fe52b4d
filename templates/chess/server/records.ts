import { type Report, type ServerHandle, TickworkError } from "tickwork/server";
import type { News } from "../rules/news.ts";
import { NEW_RECORD, type PlayerRecord, withGame } from "../rules/record.ts";
import { onYourTurn } from "./your-turn.ts";

// No game names this profile in its config, as a room would then hold it, and a player has many games at once.
const PROFILE = "chess";

export async function readRecord(server: ServerHandle, player: string): Promise<PlayerRecord> {
  return (await server.profile<PlayerRecord>(PROFILE, player).get()) ?? NEW_RECORD;
}

/** It is called until it resolves, whatever crashes, so each step of it is safe to repeat. */
export async function takeNews({ id, key, data, server }: Report): Promise<void> {
  const { player, summary } = data as News;
  const { games } = await server
    .profile<PlayerRecord>(PROFILE, player.id)
    .update((record = NEW_RECORD) => withGame(record, { ...summary, key }));
  try {
    await server.room("chess-inbox", player.inbox).send("changed");
  } catch (error) {
    // An inbox exists only while its player is in the lobby.
    if (!(error instanceof TickworkError && error.code === "no-such-room")) throw error;
  }
  const isLatest = games.some((game) => game.key === key && game.step === summary.step);
  if (summary.state === "your-turn" && isLatest && !player.isOnline)
    await onYourTurn({
      id,
      player: player.id,
      name: player.name,
      opponent: summary.opponent,
      path: `game/${key}`,
    });
}
