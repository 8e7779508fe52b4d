import { Refusal } from "../../core/protocol/refusal.ts";
import type { Ports } from "../ports.ts";
import { flatten, type PlainError, revive } from "../runner/remote-runner.ts";
import { type ClusterNode, LEASE_MS } from "./node.ts";

/** How often a node that has company looks for calls, and how often while it waits for an answer. */
const POLL_MS = 50;
const ANSWER_POLL_MS = 10;

type Message<Question> =
  | { readonly question: Question; readonly from: string }
  | { readonly result?: unknown; readonly error?: PlainError };

/** Questions and answers between nodes, as JSON. Nodes share nothing but the store, so each has an inbox there. */
export class NodeCalls<Question> {
  readonly #ports: Ports;
  readonly #node: ClusterNode;
  readonly #answer: (question: Question) => Promise<unknown>;
  readonly #waiting = new Map<string, (result: unknown, error?: Error) => void>();
  #count = 0;
  #isPolling = false;
  #cancelTimer: (() => void) | undefined;
  #isStopped = false;

  constructor(ports: Ports, node: ClusterNode, answer: (question: Question) => Promise<unknown>) {
    this.#ports = ports;
    this.#node = node;
    this.#answer = answer;
  }

  /** Throws what the other node threw, or `"unavailable"` if it does not answer. It may have acted all the same. */
  ask(nodeId: string, question: Question): Promise<unknown> {
    const id = `${this.#node.id} ${this.#count++}`;
    return new Promise((resolve, reject) => {
      const settle = (result: unknown, error?: Error): void => {
        this.#waiting.delete(id);
        cancel();
        if (error) reject(error);
        else resolve(result);
      };
      const cancel = this.#ports.clock.setTimer(LEASE_MS, () => settle(undefined, noAnswer()));
      this.#waiting.set(id, settle);
      this.#send(nodeId, id, { question, from: this.#node.id }).catch((error) => settle(undefined, error));
      if (this.#waiting.size === 1) this.listen();
    });
  }

  /** Call it after each heartbeat. A node that is alone does not poll. */
  listen(): void {
    if (this.#isPolling) return;
    this.#cancelTimer?.();
    const isWaiting = this.#waiting.size > 0;
    if (this.#isStopped || !(isWaiting || this.#node.nodes.length > 1)) return;
    this.#cancelTimer = this.#ports.clock.setTimer(isWaiting ? ANSWER_POLL_MS : POLL_MS, async () => {
      this.#isPolling = true;
      // The node logs the store's failures.
      await this.#poll().catch(() => {});
      this.#isPolling = false;
      this.listen();
    });
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelTimer?.();
    for (const settle of [...this.#waiting.values()]) settle(undefined, noAnswer());
  }

  async #poll(): Promise<void> {
    const { store } = this.#ports;
    const namespace = inboxOf(this.#node.id);
    const entries = await store.readEntries(namespace);
    if (entries.length === 0) return;
    await store.compareAndSet([entries.map(({ id }) => ({ namespace, id }))]);
    for (const { id, json } of entries) {
      const message: Message<Question> = JSON.parse(json);
      if ("question" in message) {
        this.#answer(message.question)
          .then(
            (result) => ({ result }),
            (thrown) => ({ error: flatten(thrown) }),
          )
          .then((answer) => this.#send(message.from, id, answer))
          .catch(() => {});
      } else this.#waiting.get(id)?.(message.result, message.error && revive(message.error));
    }
  }

  async #send(nodeId: string, id: string, message: Message<Question>): Promise<void> {
    const entry = { namespace: inboxOf(nodeId), id, json: JSON.stringify(message), forMs: LEASE_MS };
    await this.#ports.store.compareAndSet([[entry]]);
  }
}

function inboxOf(nodeId: string): string {
  return `calls/${nodeId}`;
}

function noAnswer(): Refusal {
  return new Refusal("unavailable", "The node that has the room did not answer.", 0);
}
