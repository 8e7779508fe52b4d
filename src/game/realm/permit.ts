/** What stands in for the clock and `Math.random` at the few moments when game code may use them. */
export interface Permit {
  random(): number;
  /** Whether the machine's clock, time zone and locale may be read. If not, time stands at zero. */
  readonly realClock: boolean;
}

/** Gives the permit in force: none in a tick. */
export type CurrentPermit = () => Permit | undefined;
