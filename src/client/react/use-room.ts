import { useInsertionEffect, useMemo, useRef, useSyncExternalStore } from "react";
import type { Client, Token } from "../client.ts";
import type { ConnectOptions, OptionsWithClasses } from "../connect.ts";
import type { ActionOf, BareViewOf, CmdOf, ViewOf } from "../game-types.ts";
import { createRoomHandle, type RoomHandle, type RoomSnapshot } from "./room-handle.ts";
import { sameData } from "./same-data.ts";

/** What `useRoom` returns. `send`, `sendEvent` and `follow` keep their identity for as long as the room is the same. */
export interface RoomView<State, Cmd, Selected = State, Action = unknown>
  extends Omit<RoomSnapshot<State, Cmd, Action>, "state">,
    Pick<RoomHandle<State, Cmd, Action>, "send" | "sendEvent" | "follow"> {
  /** The state, or what the selector took from it. `undefined` until the player is admitted. */
  readonly state: Selected | undefined;
  /** Lets other components use this same connection. */
  readonly handle: RoomHandle<State, Cmd, Action>;
}

/** Picks what a component shows. The client is there for its `id`, `tick` and `stats`. */
type Selector<State, Cmd, Selected> = (state: State, client: Client<State, Cmd>) => Selected;

/**
 * Keeps the handle's room joined while the component is mounted. With a selector, the component renders
 * only when the selected data or the connection's status changes; without one, after every update.
 * @example const { state: shipCount, status } = useRoom(handle, (state) => state.ships.length);
 */
export function useRoom<State, Cmd, Selected = State, Action = unknown>(
  handle: RoomHandle<State, Cmd, Action>,
  select?: Selector<State, Cmd, Selected>,
): RoomView<State, Cmd, Selected, Action>;
/** Joins as a player of this component's own, with the room's `classes`. */
export function useRoom<Game = unknown>(
  url: string | URL | undefined,
  options: OptionsWithClasses,
): RoomView<ViewOf<Game>, CmdOf<Game>, ViewOf<Game>, ActionOf<Game>>;
/** Joins as a player of this component's own, with the arguments of `connect`. When they change, so does the room. */
export function useRoom<Game = unknown>(
  url?: string | URL,
  options?: ConnectOptions,
): RoomView<BareViewOf<Game>, CmdOf<Game>, BareViewOf<Game>, ActionOf<Game>>;
export function useRoom(
  target?: RoomHandle | string | URL,
  detail?: Selector<unknown, unknown, unknown> | ConnectOptions,
): RoomView<unknown, unknown> {
  const select = typeof detail === "function" ? detail : undefined;
  const options = typeof detail === "function" ? undefined : detail;
  const source = target instanceof URL ? target.href : target;
  // A function that is written inline sees only its own render's variables, so the latest is the one to call.
  const latest = useRef(options);
  useInsertionEffect(() => {
    latest.current = options;
  });
  const freshToken = (): ReturnType<Exclude<Token, string>> =>
    typeof latest.current?.token === "function" ? latest.current.token() : latest.current?.token;
  const token = typeof options?.token === "function" ? freshToken : options?.token;
  const onOutdated = (): void => latest.current?.onOutdated?.();
  // biome-ignore lint/correctness/useExhaustiveDependencies: options are written inline, so their contents count.
  const handle = useMemo(
    () => (typeof source === "object" ? source : createRoomHandle(source, { ...options, token, onOutdated })),
    [source, JSON.stringify(options)],
  );
  const last = useRef<{ snapshot: unknown; select: unknown; view: RoomView<unknown, unknown> }>(undefined);

  function getView(): RoomView<unknown, unknown> {
    const snapshot = handle.getSnapshot();
    const cached = last.current;
    if (cached?.snapshot === snapshot && cached.select === select) return cached.view;
    const { client, state } = snapshot;
    const { send, sendEvent, follow } = handle;
    const selected = select && client && state !== undefined ? select(state, client) : state;
    // A world changes in place, so a whole state that looks the same may not be.
    const kept = select && cached && sameData(cached.view.state, selected) ? cached.view : undefined;
    const fresh = { ...snapshot, state: kept ? kept.state : selected, handle, send, sendEvent, follow };
    const view = kept && sameData(kept, fresh) ? kept : fresh;
    last.current = { snapshot, select, view };
    return view;
  }

  return useSyncExternalStore(handle.subscribe, getView, getView);
}
