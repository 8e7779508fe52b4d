import { TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Acceptor } from "../admission/acceptor.ts";
import { askPolicy, optionsFor } from "../admission/policy.ts";
import type { ClusterNode } from "../cluster/node.ts";
import { NodeCalls } from "../cluster/node-calls.ts";
import { eligibleNodes, Placement } from "../cluster/placement.ts";
import { readReservation } from "../matchmaking/reservation.ts";
import type { Ports } from "../ports.ts";
import type { AnswerTo, RoomCall } from "../runner/room-call.ts";
import type { Runtime } from "../runtime.ts";
import type { RoomName } from "../store.ts";
import { sleep } from "../timers.ts";
import { checkCapacity } from "./capacity.ts";
import type { Creation, GameRooms } from "./game-rooms.ts";
import type { OwnedRoom } from "./owned-room.ts";
import { noSuchRoom, unknownGame } from "./room-key.ts";

/** Long enough for a dead node's rooms to be taken up. */
const PATIENCE_MS = 10_000;
const RETRY_MS = 50;

/** Brings a call to a room, on whichever node it is. One that no node has is taken up first. */
export class RoomCalls {
  readonly nodes: NodeCalls<{ readonly name: RoomName; readonly call: RoomCall }>;
  readonly #runtime: Runtime<Acceptor>;
  readonly #placement = new Placement();

  constructor(runtime: Runtime<Acceptor>, ports: Ports, node: ClusterNode) {
    this.#runtime = runtime;
    this.nodes = new NodeCalls(ports, node, ({ name, call }) => this.#answer(name, call));
  }

  /** Goes on trying while the room is between nodes, so a call must bear being made twice. */
  async ask<Call extends RoomCall>(
    name: RoomName,
    call: Call,
    withinMs = PATIENCE_MS,
  ): Promise<AnswerTo<Call>> {
    const { clock, node } = this.#runtime.services;
    for (const untilMs = clock.now() + withinMs; ; await sleep(clock, RETRY_MS)) {
      try {
        const nodeId = await this.#nodeFor(name);
        const answer = nodeId === node.id ? this.#answer(name, call) : this.nodes.ask(nodeId, { name, call });
        return (await answer) as AnswerTo<Call>;
      } catch (thrown) {
        if (!isPassing(thrown) || node.isDraining || clock.now() + RETRY_MS >= untilMs) throw thrown;
      }
    }
  }

  async #nodeFor(name: RoomName): Promise<string> {
    const { games, isCluster, services } = this.#runtime;
    const { node, deploys, store } = services;
    if (games.get(name.game)?.rooms.has(name.key)) return node.id;
    const owner = (await store.locate(name))?.owner;
    if (owner) return owner.id;
    if (isCluster) await node.refresh();
    const eligible = isCluster ? eligibleNodes(node.nodes, name.game, deploys) : [];
    return this.#placement.choose(eligible, node.id, false)?.id ?? node.id;
  }

  async #answer(name: RoomName, call: RoomCall): Promise<unknown> {
    const { games, services } = this.#runtime;
    const rooms = games.get(name.game);
    if (!rooms) throw unknownGame(name.game, [...games.keys()]);
    let room = await this.#open(rooms, name.key);
    if (call.kind === "reserve" || call.kind === "arrive") {
      const { player: id, account } = call.arrival;
      const reservation = room ? undefined : await readReservation(services.store, name);
      const applicant = {
        rooms,
        user: { id, data: account.data },
        address: account.address,
        hello: {},
        isTransfer: true,
      };
      if (call.kind === "reserve") await askPolicy(applicant, name.key, room, reservation);
      room ??= await this.#open(
        rooms,
        name.key,
        reservation?.creation ?? { options: await optionsFor(rooms, undefined, services.limits) },
      );
    }
    if (!room) throw noSuchRoom(name);
    return services.runner.call(room.id, call);
  }

  async #open(rooms: GameRooms, key: string, creation?: Creation): Promise<OwnedRoom | undefined> {
    const { games, services } = this.#runtime;
    const room = await rooms.open(key, creation, () => checkCapacity(games, services.limits));
    if (room && "owner" in room)
      throw new Refusal("unavailable", "The room has just gone to another node.", 0);
    return room;
  }
}

/** Whether the same call may well work in a moment. */
export function isPassing(thrown: unknown): boolean {
  return thrown instanceof TickworkError && (thrown.code === "unavailable" || thrown.code === "store-failed");
}
