import type { TickworkError } from "../../core/errors.ts";
import type { Client, Status, Unsubscribe } from "../client.ts";
import { type ConnectOptions, createClient, type OptionsWithClasses } from "../connect.ts";
import type { ActionOf, BareViewOf, CmdOf, ViewOf } from "../game-types.ts";

/** A connection at one moment. */
export interface RoomSnapshot<State, Cmd, Action = unknown> {
  /** For what the hooks do not cover, such as an interpolator. `undefined` in the first render. */
  readonly client: Client<State, Cmd, Action> | undefined;
  /** `undefined` until the player is admitted, as is `state`. */
  readonly id: string | undefined;
  readonly status: Status;
  readonly error: TickworkError | undefined;
  readonly state: State | undefined;
  /** Whose view a spectator's `state` is. */
  readonly following: string | number | undefined;
}

/** One player's place in one room, shared by the components that use it. */
export interface RoomHandle<State = unknown, Cmd = unknown, Action = unknown> {
  /**
   * The first subscriber joins the room, and the last to unsubscribe leaves it.
   * @example const unsubscribe = handle.subscribe(() => showNotice(handle.getSnapshot().status));
   */
  subscribe(listener: () => void): Unsubscribe;
  /**
   * A new object after each change, and the same one until then.
   * @example const { status } = handle.getSnapshot();
   */
  getSnapshot(): RoomSnapshot<State, Cmd, Action>;
  /**
   * As on a client. With no subscriber there is no connection, and it does nothing.
   * @example handle.send({ dx: 1, dy: 0 });
   */
  send(cmd: Cmd): void;
  /**
   * As on a client. With no subscriber there is no connection, and it does nothing.
   * @example handle.sendEvent({ type: "ready" });
   */
  sendEvent(event: Action): void;
  /**
   * As on a client. With no subscriber there is no connection, and it resolves with `false`.
   * @example <button onClick={() => follow(player.id)}>Watch</button>
   */
  follow(player?: string | number): Promise<boolean>;
}

/** A handle with the room's `classes`. */
export function createRoomHandle<Game = unknown>(
  url: string | URL | undefined,
  options: OptionsWithClasses,
): RoomHandle<ViewOf<Game>, CmdOf<Game>, ActionOf<Game>>;
/**
 * Takes the arguments of `connect`, but connects only while components use it: it is safe to make in a render.
 * @example const arena = createRoomHandle<typeof room>(url, { room: "arena" });
 */
export function createRoomHandle<Game = unknown>(
  url?: string | URL,
  options?: ConnectOptions,
): RoomHandle<BareViewOf<Game>, CmdOf<Game>, ActionOf<Game>>;
export function createRoomHandle<Game = unknown>(
  url?: string | URL,
  options?: ConnectOptions,
): RoomHandle<ViewOf<Game>, CmdOf<Game>, ActionOf<Game>> {
  type Snapshot = RoomSnapshot<ViewOf<Game>, CmdOf<Game>, ActionOf<Game>>;
  const idle: Snapshot = {
    client: undefined,
    id: undefined,
    status: "connecting",
    error: undefined,
    state: undefined,
    following: undefined,
  };
  const subscriptions = new Set<{ listener: () => void }>();
  let snapshot = idle;

  function publish(client: Client<ViewOf<Game>, CmdOf<Game>, ActionOf<Game>>): void {
    const { id, status, error, state, following } = client;
    snapshot = { client, id: id || undefined, status, error, state, following };
    for (const { listener } of subscriptions) listener();
  }

  function join(): void {
    const client = createClient<Game>(url, options as OptionsWithClasses);
    const onChange = (): void => {
      if (snapshot.client === client) publish(client);
    };
    client.on("state", onChange);
    client.on("status", onChange);
    publish(client);
  }

  function leaveIfUnused(): void {
    if (subscriptions.size > 0) return;
    const { client } = snapshot;
    snapshot = idle;
    client?.leave();
  }

  return {
    subscribe(listener) {
      if (!snapshot.client) join();
      const subscription = { listener };
      subscriptions.add(subscription);
      return () => {
        subscriptions.delete(subscription);
        // StrictMode, and a commit that swaps one user for another, subscribe again before this runs.
        queueMicrotask(leaveIfUnused);
      };
    },
    getSnapshot: () => snapshot,
    send: (cmd) => snapshot.client?.send(cmd),
    sendEvent: (event) => snapshot.client?.sendEvent(event),
    follow: async (player) => snapshot.client?.follow(player) ?? false,
  };
}
