import { type Frame, nowOf } from "../../../core/simulation/frame.ts";
import type { RewindListener } from "../../../core/simulation/simulation.ts";
import type { SeenWorld } from "./seen-world.ts";

/** What a world's running tick knows of the clock, of players' links and of their screens. */
export class Surroundings {
  /** A runner has none. */
  frame: Frame | undefined;
  slotOf: (id: string) => number | undefined = () => undefined;
  readsOnline = false;
  /** Set in a world that has a `history`. */
  seenAt: ((behind: number | undefined) => SeenWorld) | undefined;
  onRewind: RewindListener | undefined;
  #slots: { readonly of: object; readonly online: ReadonlySet<number | undefined> } | undefined;

  get now(): number {
    return this.frame ? nowOf(this.frame) : 0;
  }

  isOnline(slot: number): boolean {
    const { frame } = this;
    this.readsOnline = true;
    if (!frame?.facts?.online) return true;
    if (this.#slots?.of !== frame) {
      const slots = [...frame.facts.online].map((who) => (typeof who === "number" ? who : this.slotOf(who)));
      this.#slots = { of: frame, online: new Set(slots) };
    }
    return slot !== undefined && this.#slots.online.has(slot);
  }
}
