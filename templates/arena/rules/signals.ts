import { ECSSignal, Signal } from "tickwork";

// Signals name seats and not places. A firing whose data changes in a rollback is cancelled and
// announced again, and places change in most rollbacks.

export interface Blow {
  readonly seat: number;
  readonly by: number;
}

@ECSSignal()
export class Hit extends Signal<Blow> {}

@ECSSignal()
export class Destroyed extends Signal<Blow> {}

/** A crate, that is: shards are too many to be worth telling. */
@ECSSignal()
export class Collected extends Signal<{ readonly seat: number; readonly kind: number }> {}
