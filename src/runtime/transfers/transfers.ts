import type { Hello } from "../../core/protocol/client-message.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { JoinRequest } from "../admission/room-router.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Dispatch } from "../rooms/report.ts";
import { isPassing } from "../rooms/room-calls.ts";
import { checkKey, labelOf, unknownGame } from "../rooms/room-key.ts";
import type { Services } from "../rooms/services.ts";
import type { RoomName, Store, StoredReport } from "../store.ts";
import { sleep } from "../timers.ts";
import { type Arrival, forwardEntry, forwardIn, receiptEntry } from "./transfer-entries.ts";

/** What a moved page gives as its `roomId`: the start of the id of its arrival. */
const MOVE = /^\w{1,64}-\d{1,16}-m\d{1,16}$/;
/** Within the silence after which a client gives a link up. */
const MOST_WAIT_MS = 4000;
const [FIRST_POLL_MS, LAST_POLL_MS] = [10, 250];

/** Has the other room keep a place, or throws why the player must stay. */
export async function reservePlace(
  from: RoomName,
  arrival: Arrival,
  rooms: GameRooms,
  services: Services,
): Promise<void> {
  const { game, key } = arrival.to;
  const { games } = services.node;
  try {
    checkKey(key);
    if (!games.includes(game)) throw unknownGame(game, games);
  } catch (thrown) {
    rooms.faults.record(`${labelOf(from)}: a transfer failed`, (thrown as Error).message);
    throw thrown;
  }
  await services.calls.ask(arrival.to, { kind: "reserve", arrival });
}

/** Brings a player who has left one room into the other. If it rejects, it is tried again. */
export async function deliverArrival(
  from: RoomName,
  arrival: Arrival,
  rooms: GameRooms,
  services: Services,
): Promise<void> {
  const { id, to, player, isReserved } = arrival;
  const context = `${labelOf(from)}: ${player} could not enter ${labelOf(to)}`;
  try {
    const isDelivered =
      !isReserved && (await services.store.readEntries(receiptEntry(id).namespace, id)).length > 0;
    if (!isReserved && !isDelivered) await reservePlace(from, arrival, rooms, services);
  } catch (thrown) {
    if (isPassing(thrown)) throw thrown;
    return rooms.faults.record(`${context} as this room ended`, (thrown as Error).message);
  }
  await services.calls.ask(to, { kind: "arrive", arrival }).catch((thrown) => {
    // To wait for a place would hold the page up without end, and then take the player from wherever it had gone.
    if (thrown.code === "room-full" || thrown.code === "room-locked")
      return rooms.faults.record(`${context}, as its place was no longer kept`, thrown.message);
    if (!isPassing(thrown)) rooms.faults.record(`${context} yet, and will try again`, thrown.message);
    throw thrown;
  });
}

/** Call it with each report that the store has forgotten. An arrival's receipt then need not last. */
export function expireReceipt({ json }: StoredReport, store: Store): void {
  if (!json.startsWith('{"kind":"arrival"')) return;
  const { id } = (JSON.parse(json) as Dispatch).data as Arrival;
  store.compareAndSet([[{ ...receiptEntry(id, true), was: receiptEntry(id).json }]]).catch(() => {});
}

/** Whether a page may have had a seat, though perhaps never its welcome. */
export function isReturning({ roomId, attempt, spectate }: Hello): boolean {
  return !spectate && (roomId !== undefined || attempt > 0);
}

/** For a page that comes back: waits until its move has brought it here, and sends it on if another has taken it away. */
export async function followMoves(request: JoinRequest, key: string, services: Services): Promise<boolean> {
  const { rooms, user, hello, handshake } = request;
  const { store, clock } = services;
  const untilMs = clock.now() + MOST_WAIT_MS;
  const move = hello.roomId ?? "";
  for (let pollMs = FIRST_POLL_MS; MOVE.test(move) && (await store.countReports(move)) > 0; ) {
    if (clock.now() >= untilMs) throw new Refusal("unavailable", "This player is still on the way here.", 0);
    await sleep(clock, pollMs);
    handshake.signal.throwIfAborted();
    pollMs = Math.min(1.5 * pollMs, LAST_POLL_MS);
  }
  if (rooms.rooms.get(key)?.status.players.includes(user.id)) return false;
  return followForward(request, key, user.id, services);
}

/** Sends a page on if the forward with this id is for it, and says whether it was. */
export async function followForward(
  { rooms, hello, handshake }: JoinRequest,
  key: string,
  id: string,
  { store }: Services,
): Promise<boolean> {
  const { namespace } = forwardEntry({ game: rooms.name, key }, id);
  const redirect = forwardIn((await store.readEntries(namespace, id)).at(0)?.json, hello);
  if (redirect) handshake.redirect(redirect);
  return redirect !== undefined;
}
