/** The state of a game, given `typeof room`, `typeof world`, or the state's own type. */
export type StateOf<Game> = Game extends { runner: new () => { Core: infer Core } }
  ? Core
  : Game extends { tick(...parameters: never[]): infer State }
    ? State
    : Game;

/** What a client is sent: what the room's `view` returns, if it has one, and otherwise the state. */
export type ViewOf<Game> = Game extends { view(...parameters: never[]): infer View } ? View : StateOf<Game>;

/** What `send` takes in a game, given `typeof room`. */
export type CmdOf<Game> = DataOf<Game, "input">;

/** What `sendEvent` takes in a game, given `typeof room`. */
export type ActionOf<Game> = DataOf<Game, "event">;

type DataOf<Game, Kind> = Game extends { tick(state: never, inputs: (infer Entry)[], ctx: never): unknown }
  ? Extract<Entry, { kind: Kind }> extends { data: infer Data }
    ? Data
    : unknown
  : unknown;
