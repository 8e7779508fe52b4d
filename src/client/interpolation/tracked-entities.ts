import { proxySafe } from "../proxy-safe.ts";
import type { Output } from "./snapshot-buffer.ts";

/** The entities of a track in one frame. Who came and went is worked out only for renderers that ask. */
export class TrackedEntities {
  entities: readonly Output[] = [];
  #before = this.entities;
  #added: readonly Output[] | undefined;
  #removed: readonly Output[] | undefined;

  constructor() {
    proxySafe(this);
  }

  get added(): readonly Output[] {
    this.#added ??= without(this.entities, this.#before);
    return this.#added;
  }

  get removed(): readonly Output[] {
    this.#removed ??= without(this.#before, this.entities);
    return this.#removed;
  }

  show(entities: readonly Output[]): void {
    this.#before = this.entities;
    this.entities = entities;
    this.#added = this.#removed = undefined;
  }
}

function without(all: readonly Output[], unwanted: readonly Output[]): Output[] {
  if (all === unwanted) return [];
  const known = new Set(unwanted);
  return all.filter((output) => !known.has(output));
}
