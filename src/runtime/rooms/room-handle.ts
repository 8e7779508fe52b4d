import type { StateOf } from "../../client/game-types.ts";
import { toJson } from "../../core/codec/plain.ts";
import { TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { checkKick, type KickOptions } from "../../core/simulation/effect.ts";
import type { Acceptor } from "../admission/acceptor.ts";
import { isPlayerId } from "../admission/player-id.ts";
import { fromBase64 } from "../base64.ts";
import { exportLive } from "../maintenance/recordings.ts";
import { loadStoredCode } from "../runner/bundle-cache.ts";
import type { Runtime } from "../runtime.ts";
import { checkCapacity } from "./capacity.ts";
import type { Creation, Opened } from "./game-rooms.ts";
import { postMail } from "./mail.ts";
import { OwnedRoom } from "./owned-room.ts";
import { checkKey, labelOf } from "./room-key.ts";

/** One room, wherever in the cluster it is. */
export interface RoomHandle<Game = unknown> {
  /**
   * Gives the game an event from `"@server"`; for a world, `[inputName, fields]`. Once this resolves the event is
   * durable, and a tick will take it exactly once unless the room ends first. The room must exist.
   * @example await server.room("town", "square").send({ type: "storm" });
   */
  send(data: unknown): Promise<void>;
  /**
   * Makes the room, unless it exists. Says whether it did. The places of the `roster` are kept for 20 s.
   * At `limits.rooms` it throws `"too-many-rooms"`.
   * @example await server.room("chess", "final").create({ roster: [{ id: "ann" }, { id: "bob" }] });
   */
  create(creation?: Creation): Promise<boolean>;
  /**
   * A copy of the room's whole state, hidden parts included: a room's plain data, or a world's `Core`.
   * @example const { score } = await server.room<typeof room>("duel", "final").state();
   */
  state(): Promise<StateOf<Game>>;
  /**
   * Removes a player or a spectator, who reads the `reason`. A ban holds though they are not there. Once this
   * resolves, no crash undoes it.
   * @example await server.room("town", "square").kick(id, { reason: "Spam", banMs: 600_000 });
   */
  kick(id: string, options?: KickOptions): Promise<void>;
  /**
   * Ends the room. The game gets a last tick with `closing`, unless the room is stopped or cannot be resumed.
   * It throws `"not-here"` if another node is running the room.
   * @example await server.room("chess", "final").end();
   */
  end(): Promise<void>;
  /**
   * A replay file of the latest room to have had this key, ended or not. It holds all of the room's secrets.
   * @example await writeFile("final.replay", await server.room("chess", "final").recording());
   */
  recording(): Promise<Uint8Array>;
}

export function roomHandle<Game>(runtime: Runtime<Acceptor>, game: string, key: string): RoomHandle<Game> {
  const { services } = runtime;
  const { node, limits, calls } = services;
  const rooms = runtime.game(game);
  checkKey(key);
  const name = { game: rooms.name, key };
  return {
    send: (data) => postMail(name, data, rooms.loaded.game, services),

    async create(creation = {}) {
      const plain: Creation = JSON.parse(toJson(creation, "creation"));
      checkRoster(plain);
      if (await node.store.locate(name)) return false;
      let isTaker = false;
      const room = await rooms.open(key, { ...plain, isKept: true }, () => {
        checkCapacity(runtime.games, limits);
        isTaker = true;
      });
      await node.flush();
      if (node.failure) throw new TickworkError("store-failed", node.failure);
      if (!(isTaker && room instanceof OwnedRoom && room.isNew)) return false;
      // Otherwise its worker died first.
      return room.isWritten || roomHandle(runtime, game, key).create(creation);
    },

    async state() {
      const { code, saved } = await calls.ask(name, { kind: "state" });
      const { loaded } =
        code === rooms.bundle.hash ? rooms : await loadStoredCode(node.store, code, services);
      // The seed is the room's secret, and nothing is drawn here.
      const copy = loaded.open({ limits }).restore(new Uint8Array(16), fromBase64(saved));
      copy.dispose();
      return copy.state as StateOf<Game>;
    },

    async kick(id, options) {
      await calls.ask(name, { kind: "kick", player: id, ...checkKick(isPlayerId(id), options) });
    },

    recording: () => exportLive(node, name),

    async end() {
      const discardIfStopped = (thrown: unknown): Promise<Opened> =>
        thrown instanceof Refusal && thrown.code === "room-stopped"
          ? rooms.discard(key)
          : Promise.reject(thrown);
      for (;;) {
        const room = await rooms.open(key).catch(discardIfStopped);
        if (room && "owner" in room) {
          const where = room.owner.url ?? "another node";
          throw new TickworkError("not-here", `${labelOf(name)} is on ${where}. End it there.`);
        }
        if (!room || (await room.end())) return;
      }
    },
  };
}

function checkRoster({ roster = [] }: Creation): void {
  if (Array.isArray(roster) && roster.every((player) => isPlayerId(player?.id))) return;
  throw new TickworkError(
    "bad-roster",
    'A roster lists players by their ids, as in [{ id: "ann" }, { id: "bob" }].',
  );
}
