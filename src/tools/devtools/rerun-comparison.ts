import { TickworkError } from "../../core/errors.ts";
import type { Played, ReplayCursor } from "../../core/journal/replay-cursor.ts";
import { effectsIn } from "../../core/simulation/effect.ts";
import type { Emitted } from "../../core/simulation/frame.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import { addressToPeers } from "../../core/simulation/slot-address.ts";
import type { RerunView, TickNote } from "./api.ts";
import { isPresence, type RerunTick } from "./rerun-simulation.ts";
import { textOf } from "./state-tree.ts";

/** Follows a rerun beside its recording, and finds what to tell the author. */
export class RerunComparison {
  #difference: RerunView["difference"];
  #fault: RerunView["fault"];
  #mended: RerunView["mended"];
  /** The first tick of each, by its text. */
  readonly #notes = new Map<string, number>();

  constructor(
    private readonly simulation: Simulation,
    private readonly recorded: ReplayCursor,
    private readonly describe: (thrown: unknown) => string,
  ) {}

  get findings(): Pick<RerunView, "difference" | "fault" | "mended" | "notes"> {
    const notes = [...this.#notes].map(([text, tick]): TickNote => ({ tick, text }));
    return { difference: this.#difference, fault: this.#fault, mended: this.#mended, notes };
  }

  /** Call it when both have run the tick. */
  compare({ frame: { tick }, emitted, failure }: RerunTick, played: Played): void {
    if (failure) {
      const first = this.#fault ?? { tick, text: this.describe(failure.thrown), count: 0 };
      this.#fault = { ...first, count: first.count + 1 };
    } else if (played.frame.skipped || played.frame.rejected) {
      this.#mended = { tick: this.#mended?.tick ?? tick, count: (this.#mended?.count ?? 0) + 1 };
      for (const { entry } of played.frame.rejected ?? []) {
        if (!isPresence(entry)) continue;
        const fate = entry.kind === "join" ? "its player was turned away" : "the room offers it to new code";
        this.#note(tick, `A ${entry.kind} that threw stays out of the rerun, as ${fate}.`);
      }
    }
    const sent = addressToPeers(emitted, this.simulation, this.recorded.present);
    for (const { kind } of effectsIn(missingFrom(played.emitted, sent)))
      if (kind !== "timer")
        this.#note(tick, `The rerun has a new "${kind}", which Apply does not carry out.`);
    if (this.#difference) return;
    const text = this.#describeState() ?? describeEmitted(sent, played.emitted);
    if (text !== undefined) this.#difference = { tick, text };
  }

  #note(tick: number, text: string): void {
    if (!this.#notes.has(text)) this.#notes.set(text, tick);
  }

  #describeState(): string | undefined {
    const [rerun, recorded] = [this.simulation, this.recorded.simulation];
    if (rerun.hash() === recorded.hash()) return undefined;
    try {
      const text = rerun.describeDifference(recorded) ?? "the hashes differ";
      return text.replace(/\bhere\b/, "in the rerun").replace(/\bthere\b(?!.*\bthere\b)/, "in the recording");
    } catch (error) {
      if (error instanceof TickworkError && error.code === "other-schema")
        return "the schema or the config has changed";
      throw error;
    }
  }
}

function describeEmitted(rerun: readonly Emitted[], recorded: readonly Emitted[]): string | undefined {
  const show = (event?: Emitted): string =>
    event ? `${textOf(JSON.parse(event.json))} to ${event.to ?? "everyone"}` : "nothing more";
  for (let at = 0; at < Math.max(rerun.length, recorded.length); at++) {
    const [now, then] = [rerun.at(at), recorded.at(at)];
    if (now?.json !== then?.json || now?.to !== then?.to)
      return `it emits ${show(now)} in the rerun and ${show(then)} in the recording`;
  }
  return undefined;
}

function missingFrom(known: readonly Emitted[], events: readonly Emitted[]): Emitted[] {
  const texts = new Set(known.map(({ json }) => json));
  return events.filter(({ json }) => !texts.has(json));
}
