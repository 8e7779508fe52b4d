import { Refusal } from "../core/protocol/refusal.ts";

const MAX_BANS = 1024;

export type Ban = readonly [id: string, untilMs: number];

/** Who may not join a room, and until when. */
export class BanList {
  /** Oldest first. */
  readonly #untilMs = new Map<string, number>();
  #changes: Ban[] | undefined;

  add(id: string, untilMs: number): void {
    // JSON has no infinity.
    const ban: Ban = [id, Math.min(untilMs, Number.MAX_SAFE_INTEGER)];
    this.restore(ban);
    this.#changes ??= [];
    this.#changes.push(ban);
  }

  /** Throws if the player is banned. */
  check(id: string, nowMs: number): void {
    if ((this.#untilMs.get(id) ?? 0) > nowMs)
      throw new Refusal("banned", "This player is banned from this room.");
  }

  inForce(nowMs: number): Ban[] {
    return [...this.#untilMs].filter(([, untilMs]) => untilMs > nowMs);
  }

  takeChanges(): Ban[] | undefined {
    const changes = this.#changes;
    this.#changes = undefined;
    return changes;
  }

  restore([id, untilMs]: Ban): void {
    this.#untilMs.delete(id);
    this.#untilMs.set(id, untilMs);
    const [oldest] = this.#untilMs.keys();
    if (this.#untilMs.size > MAX_BANS) this.#untilMs.delete(oldest);
  }
}
