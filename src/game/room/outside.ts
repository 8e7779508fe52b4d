/**
 * The types of what a room exchanges with the world outside: the fourth argument of `Room`. Each member is optional.
 * @example type Outside = { profile: Hero; requests: { buy(order: { item: string }): { price: number } } };
 */
export interface Outside {
  /** By name: what `ctx.request` gives the handler, and what that returns. */
  readonly requests?: object;
  /** `join.profile`, and what `ctx.saveProfile` takes. */
  readonly profile?: unknown;
  /** `join.transfer`, and the `data` of `ctx.transfer`. */
  readonly transfer?: unknown;
  /** What `ctx.end` announces, and so `client.result`. */
  readonly announce?: unknown;
}

/** One member of an `Outside`, or `unknown` if it is left out. */
export type Declared<Types, Name extends keyof Outside> = Name extends keyof Types ? Types[Name] : unknown;

/** By name, a request's `[data, answer]`. */
export type RequestsOf<Types> = Types extends { requests: infer Requests }
  ? {
      [Name in keyof Requests & string]: Requests[Name] extends (data: infer Data) => infer Answer
        ? [data: Data, answer: Awaited<Answer>]
        : never;
    }
  : Record<string, [data: unknown, answer: unknown]>;

/** The answer to a request, or the news that a transfer failed. */
export type ReplyInput<Types> = { kind: "reply"; id: string } & (
  | { name: (keyof RequestsOf<Types> & string) | "transfer"; data?: undefined; error: string }
  | {
      [Name in keyof RequestsOf<Types> & string]: {
        name: Name;
        data: RequestsOf<Types>[Name] extends [unknown, infer Answer] ? Answer : never;
        error?: undefined;
      };
    }[keyof RequestsOf<Types> & string]
);

/** The arguments of `ctx.request`. */
export type CallOf<Types> = {
  [Name in keyof RequestsOf<Types>]: RequestsOf<Types>[Name] extends [infer Data, unknown]
    ? undefined extends Data
      ? [name: Name, data?: Data]
      : [name: Name, data: Data]
    : never;
}[keyof RequestsOf<Types> & string];
