import type { Logger } from "../../runtime/logger.ts";
import type { IncidentEntry, IncidentsView } from "./api.ts";

const MOST_ENTRIES = 200;
const MAX_TEXT_LENGTH = 4000;

type Note = Omit<IncidentEntry, "id" | "atMs" | "count" | "isUndone">;

/** Faults, desyncs and the doctor's verdicts, kept for the page. */
export class IncidentLog {
  /** Oldest first, by what makes two of them the same. */
  readonly #entries = new Map<string, IncidentEntry>();
  #revision = 0;

  add(note: Note): void {
    const text = note.text.slice(0, MAX_TEXT_LENGTH);
    const id = ++this.#revision;
    // A fault's message often holds a changing number. Each verdict is news.
    const likeness = note.kind === "verdict" ? id : text.replace(/^.*/, (line) => line.replace(/\d+/g, "0"));
    const key = JSON.stringify([note.kind, note.game, note.roomId, likeness]);
    const earlier = this.#entries.get(key);
    this.#entries.delete(key);
    this.#entries.set(key, {
      ...note,
      text,
      id: earlier?.id ?? id,
      atMs: Date.now(),
      count: (earlier?.count ?? 0) + 1,
    });
    const [oldest] = this.#entries.keys();
    if (this.#entries.size > MOST_ENTRIES) this.#entries.delete(oldest);
  }

  /** An Apply has replaced a room's ticks after this one. */
  undo(roomId: string, afterTick: number): void {
    for (const [key, entry] of this.#entries)
      if (entry.roomId === roomId && (entry.tick ?? -1) > afterTick)
        this.#entries.set(key, { ...entry, isUndone: true });
    this.#revision++;
  }

  clear(): void {
    this.#entries.clear();
    this.#revision++;
  }

  read(knownRevision: number): IncidentsView {
    const revision = this.#revision;
    return revision === knownRevision
      ? { revision }
      : { revision, entries: [...this.#entries.values()].reverse() };
  }

  /** A logger for what the doctor says of a game, or of them all, which also keeps it here. */
  doctorLogger(game: string | undefined, logger: Logger): Logger {
    const tee = (level: keyof Logger, kind: Note["kind"]) => (text: string) => {
      logger[level](text);
      this.add({ kind, game, text });
    };
    return { info: tee("info", "verdict"), warn: tee("warn", "verdict"), error: tee("error", "rejection") };
  }
}
