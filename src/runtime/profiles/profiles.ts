import { TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { FaultLog } from "../fault-log.ts";
import { labelOf } from "../rooms/room-key.ts";
import type { Services } from "../rooms/services.ts";
import { movedAway } from "../runner/outside/room-profiles.ts";
import { sleep } from "../timers.ts";
import {
  type Force,
  type Holder,
  labelOfProfile,
  nextVersion,
  type ProfileKey,
  type ProfileRecord,
  profileEntry,
  readProfile,
} from "./profile-entry.ts";

/** Within the silence after which a client gives a link up. */
const MOST_WAIT_MS = 4000;
const RETRY_MS = 50;

type Stored = Awaited<ReturnType<typeof readProfile>>;

/** Passes profiles from room to room, and to the server's own code, so that each has one writer at a time. */
export class Profiles {
  readonly warnings: FaultLog;
  readonly #services: () => Services;

  constructor({ clock, logger }: Pick<Services, "clock" | "logger">, services: () => Services) {
    this.warnings = new FaultLog(clock, (message) => logger.warn(message));
    this.#services = services;
  }

  /**
   * Makes a profile a room's, or throws a `Refusal`. With `force`, a room that has the player lets it go first.
   * `written` is what the room last wrote of it, which stands if the store has gone back to before that.
   */
  async hold(key: ProfileKey, holder: Holder, force: Force, written: ProfileRecord): Promise<ProfileRecord> {
    for (;;) {
      const read = await this.#untilFree(key, force, holder.roomId, (other, isPlaying) => {
        if (isPlaying) return movedAway();
        const why =
          "That room has yet to run the player's leave. If the room is stopped or the leave throws, deploy a fix or end it.";
        this.warnings.record(`A join is waiting for ${labelOf(other)}`, why);
        return new Refusal("unavailable", "This player's last game is still being saved.", 250);
      });
      const stored = read.version < written.version ? { ...written, was: read.was } : read;
      // The version stays, so that a call which arrives late takes nothing from the room.
      if (stored.holder?.roomId === holder.roomId) return { version: stored.version, json: stored.json };
      const record = await this.#replace(key, stored, { holder, json: stored.json });
      if (record) return record;
    }
  }

  /** Changes a profile that no room holds, or throws `"profile-held"`. */
  async change(
    key: ProfileKey,
    change: (json?: string) => Promise<string | undefined>,
  ): Promise<ProfileRecord> {
    for (;;) {
      const stored = await this.#untilFree(key, false, undefined, (holder) => {
        const advice = "Send that room an event, and let the game save the change.";
        return new TickworkError(
          "profile-held",
          `${labelOfProfile(key)} is held by ${labelOf(holder)}. ${advice}`,
        );
      });
      const record = await this.#replace(key, stored, { json: await change(stored.json) });
      if (record) return record;
    }
  }

  /** Nothing, if it has changed since it was read. */
  async #replace(
    key: ProfileKey,
    stored: Stored,
    next: Omit<ProfileRecord, "version">,
  ): Promise<ProfileRecord | undefined> {
    const { store, clock } = this.#services();
    const record = { ...next, version: nextVersion(stored, clock.now()) };
    const [isMade] = await store.compareAndSet([[{ ...profileEntry(key, record), was: stored.was }]]);
    return isMade ? record : undefined;
  }

  async #untilFree(
    key: ProfileKey,
    force: Force,
    ownRoomId: string | undefined,
    errorFor: (holder: Holder, isPlaying: boolean) => Error,
  ): Promise<Stored> {
    const { store, clock, calls, deploys } = this.#services();
    const untilMs = clock.now() + MOST_WAIT_MS;
    for (let tries = 0; ; tries++) {
      const stored = await readProfile(store, key);
      // A store that has come back empty would make everyone a new player, before their rooms have written them back.
      if (stored.was === "") await deploys.sync();
      if (deploys.isRecovering)
        throw new Refusal("unavailable", "The server's store is being refilled.", 500);
      const { holder, version } = stored;
      if (!holder || holder.roomId === ownRoomId) return stored;
      const name = { game: holder.game, key: holder.key };
      // A room that was ended without being run gave nothing up.
      if ((await store.locate(name))?.id !== holder.roomId) return stored;
      if (clock.now() >= untilMs) throw errorFor(holder, false);
      if (tries > 0) await sleep(clock, RETRY_MS);
      const asking = calls.ask(name, { kind: "release", ...key, version, force }, 0);
      if (await this.#by(untilMs, asking)) throw errorFor(holder, true);
    }
  }

  /** `false` if the room fails, or has not answered by then. */
  #by(untilMs: number, asking: Promise<boolean>): Promise<boolean> {
    const { clock } = this.#services();
    return new Promise((resolve) => {
      const cancel = clock.setTimer(untilMs - clock.now(), () => resolve(false));
      void asking.then(resolve, () => resolve(false)).then(cancel);
    });
  }
}
