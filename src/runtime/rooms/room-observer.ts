import type { Host } from "../../host/host.ts";
import type { HostObserver } from "../../host/observer.ts";
import { observeWithHooks } from "../hook-observer.ts";
import type { GameRooms } from "./game-rooms.ts";
import { labelOf } from "./live-room.ts";
import { postMail } from "./mail.ts";
import { savesAccounts } from "./seat-entries.ts";
import type { Services } from "./services.ts";

/** Connects one room's host to the log and to the author's hooks. */
export function observeRoom(
  rooms: GameRooms,
  { key, id, host }: { readonly key: string; readonly id: string; host(): Host },
  services: Services,
): HostObserver {
  const name = { game: rooms.name, key };
  const label = labelOf(name);
  const report = (thrown: unknown): void => rooms.faults.recordHook(`${label}: a hook threw`, thrown);
  /** A hook's context can outlast the room's stay in memory, and even the room, whose key is then another's. */
  const forward = async (event: unknown): Promise<void> => {
    if ((await services.node.store.locate(name))?.id === id)
      await postMail(name, event, rooms.code.game, services);
  };
  const hooked = observeWithHooks(rooms.options.hooks ?? {}, {
    key,
    host,
    report,
    send: (event) => {
      if (host().phase === "closed") forward(structuredClone(event)).catch(report);
      else if (host().phase !== "ended") host().sendServerEvent(event);
      services.scheduler.wake(host());
    },
  });
  return {
    fault: ({ tick, thrown, sender }) => {
      const text = (rooms.rooms.get(key)?.code ?? rooms.code).loaded.describe(thrown);
      rooms.faults.record(`${label}, tick ${tick}${sender ? `, from ${sender}` : ""}`, text);
      rooms.onIncident?.({ kind: "fault", key, tick, sender, text });
    },
    stopped: ({ message: text }) => {
      services.logger.error(`${label}: ${text}`);
      rooms.onIncident?.({ kind: "stopped", key, tick: host().tick, text });
    },
    desync: (sender, text) => {
      rooms.faults.record(`${label}: ${sender} was healed, and reports`, JSON.stringify(text));
      rooms.onIncident?.({ kind: "desync", key, tick: host().tick, sender, text });
    },
    ...hooked,
    ...(savesAccounts(rooms.options) && {
      joined: (player) => {
        rooms.rooms.get(key)?.seats?.joined(player.id);
        hooked.joined?.(player);
      },
      left: (player, reason) => {
        rooms.rooms.get(key)?.seats?.left(player.id);
        hooked.left?.(player, reason);
      },
    }),
  };
}
