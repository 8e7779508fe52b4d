import type { Written } from "../../core/journal/scribe.ts";
import type { Cut } from "../../host/secretary.ts";
import type { Claimed, EntryWrite, RoomWrite, StoredReport } from "../store.ts";

/** What one owner of a room leaves for the next, beside the log. */
export interface RoomMetadata {
  /** What it was made with. */
  readonly options?: unknown;
  /** Whether it shows in listings. */
  readonly isListed?: boolean;
  /** The ids of the players that it was made for. */
  readonly roster?: readonly string[];
  /** The team of each player who was matched into one. */
  readonly teams?: readonly { readonly id: string; readonly team: number }[];
  /** When a room that plays on with old code is migrated after all. */
  readonly finishByMs?: number;
  /** The log is kept in two halves. This is where the newer starts, and its size at the last checkpoint. */
  readonly half?: { readonly seq: number; readonly bytes: number };
}

type Facts = Pick<
  RoomWrite,
  "metadata" | "listing" | "wakeAtMs" | "mailTaken" | "keepFromSeq" | "entryWrites"
>;

/** What a room has yet to get into the store. A write that fails is simply taken again, with whatever came since. */
export class RoomJournal {
  readonly #id: string;
  readonly #epoch: number;
  readonly #halfBytes: number;
  #metadata: RoomMetadata;
  #half: { seq: number; bytes: number };
  #firstSeq: number;
  #records: Written[] = [];
  #reports: StoredReport[] = [];
  #confirms: (() => void)[] = [];
  readonly #facts: { -readonly [Name in keyof Facts]: Facts[Name] } = {};
  #unsaved: Facts | undefined;

  constructor(claimed: Claimed, metadata: RoomMetadata, logBytes: number) {
    this.#id = claimed.id;
    this.#epoch = claimed.epoch;
    this.#firstSeq = claimed.nextSeq;
    this.#halfBytes = logBytes / 2;
    this.#metadata = metadata;
    const { seq, bytes } = metadata.half ?? { seq: 0, bytes: 0 };
    this.#half = { seq, bytes: claimed.records.reduce((sum, record) => sum + record.length, bytes) };
    this.#facts.wakeAtMs = claimed.wakeAtMs;
    this.#facts.mailTaken = 0;
  }

  get metadata(): RoomMetadata {
    return this.#metadata;
  }

  add({ records, confirm }: Cut, reports: readonly StoredReport[]): void {
    for (const record of records) {
      if (record.isCheckpoint) this.#turnOver(this.#firstSeq + this.#records.length);
      this.#half.bytes += record.bytes.length;
      this.#records.push(record);
    }
    for (const report of reports) this.#reports.push(report);
    if (confirm) this.#confirms.push(confirm);
  }

  /** Changes entries in the same commit as what has been added. */
  entryWrite(entryWrites: readonly EntryWrite[]): void {
    if (entryWrites.length > 0)
      this.#unsaved = {
        ...this.#unsaved,
        entryWrites: [...(this.#unsaved?.entryWrites ?? []), ...entryWrites],
      };
  }

  /** Writes a fact if it has changed. */
  note<Name extends keyof Facts>(name: Name, value: Facts[Name]): void {
    if (this.#facts[name] === value) return;
    this.#facts[name] = value;
    this.#unsaved = { ...this.#unsaved, [name]: value };
  }

  get isClean(): boolean {
    return this.#records.length === 0 && this.#confirms.length === 0 && !this.#unsaved;
  }

  /** Nothing may be added between this and `committed`, which returns the reports that are then durable. */
  write(parting: RoomWrite["parting"]): RoomWrite {
    const reports = this.#reports.length > 0 ? this.#reports : undefined;
    const write = { id: this.#id, epoch: this.#epoch, firstSeq: this.#firstSeq, records: this.#records };
    return reports || parting || this.#unsaved ? { ...write, ...this.#unsaved, reports, parting } : write;
  }

  committed(): readonly StoredReport[] {
    const reports = this.#reports;
    for (const confirm of this.#confirms) confirm();
    this.#firstSeq += this.#records.length;
    this.#records = [];
    this.#reports = [];
    this.#confirms = [];
    this.#unsaved = undefined;
    return reports;
  }

  /** At a checkpoint: if the newer half is full, the older goes, and another starts here. */
  #turnOver(seq: number): void {
    if (this.#half.bytes >= this.#halfBytes) {
      this.note("keepFromSeq", this.#half.seq);
      this.#half = { seq, bytes: 0 };
    }
    this.#metadata = { ...this.#metadata, half: { ...this.#half } };
    this.note("metadata", JSON.stringify(this.#metadata));
  }
}
