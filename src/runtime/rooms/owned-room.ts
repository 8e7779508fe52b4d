import type { Admission } from "../hooks.ts";
import type { OpenedRoom, RoomCommand, RoomRunner, RoomStatus } from "../runner/room-runner.ts";
import type { Claimed, RoomName } from "../store.ts";
import type { RoomMetadata } from "./metadata.ts";

/** A room that this node has claimed and its runner has in memory, until it is released, ends or is lost. */
export class OwnedRoom {
  readonly id: string;
  readonly name: RoomName;
  readonly metadata: RoomMetadata;
  /** Whether this claim made it. */
  readonly isNew: boolean;
  /** Where its log ended when this node took it up. */
  readonly claimedSeq: number;
  /** Resolves when it has left this node, with whether it has ended. */
  readonly gone: Promise<boolean>;
  /** Of its latest claim. */
  epoch: number;
  /** Whether the store has ever had any of its log. */
  isWritten: boolean;
  /** As the runner last told it. */
  status: RoomStatus;
  /** The last tick that is known to have run. */
  tick: number;
  leave: (hasEnded: boolean) => void = () => {};
  readonly #runner: RoomRunner;

  constructor(
    name: RoomName,
    { id, epoch, nextSeq }: Claimed,
    { status, metadata }: OpenedRoom,
    runner: RoomRunner,
  ) {
    this.id = id;
    this.name = name;
    this.metadata = metadata;
    this.isNew = nextSeq === 0;
    this.claimedSeq = nextSeq;
    this.epoch = epoch;
    this.isWritten = !this.isNew;
    this.status = status;
    this.tick = status.tick;
    this.#runner = runner;
    this.gone = new Promise((resolve) => {
      this.leave = resolve;
    });
  }

  get roster(): Admission["roster"] {
    const { roster = [], teams } = this.metadata;
    return roster.map((id) => teams?.find((member) => member.id === id) ?? { id });
  }

  command(command: RoomCommand): void {
    this.#runner.command(this.name, this.id, command);
  }

  /** Saves it whole and gives it up. Its players are then told to come again. */
  release(): void {
    this.command({ kind: "release" });
  }

  /** Ends it, with a last tick if it can still run one. Says whether it ended here, and was not moved or lost first. */
  end(): Promise<boolean> {
    this.command({ kind: "end" });
    return this.gone;
  }
}
