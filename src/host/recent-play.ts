import type { InputLog } from "../core/journal/input-log.ts";
import type { Entry, Frame } from "../core/simulation/frame.ts";

/** The search for entries goes back no further than either of these. */
const MOST_FRAMES = 20_000;
const MOST_ENTRIES = 2000;
const SAMPLES_PER_LABEL = 4;
const WORD = /^[\w-]{1,32}$/;

/** A run of frames from a room's past. */
export interface RecentPlay {
  /** The state before the first frame, if the code that the room runs now saved it. */
  readonly saved: Uint8Array | undefined;
  readonly frames: readonly Frame[];
}

/** An entry that a room took, and where. */
export interface Sample {
  readonly entry: Entry;
  readonly play: RecentPlay;
  /** Its frame's place in `play`. */
  readonly index: number;
}

/** What a log has in memory, newest first. */
export function* recentPlayOf(log: InputLog): Generator<RecentPlay> {
  for (const segment of log.segments.toReversed())
    yield {
      saved: segment.game === log.game ? segment.checkpoint.saved : undefined,
      frames: segment.frames(),
    };
}

/** A few entries of each sort. One of every sort comes before a second of any, so the list may be cut short. */
export function sampleEntries(newestFirst: Iterable<RecentPlay>): Sample[] {
  const sorts = new Map<string, Map<string, Sample>>();
  let [frames, entries] = [0, 0];
  for (const play of newestFirst) {
    for (const [index, frame] of play.frames.entries()) {
      for (const entry of frame.entries) {
        const label = labelEntry(entry);
        const sort = sorts.get(label) ?? new Map<string, Sample>();
        sorts.set(label, sort);
        if (entry.kind !== "input") entries++;
        if (sort.size === SAMPLES_PER_LABEL) continue;
        const json = JSON.stringify(entry);
        if (!sort.has(json)) sort.set(json, { entry, play, index });
      }
      entries += Number(frame.entries.length > 0);
    }
    frames += play.frames.length;
    if (frames >= MOST_FRAMES || entries >= MOST_ENTRIES) break;
  }
  const lists = [...sorts.values()].map((sort) => [...sort.values()]);
  return Array.from({ length: SAMPLES_PER_LABEL }, (_, at) => lists.flatMap((list) => list[at] ?? [])).flat();
}

/** The sort of an entry, such as `the event { type: "buy", item }`. It gives no value but the first word and flags. */
export function labelEntry(entry: Entry): string {
  if (entry.kind === "reply")
    return `a reply to ${JSON.stringify(entry.name)}${entry.error === undefined ? "" : " with an error"}`;
  if (entry.kind !== "event" && entry.kind !== "input") return `a ${entry.kind}`;
  const { kind, data } = entry;
  const isWord = (value: unknown): boolean => typeof value === "string" && WORD.test(value);
  if (Array.isArray(data)) return `the ${kind} ${isWord(data[0]) ? `"${data[0]}"` : "[…]"}`;
  if (typeof data !== "object" || data === null)
    return `the ${kind} ${isWord(data) || data === null ? JSON.stringify(data) : `(a ${typeof data})`}`;
  const members = Object.entries(data).filter(([key]) => WORD.test(key));
  const name = members.find(([, value]) => isWord(value));
  const shown = members
    .slice(0, 8)
    .map(([key, value]) => (key === name?.[0] || value === true ? `${key}: ${JSON.stringify(value)}` : key));
  return `the ${kind} { ${shown.join(", ")} }`;
}
