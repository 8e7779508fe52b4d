import { countTicks, FrameDecoder } from "../../../core/journal/frame-stream.ts";
import { RecordCodec } from "../../../core/journal/record.ts";
import type { Simulation } from "../../../core/simulation/simulation.ts";
import type { LoadedGame } from "../../../game/loaded-game.ts";
import type { Clock } from "../../../runtime/clock.ts";
import { recordIn } from "../../../runtime/profiles/profile-entry.ts";
import type { Claimed, Committed, EntryWrite, RoomName, RoomWrite, Store } from "../../../runtime/store.ts";
import type { SampleGame } from "./games.ts";
import { FIRST_GOLD, type LogEntry } from "./rules.ts";
import type { StoreChange, Trace } from "./trace.ts";

const PROFILES = "profiles/purse";

/** A journal, run as far as it has been given. */
interface Replay {
  readonly code: string;
  readonly simulation: Simulation;
  readonly decoder: FrameDecoder;
  nextTick: number;
}

/** Writes down each claim and write that the store takes, and runs the journals to learn what they hold. */
export class StoreObserver {
  readonly #clock: Clock;
  readonly #trace: Trace;
  readonly #game: SampleGame;
  readonly #codes: ReadonlyMap<string, LoadedGame>;
  readonly #codec = new RecordCodec();
  readonly #names = new Map<string, string>();
  /** By process and room: each writer's records make a journal of their own, whoever else writes. */
  readonly #writers = new Map<string, { replay?: Replay; nextSeq: number; count: number }>();

  constructor(clock: Clock, trace: Trace, game: SampleGame, codes: ReadonlyMap<string, LoadedGame>) {
    this.#clock = clock;
    this.#trace = trace;
    this.#game = game;
    this.#codes = codes;
  }

  observe(process: number, method: string, parameters: unknown[], result: unknown): void {
    if (method === "commit") {
      for (const write of parameters[1] as RoomWrite[])
        if (!(result as Committed).fenced.includes(write.id)) this.#noteWrite(process, write);
    } else if (method === "compareAndSet") {
      for (const [index, list] of (parameters[0] as EntryWrite[][]).entries())
        if ((result as boolean[])[index]) for (const entry of list) this.#noteTake(entry);
    } else if (method.endsWith("claim") && result && "epoch" in (result as Claimed)) {
      const [{ game, key }, { id, epoch, nextSeq }] = [parameters[0] as RoomName, result as Claimed];
      this.#names.set(id, `${game}/${key}`);
      this.#add({ kind: "claim", process, roomId: id, epoch, isReclaim: method === "reclaim" });
      const writer = this.#writers.get(`${process} ${id}`);
      if (writer) Object.assign(writer, { nextSeq, count: 0 });
    }
  }

  /** Returns what to call when the store has forgotten all that comes after this moment, or everything. */
  markForLoss(isEmptied: boolean): () => void {
    const { changes, losses } = this.#trace;
    const [kept, sinceMs] = isEmptied ? [0, 0] : [changes.length, this.#clock.now()];
    return () => {
      const atMs = this.#clock.now();
      losses.push({ sinceMs, atMs });
      for (const change of changes.slice(kept)) change.forgottenAtMs ??= atMs;
    };
  }

  /** Notes how much gold the profiles have lost. */
  async audit(store: Store): Promise<void> {
    if (!this.#trace.settings.hasProfiles) return;
    let spent = 0;
    for (const { json } of await store.readEntries(PROFILES)) {
      const [, , saved] = JSON.parse(json);
      spent += saved ? FIRST_GOLD - JSON.parse(saved).gold : 0;
    }
    this.#trace.audits.push({ atMs: this.#clock.now(), changeCount: this.#trace.changes.length, spent });
  }

  /** Notes each room as the store itself now has it. */
  async readRooms(store: Store): Promise<void> {
    await this.audit(store);
    for (const [id, name] of this.#names) {
      let replay: Replay | undefined;
      for (const bytes of (await store.readLog(id)) ?? []) replay = this.#run(replay, bytes);
      if (!replay) continue;
      const [game, key] = name.split("/");
      const hasEnded = await store.hasEnded(id, { game, key });
      const log = this.#game.readLog(replay.simulation.state);
      this.#trace.rooms.push({ id, name, code: replay.code, tick: replay.nextTick - 1, log, hasEnded });
    }
  }

  #noteTake({ namespace, id, json, was }: EntryWrite): void {
    if (namespace !== PROFILES) return;
    const { version, holder } = recordIn(json);
    if (!holder) return;
    const take = { account: Number(id.split(" ")[1]), roomId: holder.roomId, version };
    this.#trace.takes.push({ ...take, atMs: this.#clock.now(), priorVersion: recordIn(was).version });
  }

  #noteWrite(process: number, { id, firstSeq, records, reports = [], parting }: RoomWrite): void {
    const writer = this.#writers.get(`${process} ${id}`) ?? { nextSeq: firstSeq, count: 0 };
    this.#writers.set(`${process} ${id}`, writer);
    // A write whose answer was lost comes again.
    const fresh = records.slice(Math.max(0, writer.nextSeq - firstSeq));
    writer.nextSeq = Math.max(writer.nextSeq, firstSeq + records.length);
    for (const { bytes } of fresh) writer.replay = this.#run(writer.replay, bytes);
    const state = writer.replay?.simulation.state;
    let entries: LogEntry[] = [];
    if (fresh.length > 0 && this.#game.countOf(state) > writer.count) {
      entries = this.#game.readLog(state).slice(writer.count);
      writer.count += entries.length;
    }
    const codes = fresh.flatMap(({ code }) => code ?? []);
    this.#add({
      kind: "write",
      process,
      roomId: id,
      entries,
      codes,
      reportIds: reports.map(({ id }) => id),
      parting,
    });
  }

  #add(change: Pick<StoreChange, "kind" | "process" | "roomId"> & Partial<StoreChange>): void {
    const name = this.#names.get(change.roomId) ?? "";
    this.#trace.changes.push({
      atMs: this.#clock.now(),
      name,
      entries: [],
      codes: [],
      reportIds: [],
      ...change,
    });
  }

  #run(replay: Replay | undefined, bytes: Uint8Array): Replay {
    const record = this.#codec.decode(bytes);
    const { firstTick } = record;
    if (record.kind === "checkpoint") {
      const { code, seed, checkpoint } = record;
      const simulation = (this.#codes.get(code) as LoadedGame).game.restore(seed, checkpoint.saved);
      return {
        code,
        simulation,
        decoder: new FrameDecoder(checkpoint.stream, firstTick),
        nextTick: firstTick,
      };
    }
    const flaw = (text: string): void =>
      void this.#trace.surprises.push(`A journal ${text} at tick ${firstTick}.`);
    if (replay?.nextTick !== firstTick) {
      flaw("has a gap or an overlap");
      return replay as Replay;
    }
    for (const frame of record.frames.map((encoded) => replay.decoder.decode(encoded)))
      if (!frame.skipped) replay.simulation.step(frame);
    replay.nextTick += countTicks(record.frames);
    if (record.hash !== undefined && record.hash !== replay.simulation.hash())
      flaw("replays to another state");
    return replay;
  }
}
