import { ECSSignal, Signal } from "tickwork";

/** Somebody kicked the ball. */
@ECSSignal()
export class Kicked extends Signal<{ seat: number }> {}

/** A side scored. */
@ECSSignal()
export class Scored extends Signal<{ side: number }> {}
