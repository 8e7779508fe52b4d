import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import { beingSaved } from "../../../host/refusals.ts";
import type { Clock } from "../../clock.ts";
import type { RoomName } from "../../store.ts";
import type { Measurements } from "../measurements.ts";
import type { RoomCall } from "../room-call.ts";
import type {
  Collected,
  Entrant,
  OpenedRoom,
  Reclaimed,
  RoomCommand,
  RoomRunner,
  RoomSpec,
  RunnerOwner,
} from "../room-runner.ts";
import type { RunnerSetup } from "../runner-services.ts";
import { Pool, type PoolOptions } from "./pool.ts";
import type { PlacedRoom } from "./pool-member.ts";

/** How long a commit waits for a worker. Writes that come later go with the next. */
const COLLECT_MS = 20;

/** Makes a pool of workers look like one runner: each call goes to the worker that has the room. */
export class PoolRunner implements RoomRunner {
  readonly pool: Pool;
  readonly #clock: Clock;
  readonly #owner: RunnerOwner;
  #lastSerial = 0;

  constructor(setup: RunnerSetup, owner: RunnerOwner, options: PoolOptions) {
    this.pool = new Pool(setup, owner, options);
    this.#clock = setup.clock;
    this.#owner = owner;
  }

  async open(spec: RoomSpec): Promise<OpenedRoom> {
    const { pool } = this;
    const { name, claimed, creation } = spec;
    const { kind, isLarge, ...care } = pool.history.plan(spec);
    const member = pool.memberFor(name.game, kind);
    const serial = ++this.#lastSerial;
    const room: PlacedRoom = { id: claimed.id, name, serial, isNew: Boolean(creation), isLarge };
    member.rooms.set(room.id, room);
    pool.homes.set(room.id, member);
    try {
      const opened = await member.worker.runner.open({ ...spec, ...care, serial });
      if (member.rooms.get(room.id) !== room) throw beingSaved();
      room.status = opened.status;
      return opened;
    } catch (thrown) {
      pool.forget(member, room.id);
      throw room.failure ?? thrown;
    }
  }

  async attach(
    link: Link,
    roomId: string,
    entrant: Entrant,
    mayJoin: boolean,
  ): Promise<LinkListener | undefined> {
    const member = this.pool.homes.get(roomId);
    if (!member) throw beingSaved();
    return member.worker.runner.attach(link, roomId, entrant, mayJoin);
  }

  async attachToEnded(link: Link, game: string, roomId: string, entrant: Entrant): Promise<LinkListener> {
    return this.pool.memberFor(game, "light").worker.runner.attachToEnded(link, game, roomId, entrant);
  }

  command(name: RoomName, roomId: string, command: RoomCommand): void {
    const member = this.pool.homes.get(roomId);
    if (member) member.worker.runner.command(name, roomId, command);
    else if (command.kind === "event") this.#owner.notify(name, roomId, { ...command, kind: "undelivered" });
  }

  async collect(isProof: boolean): Promise<Collected> {
    const { members, history } = this.pool;
    const round = ++this.pool.round;
    const asked = [...members].flatMap((member) => member.ask(round, isProof) ?? []);
    if (asked.length > 0) {
      await new Promise<void>((resolve) => {
        const cancel = this.#clock.setTimer(COLLECT_MS, resolve);
        void Promise.all(asked).then(cancel).then(resolve);
      });
    }
    const all = { writes: [] as Collected["writes"], ticks: [] as number[], idleUntilMs: Infinity, lag: 0 };
    for (const member of members) {
      const answer = member.take();
      all.lag = Math.max(all.lag, round - member.round);
      if (!answer) continue;
      for (const { id, records } of answer.writes) history.weigh(member.rooms.get(id) as PlacedRoom, records);
      all.writes = all.writes.concat(answer.writes);
      all.ticks = all.ticks.concat(answer.ticks);
      all.idleUntilMs = Math.min(all.idleUntilMs, answer.idleUntilMs);
    }
    return all.lag > 0 ? { ...all, idleUntilMs: 0 } : all;
  }

  confirm(fenced: readonly string[], reclaimed: readonly Reclaimed[]): void {
    for (const member of this.pool.members) member.confirm(fenced, reclaimed);
  }

  readBundle(roomId: string): Promise<string | undefined> {
    return this.#ask(roomId, (runner) => runner.readBundle(roomId));
  }

  extendLease(untilMs: number, fallbackUrls: readonly string[]): void {
    this.pool.lease = [untilMs, fallbackUrls];
    for (const member of this.pool.members) member.extendLease(untilMs, fallbackUrls);
  }

  async call(roomId: string, call: RoomCall): Promise<unknown> {
    const member = this.pool.homes.get(roomId);
    if (!member) throw beingSaved();
    return member.worker.runner.call(roomId, call);
  }

  async measure(roomId: string, afterTick: number): Promise<Measurements | undefined> {
    const member = this.pool.homes.get(roomId);
    const measured = await this.#ask(roomId, (runner) => runner.measure(roomId, afterTick));
    if (!measured || !member || member.kind === "local") return measured;
    const { worker, kind, rooms, busy } = member;
    return { ...measured, worker: { pid: worker.pid, kind, roomCount: rooms.size, busy } };
  }

  stop(): void {
    this.pool.isStopped = true;
    for (const { worker } of this.pool.members) worker.runner.stop();
  }

  /** Asks the worker that has a room. The answer is nothing if none has, or if that dies first. */
  async #ask<Answer>(
    roomId: string,
    ask: (runner: RoomRunner) => Promise<Answer>,
  ): Promise<Answer | undefined> {
    const member = this.pool.homes.get(roomId);
    if (!member) return undefined;
    return ask(member.worker.runner).catch((thrown) =>
      this.pool.members.has(member) ? Promise.reject(thrown) : undefined,
    );
  }
}
