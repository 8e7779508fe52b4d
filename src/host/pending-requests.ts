import { type Reply, SERVER_ID } from "../core/simulation/frame.ts";
import type { Inbox } from "./inbox.ts";
import type { Account } from "./peer.ts";
import type { HostNotes } from "./resumption.ts";

/** A request or a transfer that a tick has made. The keys are a stored format. */
export interface Request {
  readonly id: string;
  readonly name: string;
  readonly data?: unknown;
  /** Once it has failed. */
  readonly error?: string;
  /** A transfer's. */
  readonly player?: string;
  /** A transfer's, once the other room has kept a place and the player's leave is on its way. */
  readonly departing?: Account;
}

export type Answer = Pick<Reply, "data" | "error">;

/** The requests whose reply no tick has taken yet. They are in the journal, so each gets one reply across any crash. */
export class PendingRequests {
  readonly #inbox: Inbox;
  /** By id. `"sent"`: this host has asked its node. `"answered"`: the reply waits for a tick. */
  readonly #all = new Map<string, { request: Request; stage: "new" | "sent" | "answered" }>();
  #changed: Set<string> | undefined;

  constructor(inbox: Inbox) {
    this.#inbox = inbox;
  }

  get size(): number {
    return this.#all.size;
  }

  get all(): Request[] {
    return [...this.#all.values()].map(({ request }) => request);
  }

  /** Those that have no answer yet. */
  unanswered(stage?: "new"): Request[] {
    return [...this.#all.values()].flatMap((each) =>
      each.stage === "answered" || each.stage !== (stage ?? each.stage) ? [] : each.request,
    );
  }

  transferOf(player: string): Request | undefined {
    for (const { request, stage } of this.#all.values())
      if (request.player === player && stage !== "answered") return request;
    return undefined;
  }

  add(request: Request): void {
    this.#all.set(request.id, { request, stage: "new" });
    this.#noteChange(request.id);
    if (request.error !== undefined) this.answer(request.id, request);
  }

  markSent(id: string): void {
    const pending = this.#all.get(id);
    if (pending?.stage === "new") pending.stage = "sent";
  }

  markDeparting(request: Request, departing: Account): void {
    this.#all.set(request.id, { request: { ...request, departing }, stage: "sent" });
    this.#noteChange(request.id);
  }

  /** Queues the reply, unless there has been one. */
  answer(id: string, { data, error }: Answer): void {
    const pending = this.#all.get(id);
    if (!pending || pending.stage === "answered") return;
    const { name } = pending.request;
    pending.stage = "answered";
    if (error !== undefined) pending.request = { id, name, error };
    const answer = error === undefined ? { data } : { error };
    this.#inbox.add({ entry: { kind: "reply", id: SERVER_ID, request: id, name, ...answer } });
  }

  /** Fails a player's transfer, if it has one that can still fail. */
  failTransfer(player: string, error: string, evenIfDeparting = false): void {
    const transfer = this.transferOf(player);
    if (transfer && (evenIfDeparting || !transfer.departing)) this.answer(transfer.id, { error });
  }

  /** A tick has taken its reply, or its player's leave. */
  finish(id: string): void {
    if (this.#all.delete(id)) this.#noteChange(id);
  }

  takeChanges(): Pick<HostNotes, "asked" | "finished"> | undefined {
    if (!this.#changed) return undefined;
    const ids = [...this.#changed];
    this.#changed = undefined;
    return {
      asked: ids.flatMap((id) => this.#all.get(id)?.request ?? []),
      finished: ids.filter((id) => !this.#all.has(id)),
    };
  }

  /** `isSeated`: a crash has undone that player's leave, if it had one on its way. */
  restore(ledger: readonly HostNotes[], isSeated: (player: string) => boolean): void {
    for (const { departing, ...request } of requestsIn(ledger)) {
      if (departing && !isSeated(request.player as string)) this.markDeparting(request, departing);
      else this.add(request);
    }
    this.#changed = undefined;
  }

  #noteChange(id: string): void {
    this.#changed ??= new Set();
    this.#changed.add(id);
  }
}

/** Those that were pending as the last of a journal's notes left them. */
export function requestsIn(ledger: readonly HostNotes[]): Request[] {
  const requests = new Map<string, Request>();
  for (const { asked = [], finished = [] } of ledger) {
    for (const request of asked) requests.set(request.id, request);
    for (const id of finished) requests.delete(id);
  }
  return [...requests.values()];
}
