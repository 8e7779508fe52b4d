import type { Ctx } from "../game/room/contract.ts";
import type { Declared, Outside } from "../game/room/outside.ts";

/** The state of a game, given `typeof room`, `typeof world`, or the state's own type. */
export type StateOf<Game> = Game extends { runner: new () => { Core: infer Core } }
  ? Core
  : Game extends { tick(...parameters: never[]): infer State }
    ? State
    : Game;

/** What a client is sent: what the room's `view` returns, if it has one, and otherwise the state. */
export type ViewOf<Game> = Game extends { view(...parameters: never[]): infer View } ? View : StateOf<Game>;

/** What a client that passes no `classes` has: in a room that lists some and that it only follows, no methods. */
export type BareViewOf<Game> = Game extends { predict: true } | { sync: "rollback" }
  ? ViewOf<Game>
  : Game extends { classes: object; tick: unknown }
    ? WithoutMethods<ViewOf<Game>>
    : ViewOf<Game>;

type WithoutMethods<Value> = Value extends Date | ArrayBufferView | string | number | boolean | bigint
  ? Value
  : Value extends ReadonlyMap<infer Key, infer Item>
    ? Map<Key, WithoutMethods<Item>>
    : Value extends ReadonlySet<infer Item>
      ? Set<WithoutMethods<Item>>
      : Value extends readonly unknown[]
        ? { [At in keyof Value]: WithoutMethods<Value[At]> }
        : Value extends object
          ? {
              [Key in keyof Value as Value[Key] extends (...args: never) => unknown
                ? never
                : Key]: WithoutMethods<Value[Key]>;
            }
          : Value;

/** What `send` takes in a game, given `typeof room`. */
export type CmdOf<Game> = DataOf<Game, "input">;

/** What `sendEvent` takes in a game, given `typeof room`. */
export type ActionOf<Game> = DataOf<Game, "event">;

/** What `client.result` is in a game, given `typeof room`. */
export type ResultOf<Game> = Declared<OutsideOf<Game>, "announce">;

/** The fourth argument of a game's `Room`, if its `tick` takes a `ctx`. */
export type OutsideOf<Game> = Game extends { tick(state: never, inputs: never, ctx: infer Context): unknown }
  ? Context extends Ctx<infer Types>
    ? Types
    : Outside
  : Outside;

type DataOf<Game, Kind> = Game extends { tick(state: never, inputs: (infer Entry)[], ctx: never): unknown }
  ? Extract<Entry, { kind: Kind }> extends { data: infer Data }
    ? Data
    : unknown
  : unknown;
