import { TickworkError } from "../../core/errors.ts";
import { asPayload } from "../../core/protocol/payload.ts";
import { type LeaveReason, SERVER_ID } from "../../core/simulation/frame.ts";
import type { InputClass } from "../../game/world/inputs/input-registry.ts";
import type { HookContext, Player } from "../hooks.ts";
import type { GameRooms } from "./game-rooms.ts";
import { postMail } from "./mail.ts";
import type { OwnedRoom } from "./owned-room.ts";
import { labelOf } from "./room-key.ts";
import type { Services } from "./services.ts";

/** Calls the author's hooks for what happens in one game's rooms. A hook that fails harms nothing. */
export class HookCaller {
  readonly #rooms: GameRooms;
  readonly #services: Services;
  readonly #contexts = new WeakMap<OwnedRoom, HookContext>();

  constructor(rooms: GameRooms, services: Services) {
    this.#rooms = rooms;
    this.#services = services;
  }

  joined(room: OwnedRoom, player: Player): void {
    const hook = this.#rooms.options.hooks?.onPlayerJoin;
    if (hook) this.#safely(room, () => hook(this.#contextOf(room), player));
  }

  left(room: OwnedRoom, player: Player, reason: LeaveReason): void {
    const hook = this.#rooms.options.hooks?.onPlayerLeave;
    if (hook) this.#safely(room, () => hook(this.#contextOf(room), player, reason));
  }

  /** Whether `onInput` lets a payload into the log. */
  allows(room: OwnedRoom, player: Player, lane: "input" | "event", sent: unknown): boolean {
    const payload = structuredClone(sent);
    const isWorld = room.status.settings.kind === "world";
    const named = !isWorld
      ? [[lane, payload]]
      : lane === "event"
        ? [payload]
        : Object.entries(payload as object);
    return (named as [string, unknown][]).every(([name, data]) => {
      const answer: unknown = this.#rooms.options.hooks?.onInput?.(
        this.#contextOf(room),
        { ...player },
        { name, data },
      );
      if (!(answer instanceof Promise)) return answer !== false;
      this.#safely(room, () => answer);
      throw new TickworkError(
        "bad-config",
        "onInput must answer at once, and it returned a promise. Remove `async`; it can still start work that it does not wait for.",
      );
    });
  }

  /** A hook's context can outlast the room's stay in memory, and even the room, whose key is then another's. */
  forward(room: Pick<OwnedRoom, "id" | "name">, event: unknown): void {
    this.#safely(room, async () => {
      if ((await this.#services.store.locate(room.name))?.id === room.id)
        await postMail(room.name, event, this.#rooms.loaded.game, this.#services);
    });
  }

  #contextOf(room: OwnedRoom): HookContext {
    const context: HookContext = this.#contexts.get(room) ?? {
      key: room.name.key,
      server: this.#services.server,
      get tick() {
        return room.tick;
      },
      emitServerEvent: (input: InputClass | string, data: object = {}) => {
        const { game, bundle } = this.#rooms.loaded;
        const event = asPayload(
          [typeof input === "string" ? input : input.schemaName, data],
          "event",
          this.#services.limits,
        );
        // So that a mistake throws at the call. A room on old code checks it for itself.
        if (room.status.code === bundle.hash) game.validateInput("event", SERVER_ID, event);
        room.command({ kind: "event", event });
      },
    };
    this.#contexts.set(room, context);
    return context;
  }

  #safely({ name }: Pick<OwnedRoom, "name">, hook: () => unknown): void {
    (async () => hook())().catch((thrown) =>
      this.#rooms.faults.recordHook(`${labelOf(name)}: a hook threw`, thrown),
    );
  }
}
