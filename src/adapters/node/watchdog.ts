import { createContext, Script } from "node:vm";
import { HeldOutput } from "./watchdog/held-output.ts";

/** Stops synchronous code that runs too long. Each call starts a thread, so guard a batch of work, not each piece. */
export class Watchdog {
  readonly #slot: { guarded?: () => void } = createContext({});
  readonly #script = new Script("guarded()", { filename: "tickwork-watchdog" });
  readonly #output = new HeldOutput();

  /**
   * Calls `work`, and returns false if it had to be stopped. A stop runs no `catch` or `finally`, so
   * whatever `work` was changing is left half done. What it throws passes through untouched.
   */
  run(timeoutMs: number, work: () => void): boolean {
    let failure: { thrown: unknown } | undefined;
    this.#slot.guarded = () => {
      try {
        work();
      } catch (thrown) {
        failure = { thrown };
      }
    };
    let hasReturned = false;
    this.#output.hold();
    try {
      this.#script.runInContext(this.#slot, { timeout: Math.ceil(timeoutMs), displayErrors: false });
      hasReturned = true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
      throw error;
    } finally {
      this.#slot.guarded = undefined;
      this.#output.release(!hasReturned);
    }
    if (failure) throw failure.thrown;
    return true;
  }
}
