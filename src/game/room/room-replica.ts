import { hashPlain } from "../../core/codec/plain-hash.ts";
import { TreeDecoder } from "../../core/codec/tree-decoder.ts";
import type { Replica } from "../../core/simulation/simulation.ts";

/** A client's copy of a room's state, or of its view of it. */
export class RoomReplica<State = unknown> extends TreeDecoder implements Replica<State> {
  /** A new value after each change, which shares its unchanged parts with the one before. */
  get state(): State {
    return this.value as State;
  }

  hash(): number {
    return hashPlain(this.copy());
  }
}
