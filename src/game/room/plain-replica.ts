import { hashJson } from "../../core/codec/json-hash.ts";
import { TreeDecoder } from "../../core/codec/tree-decoder.ts";
import type { Replica } from "../../core/simulation/simulation.ts";

/** A client's copy of a room's state, or of its view of it. It takes only plain data, until it is given to `enrich`. */
export class PlainReplica<State = unknown> extends TreeDecoder implements Replica<State> {
  hashOf: (state: unknown) => number = hashJson;

  /** A new value after each change, which shares its unchanged parts with the one before. */
  get state(): State {
    return this.value as State;
  }

  hash(): number {
    return this.hashOf(this.value);
  }
}
