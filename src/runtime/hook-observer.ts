import { TickworkError } from "../core/errors.ts";
import type { InputClass } from "../game/world/inputs/input-registry.ts";
import type { Host } from "../host/host.ts";
import type { HostObserver } from "../host/observer.ts";
import type { HookContext, RoomHooks } from "./hooks.ts";

export interface HookedRoom {
  readonly key: string;
  host(): Host;
  /** Gives the game an event from the server. */
  send(event: unknown): void;
  report(thrown: unknown): void;
}

/** The part of a host's observer that calls the author's hooks. A hook that fails harms nothing. */
export function observeWithHooks(
  { onPlayerJoin, onPlayerLeave, onInput }: RoomHooks,
  room: HookedRoom,
): Pick<HostObserver, "joined" | "left" | "allows"> {
  const ctx: HookContext = {
    key: room.key,
    get tick() {
      return room.host().tick;
    },
    emitServerEvent(input: InputClass | string, data: object = {}) {
      room.send([typeof input === "string" ? input : input.schemaName, data]);
    },
  };
  const safely = (hook: () => void | Promise<void>): void => void (async () => hook())().catch(room.report);
  const inputsOf = (lane: "input" | "event", data: unknown): [string, unknown][] => {
    if (room.host().settings.kind === "room") return [[lane, data]];
    return lane === "event" ? [data as [string, unknown]] : Object.entries(data as object);
  };
  const isYes = (answer: unknown): boolean => {
    if (!(answer instanceof Promise)) return answer !== false;
    answer.catch(room.report);
    throw new TickworkError(
      "bad-config",
      "onInput must answer at once, and it returned a promise. Remove `async`; it can still start work that it does not wait for.",
    );
  };
  return {
    joined: onPlayerJoin && (({ id, slot }) => safely(() => onPlayerJoin(ctx, { id, slot }))),
    left: onPlayerLeave && (({ id, slot }, reason) => safely(() => onPlayerLeave(ctx, { id, slot }, reason))),
    allows:
      onInput &&
      (({ id, slot }, lane, sent) =>
        inputsOf(lane, structuredClone(sent)).every(([name, data]) =>
          isYes(onInput(ctx, { id, slot }, { name, data })),
        )),
  };
}
