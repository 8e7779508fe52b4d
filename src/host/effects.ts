import { effectsIn } from "../core/simulation/effect.ts";
import type { TickResult } from "./authority.ts";
import type { Host } from "./host.ts";
import type { JournalWriter } from "./journal-writer.ts";

/** Does what a tick that is in the log has asked of the server. */
export function applyEffects(host: Host, journal: JournalWriter, result: TickResult, nowMs: number): void {
  const { roster } = host;
  for (const [index, effect] of effectsIn(result.emitted).entries()) {
    const serial = `${result.frame.tick}-${index}`;
    if (effect.kind === "report") journal.addOutput({ ...effect, serial });
    else if (effect.kind === "kick") roster.kick(effect.peer, effect, nowMs);
    else if (effect.kind === "end" && host.phase !== "ended") {
      roster.announcement = effect.announce;
      host.end(effect.data);
    }
  }
}
