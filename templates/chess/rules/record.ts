import type { Summary } from "./news.ts";
import { FIRST_RATING } from "./state.ts";

/** Together these keep a record well within a profile's 64 KiB. */
export const MOST_OPEN_GAMES = 50;
const MOST_FINISHED_GAMES = 150;

export interface RecordedGame extends Summary {
  readonly key: string;
}

/** A player's lasting data. The game that changed last comes first. */
export interface PlayerRecord {
  readonly rating: number;
  readonly games: readonly RecordedGame[];
}

export const NEW_RECORD: PlayerRecord = { rating: FIRST_RATING, games: [] };

export function isOpen({ state }: Summary): boolean {
  return state === "waiting" || state === "playing" || state === "your-turn";
}

/** News that comes twice, or after later news, changes nothing. So each game counts towards the rating once. */
export function withGame(record: PlayerRecord, game: RecordedGame): PlayerRecord {
  if (record.games.some(({ key, step }) => key === game.key && step >= game.step)) return record;
  const games = [game, ...record.games.filter(({ key }) => key !== game.key)];
  const finished = games.filter((one) => !isOpen(one)).slice(0, MOST_FINISHED_GAMES);
  return { rating: record.rating + game.gain, games: [...games.filter(isOpen), ...finished] };
}
