import { Refusal } from "../../core/protocol/refusal.ts";
import type { FaultLog } from "../fault-log.ts";
import { policyOf } from "../rooms/game-options.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import { labelOf } from "../rooms/room-key.ts";
import { type Leave, namespaceOf, type Seat, savedEntry, savesAccounts } from "../rooms/seat-entries.ts";
import type { Services } from "../rooms/services.ts";
import type { SeatCheck } from "../runner/room-call.ts";
import type { StoreEntry } from "../store.ts";
import { sleep } from "../timers.ts";
import type { JoinRequest } from "./room-router.ts";

/** Within the silence after which a client gives a link up. */
const MOST_WAIT_MS = 4000;
const FIRST_POLL_MS = 15;
const LAST_POLL_MS = 250;

/**
 * Keeps a join from carrying data older than its account's earlier leave. `authenticate` loads before anyone knows
 * whose join it is, so the join waits for those leaves to be saved, and then has it load again.
 */
export class EarlierLeaves {
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #services: Services;
  readonly #warnings: FaultLog;

  constructor(games: ReadonlyMap<string, GameRooms>, services: Services, warnings: FaultLog) {
    this.#games = games;
    this.#services = services;
    this.#warnings = warnings;
  }

  /** Whether what `authenticate` gave for a new player may be out of date. */
  mayBeStale({ rooms, hello, isCurrent }: JoinRequest): boolean {
    const isJoin = !hello.spectate && !hello.parting;
    return isJoin && !isCurrent && rooms.options.hooks?.authenticate !== undefined && this.#isNeeded;
  }

  /**
   * Brings the client's user up to date, or throws a `Refusal` that has the client try again. `missingKey` is the one
   * that it asks for, if no room was found under it.
   */
  async refresh(request: JoinRequest, missingKey?: string): Promise<void> {
    if (!this.mayBeStale(request)) return;
    const { id } = request.user;
    if (await this.#wait(request, missingKey)) {
      request.user = await request.identify();
      if (request.user.id !== id) return this.refresh(request, missingKey);
    }
    request.isCurrent = true;
  }

  get #isNeeded(): boolean {
    for (const { options } of this.#games.values()) if (savesAccounts(policyOf(options))) return true;
    return false;
  }

  /** Resolves once nothing is left to save, with whether the account has left a room of late. */
  async #wait({ rooms, user, handshake }: JoinRequest, missingKey?: string): Promise<boolean> {
    const account = user.id;
    const { clock, limits, node } = this.#services;
    const untilMs = clock.now() + Math.min(MOST_WAIT_MS, 0.8 * limits.handshakeMs);
    const checks = new Map<string, SeatCheck>();
    const isSettled = async (entry: StoreEntry): Promise<boolean> => {
      const noted: Seat | Leave = JSON.parse(entry.json);
      if (noted.state !== "seated") return this.#isSaved(account, entry.id, noted);
      let check = checks.get(entry.id) ?? {};
      const wasMissing = noted.game === rooms.name && noted.key === missingKey;
      if (!check.isPlaying) check = await this.#check(account, entry, check, wasMissing);
      checks.set(entry.id, check);
      return check.isPlaying === true;
    };
    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(1.5 * pollMs, LAST_POLL_MS)) {
      const entries = await node.store.readEntries(namespaceOf(account));
      const waiting = entries[(await Promise.all(entries.map(isSettled))).indexOf(false)];
      if (!waiting) return entries.some(({ json }) => JSON.parse(json).state !== "seated");
      if (clock.now() + pollMs >= untilMs) throw this.#notSaved(JSON.parse(waiting.json));
      await sleep(clock, pollMs);
      handshake.signal.throwIfAborted();
    }
  }

  async #isSaved(account: string, id: string, leave: Leave): Promise<boolean> {
    if (leave.state === "saved") return true;
    const { node, limits } = this.#services;
    // That tick's reports alone, so that another player's failing save holds up nobody else.
    if ((await node.store.countReports(id)) > 0) return false;
    await node.store.compareAndSet([[savedEntry(account, id, leave, limits)]]);
    return true;
  }

  /** Asks the seat's room, wherever it is. A seat that has been left is taken down by the room's own commit. */
  async #check(
    account: string,
    entry: StoreEntry,
    check: SeatCheck,
    wasMissing: boolean,
  ): Promise<SeatCheck> {
    const { node, calls } = this.#services;
    const { game, key }: Seat = JSON.parse(entry.json);
    const found = this.#games.get(game)?.rooms.get(key) ?? (await node.store.locate({ game, key }));
    // Its node has written it back to a store that had lost it. To ask would put out the very player who is returning.
    if (found?.id === entry.id && wasMissing)
      throw new Refusal("unavailable", "This room has only just been found.", 0);
    if (found?.id === entry.id && node.games.includes(game))
      return calls.ask({ game, key }, { kind: "seat", account, ...check }, 0).catch(() => ({}));
    // The room was ended without being run, or its game is gone: no leave will come.
    await node.store.compareAndSet([[{ namespace: namespaceOf(account), id: entry.id, was: entry.json }]]);
    return {};
  }

  #notSaved(entry: Seat | Leave): Refusal {
    const why =
      entry.state === "seated"
        ? "That room has yet to run the player's leave. If the room is stopped or the leave throws, deploy a fix or end it."
        : "onReport or onMatchEnd has yet to resolve for what the player's leave reported.";
    this.#warnings.record(`A join is waiting for ${labelOf(entry)}`, why);
    return new Refusal("unavailable", "This player's last game is still being saved.", 250);
  }
}
