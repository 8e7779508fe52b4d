import type { RecordedGames } from "../adapters/node/loader/recorded-games.ts";
import { plainJsonOf } from "../core/codec/plain-json.ts";
import { TickworkError } from "../core/errors.ts";
import type { Recording } from "../core/journal/recording.ts";
import { ReplayCursor } from "../core/journal/replay-cursor.ts";
import { describeRecording } from "../core/journal/replay-info.ts";
import { type Divergence, verify } from "../core/journal/verification.ts";
import { WorldReader } from "../game/world/state/plain-world.ts";
import { worldMemoryOf } from "../game/world/state/world-source.ts";

/** What `tickwork replay --inspect` prints. */
export function formatInfo(recording: Recording): string {
  const { game, key, roomId, startTick, lastTick, durationMs, versions, players, skippedTicks } =
    describeRecording(recording);
  const { segments } = recording;
  const hashCount = segments.reduce((sum, { hashes }) => sum + hashes.size, 0);
  const rows: [string, string[]][] = [
    ["Room", [roomId === undefined ? `${JSON.stringify(key)} of ${game}` : `id ${roomId}`]],
    [
      "Ticks",
      [`${startTick + 1} to ${lastTick} (${(durationMs / 1000).toFixed(1)} s), ${skippedTicks} skipped`],
    ],
    ["Checks", [`${count(segments.length, "checkpoint")}, ${count(hashCount, "hash", "hashes")}`]],
    [
      "Code",
      versions.map(
        (version) =>
          `${version.hash}  ticks ${version.firstTick} to ${version.lastTick}  ${version.entry}: ${version.kind}, ${version.sync} sync, ${version.tickRate} Hz`,
      ),
    ],
    [
      "Players",
      players.map(
        (player) =>
          `${JSON.stringify(player.id)}  ticks ${player.firstTick} to ${player.lastTick}  ${count(player.events, "event")}`,
      ),
    ],
  ];
  return rows
    .flatMap(([name, lines]) => lines.map((line, index) => (index === 0 ? name : "").padEnd(9) + line))
    .join("\n");
}

/** What `tickwork replay` prints. Throws `"diverged"` if a hash differs. */
export function formatVerification(
  { segments, startTick, lastTick }: Recording,
  code: RecordedGames,
): string {
  const { matched, agreedTick, divergence } = verify(segments, code.games);
  if (divergence) throw diverged(divergence, code);
  const ran = `Ran ticks ${startTick + 1} to ${lastTick}`;
  if (matched === 0) return `${ran}. The recording is too short to hold a hash.`;
  const tail = agreedTick < lastTick ? ` The ticks after ${agreedTick} had no hash yet.` : "";
  return `${ran}. Every hash matches (${matched} checked).${tail}`;
}

/** What `tickwork replay --at` prints. A state that the room never had is not printed. */
export function formatState({ segments }: Recording, code: RecordedGames, tick: number): string {
  const segment = segments.findLast(({ firstTick }) => firstTick <= tick) ?? segments[0];
  const nextHashed = [...segment.hashes.keys()].find((hashed) => hashed >= tick) ?? segment.endTick - 1;
  const { divergence } = verify([{ ...segment, endTick: nextHashed + 1 }], code.games);
  if (divergence) throw diverged(divergence, code);
  const cursor = new ReplayCursor(segments, code.games);
  cursor.seek(tick);
  const memory = worldMemoryOf(cursor.simulation);
  const state = memory ? new WorldReader(memory).whole() : (cursor.simulation.state ?? null);
  const json = JSON.stringify(plainJsonOf(state), null, 2);
  // JSON leaves these control characters as they are, and a terminal obeys them.
  return json.replace(/[\u007f-\u009f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

function diverged(divergence: Divergence, { describe }: RecordedGames): TickworkError {
  const { tick, agreedTick, code, failure, difference } = divergence;
  const lines = [
    failure
      ? `Tick ${tick} threw, which it did not when it was recorded: ${describe(code, failure.thrown)}`
      : `The state first differs from the recording at tick ${tick}. It last agreed at tick ${agreedTick}.`,
    ...(difference ? [`At tick ${difference.tick}, replay against recording: ${difference.text}.`] : []),
    "The game is not deterministic: run `tickwork doctor`.",
  ];
  return new TickworkError("diverged", lines.join("\n"));
}

function count(number: number, one: string, many = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}
