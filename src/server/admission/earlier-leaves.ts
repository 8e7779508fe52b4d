import { Refusal } from "../../protocol/refusal.ts";
import type { FaultLog } from "../fault-log.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import { labelOf } from "../rooms/live-room.ts";
import type { SeatCheck } from "../rooms/room-seats.ts";
import { boardOf, type Leave, pinSaved, type Seat, savesAccounts } from "../rooms/seat-slips.ts";
import type { Services } from "../rooms/services.ts";
import type { Pin, RoomName, Slip } from "../store/store.ts";
import { repeat, sleep } from "../timers.ts";
import type { Applicant } from "./usher.ts";

/** Where a node leaves its questions about seats that are on other nodes. */
const CHECKS = "seat-checks";
const ANSWER_MS = 100;
/** Within the silence after which a client gives a link up. */
const MOST_WAIT_MS = 4000;
const FIRST_POLL_MS = 15;
const LAST_POLL_MS = 250;

interface Question extends RoomName, SeatCheck {
  readonly account: string;
}

/**
 * Keeps a join from carrying data older than its account's earlier leave. `authenticate` loads before anyone knows
 * whose join it is, so the join waits for those leaves to be saved, and then has it load again.
 */
export class EarlierLeaves {
  readonly #games: ReadonlyMap<string, GameRooms>;
  readonly #services: Services;
  readonly #warnings: FaultLog;
  #questions = 0;

  constructor(games: ReadonlyMap<string, GameRooms>, services: Services, warnings: FaultLog) {
    this.#games = games;
    this.#services = services;
    this.#warnings = warnings;
  }

  /** Whether what `authenticate` gave for a new player may be out of date. */
  mayBeStale({ rooms, hello, isCurrent }: Applicant): boolean {
    const isJoin = !hello.spectate && !hello.parting;
    return isJoin && !isCurrent && rooms.options.hooks?.authenticate !== undefined && this.#isNeeded;
  }

  /** Brings the applicant's user up to date, or throws a `Refusal` that has the client try again. */
  async refresh(applicant: Applicant): Promise<void> {
    if (!this.mayBeStale(applicant)) return;
    const { id } = applicant.user;
    if (await this.#wait(id, applicant.visit.signal)) {
      applicant.user = await applicant.identify();
      if (applicant.user.id !== id) return this.refresh(applicant);
    }
    applicant.isCurrent = true;
  }

  /** Answers other nodes' questions about this node's rooms, until the result is called. */
  serve(): () => void {
    if (!this.#isNeeded) return () => {};
    const { clock, node } = this.#services;
    return repeat(clock, ANSWER_MS, async () => {
      if (node.nodes.length < 2) return;
      const answers = (await node.store.readSlips(CHECKS)).flatMap(({ id, json: was }) => {
        const { game, key, account, ...check }: Question = JSON.parse(was);
        const answer = check.isPlaying ? undefined : this.#checkHere({ game, key }, account, check);
        const json = answer && JSON.stringify({ game, key, account, ...answer });
        return json && json !== was ? [[{ board: CHECKS, id, was, json, forMs: MOST_WAIT_MS }]] : [];
      });
      if (answers.length > 0) await node.store.pinSlips(answers);
    });
  }

  get #isNeeded(): boolean {
    for (const { options } of this.#games.values()) if (savesAccounts(options)) return true;
    return false;
  }

  /** Resolves once nothing is left to save, with whether the account has left a room of late. */
  async #wait(account: string, signal: AbortSignal): Promise<boolean> {
    const { clock, limits, node } = this.#services;
    const untilMs = clock.now() + Math.min(MOST_WAIT_MS, 0.8 * limits.handshakeMs);
    const name = `${node.id} ${this.#questions++}`;
    const checks = new Map<string, SeatCheck>();
    const isSettled = async (slip: Slip): Promise<boolean> => {
      const noted: Seat | Leave = JSON.parse(slip.json);
      if (noted.state !== "seated") return this.#isSaved(account, slip.id, noted);
      let check = checks.get(slip.id) ?? {};
      if (!check.isPlaying) check = await this.#check(account, slip, `${name} ${slip.id}`, check);
      checks.set(slip.id, check);
      return check.isPlaying === true;
    };
    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(1.5 * pollMs, LAST_POLL_MS)) {
      const slips = await node.store.readSlips(boardOf(account));
      const waiting = slips[(await Promise.all(slips.map(isSettled))).indexOf(false)];
      if (!waiting) return slips.some(({ json }) => JSON.parse(json).state !== "seated");
      if (clock.now() + pollMs >= untilMs) throw this.#notSaved(JSON.parse(waiting.json));
      await sleep(clock, pollMs);
      signal.throwIfAborted();
    }
  }

  async #isSaved(account: string, id: string, leave: Leave): Promise<boolean> {
    if (leave.state === "saved") return true;
    const { node, limits } = this.#services;
    // That tick's reports alone, so that another player's failing save holds up nobody else.
    if ((await node.store.countReports(id)) > 0) return false;
    await node.store.pinSlips([[pinSaved(account, id, leave, limits)]]);
    return true;
  }

  /** Asks the seat's room, wherever it is. A seat that has been left is taken down by the room's own commit. */
  async #check(account: string, slip: Slip, questionId: string, check: SeatCheck): Promise<SeatCheck> {
    const { node } = this.#services;
    const { game, key }: Seat = JSON.parse(slip.json);
    const pin = (change: Pin): Promise<unknown> => node.store.pinSlips([[change]]);
    const found = this.#games.get(game)?.rooms.get(key) ?? (await node.store.locate({ game, key }));
    if (found?.id !== slip.id || !node.nodes.some(({ codes }) => game in codes)) {
      // The room was ended without being run, or its game is gone: no leave will come.
      await pin({ board: boardOf(account), id: slip.id, was: slip.json });
      return {};
    }
    const answer = this.#checkHere({ game, key }, account, check);
    if (answer) return answer;
    if (!("owner" in found && found.owner && found.owner.id !== node.id)) this.#games.get(game)?.wake(key);
    const asked = (await node.store.readSlips(CHECKS, questionId)).at(0);
    const json = JSON.stringify({ game, key, account });
    if (!asked) await pin({ board: CHECKS, id: questionId, json, forMs: MOST_WAIT_MS });
    return { isPlaying: asked && JSON.parse(asked.json).isPlaying };
  }

  /** Nothing, if this node does not have the room. */
  #checkHere({ game, key }: RoomName, account: string, check: SeatCheck): SeatCheck | undefined {
    const room = this.#games.get(game)?.rooms.get(key);
    // If its game no longer saves accounts, there is nothing to wait for.
    return room && (room.seats?.check(account, check) ?? { isPlaying: true });
  }

  #notSaved(slip: Seat | Leave): Refusal {
    const why =
      slip.state === "seated"
        ? "That room has yet to run the player's leave. If the room is stopped, deploy a fix or end it."
        : "onReport or onMatchEnd has yet to resolve for what the player's leave reported.";
    this.#warnings.record(`A join is waiting for ${labelOf(slip)}`, why);
    return new Refusal("unavailable", "This player's last game is still being saved.", 250);
  }
}
