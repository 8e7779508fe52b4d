import type { LeaveReason } from "../core/simulation/frame.ts";

/** Something that game code threw. */
export interface Fault {
  readonly tick: number;
  readonly thrown: unknown;
  /** The peer whose entries, or whose view, it came from. */
  readonly sender?: string;
}

export interface Player {
  readonly id: string;
  /** Its slot in a world. */
  readonly slot: number | undefined;
}

/** What a host tells the program around it. */
export interface HostObserver {
  fault(fault: Fault): void;
  /** The room has stopped until new code arrives. */
  stopped(cause: Error): void;
  /** A client was healed. The report is the client's own text. */
  desync(id: string, report: string): void;
  /** A player was disconnected for what it sent. */
  expelled?(id: string, why: string): void;
  /** A guest's entry made a tick run too long. */
  overran?(address: string): void;
  joined?(player: Player): void;
  left?(player: Player, reason: LeaveReason): void;
  /** A tick has made a request or a transfer. */
  requested?(): void;
  savedProfile?(id: string, json: string): void;
  /** Whether a payload may enter the log. */
  allows?(player: Player, lane: "input" | "event", data: unknown): boolean;
}
