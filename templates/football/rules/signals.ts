import { ECSSignal, Signal } from "tickwork";

/** Somebody kicked the ball. */
@ECSSignal()
export class Kicked extends Signal<{ seat: number }> {}

/** A side scored. */
@ECSSignal()
export class Scored extends Signal<{ side: number }> {}

/** The ball was dead, and has been dropped here. */
@ECSSignal()
export class Dropped extends Signal<{ x: number; y: number }> {}
