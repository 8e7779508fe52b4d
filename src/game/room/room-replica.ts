import type { Classes } from "../../core/codec/kinds.ts";
import { hashPlain } from "../../core/codec/plain-hash.ts";
import { RichReader } from "../../core/codec/rich-reader.ts";
import { copyOf } from "../../core/codec/tree-copy.ts";
import { PlainReplica } from "./plain-replica.ts";

/** A replica that takes any state from the start. */
export class RoomReplica<State = unknown> extends PlainReplica<State> {
  constructor(classes?: Classes) {
    super();
    enrich(this, classes);
  }

  /** The state as it was sent, whatever has been done to `state`, in objects that nothing else holds. */
  copy(): unknown {
    const { tree } = this;
    return tree ? copyOf(tree) : structuredClone(this.value);
  }

  override hash(): number {
    return hashPlain(this.copy());
  }
}

/** Lets a replica take any state. An instance of a class that is not among `classes` becomes a plain object. */
export function enrich(replica: PlainReplica, classes: Classes = {}): void {
  replica.openReader = (...given) => new RichReader(classes, ...given);
  replica.hashOf = hashPlain;
}
