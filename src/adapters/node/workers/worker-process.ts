import { type ChildProcess, fork } from "node:child_process";
import { url as debuggerUrl } from "node:inspector";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Link } from "../../../core/protocol/link.ts";
import { type Worker, type WorkerListener, workerGone } from "../../../runtime/runner/pool/worker.ts";
import { type MessageChannel, remoteRunner } from "../../../runtime/runner/remote-runner.ts";
import type { RoomRunner, RunnerOwner } from "../../../runtime/runner/room-runner.ts";
import type { Figures } from "../operations/figures.ts";
import { realClock } from "../real-clock.ts";
import { LentLinks } from "./lent-links.ts";
import {
  type FromWorker,
  Outbox,
  REPORT_MS,
  type ToWorker,
  TRACE_FD,
  type TraceLine,
  type WorkerSetup,
} from "./messages.ts";
import type { PassableSockets } from "./passable-socket.ts";

/** A worker that has not gone this long after it was told to is killed. */
const EXIT_MS = 2000;
/** So is one that has said nothing for this many reports' time. They are counted, so a stall of this process is not. */
const MOST_SILENT_REPORTS = 15;
/** The same file from src/ as from dist/. */
const ENTRY = new URL("../../../../dist/adapters/node/workers/worker-entry.js", import.meta.url);
/** Flags that size or profile the heap. The others, such as --eval, are meant for the main script alone. */
const INHERITED_FLAG = /^--(max[-_].*=|stack[-_]size=|(cpu|heap)-prof$|expose[-_]gc$)/;
/**
 * V8 lets a small heap grow by 8 MB between major collections, and counts packets' buffers in that however soon they die.
 * A busy worker would have more than one a second.
 */
const HEAP_FLAG = "--initial-old-space-size=64";

export interface WorkerParts {
  readonly setup: WorkerSetup;
  readonly sockets: PassableSockets;
  /** Where what it measures is added. */
  readonly figures: Figures | undefined;
}

/** A worker, as its main process sees it. */
export class WorkerProcess implements Worker {
  readonly runner: RoomRunner;
  /** Resolves once it has loaded the games, or else with why it ended. */
  readonly ready: Promise<string | undefined>;
  readonly #child: ChildProcess;
  readonly #outbox = new Outbox<ToWorker>((batch) => this.#send(batch));
  readonly #links: LentLinks;
  readonly #channel: MessageChannel;
  readonly #listener: WorkerListener;
  readonly #figures: Figures | undefined;
  readonly #gone: Promise<void>;
  readonly #awaitingFigures: (() => void)[] = [];
  #settleReady: (failure?: string) => void = () => {};
  #trace: TraceLine = {};

  constructor({ setup, sockets, figures }: WorkerParts, owner: RunnerOwner, listener: WorkerListener) {
    this.#listener = listener;
    this.#figures = figures;
    this.#links = new LentLinks((message, socket) => this.#post(message, socket), realClock, setup.limits);
    this.#channel = {
      send: (message, link) => {
        if (!link) return this.#post(["call", message]);
        const socket = sockets.get(link as Link);
        this.#links.lend(message.id as number, link as Link, socket);
        this.#post(["attach", message, socket !== undefined]);
      },
    };
    this.runner = remoteRunner(this.#channel, owner);
    this.ready = new Promise((resolve) => {
      this.#settleReady = resolve;
    });
    const child = fork(ENTRY, [], {
      serialization: "advanced",
      execArgv: [HEAP_FLAG, ...process.execArgv.filter((flag) => INHERITED_FLAG.test(flag))],
      stdio: ["ignore", "inherit", "inherit", "ipc", "pipe"],
    });
    this.#child = child;
    let failure: string | undefined;
    child.on("error", ({ message }) => {
      failure = `it could not be started (${message})`;
    });
    let silentReports = 0;
    const watch = setInterval(() => {
      // An editor that debugs this process may have stopped its children too.
      if (++silentReports <= MOST_SILENT_REPORTS || debuggerUrl()) return;
      failure = `it did not answer for ${(MOST_SILENT_REPORTS * REPORT_MS) / 1000} s`;
      child.kill("SIGKILL");
    }, REPORT_MS);
    let heard = Promise.resolve();
    // Not "exit": all that it had said has been read by now.
    this.#gone = new Promise((resolve) =>
      child.on("close", (code, signal) => {
        clearInterval(watch);
        resolve(heard.then(() => this.#bury(failure ?? causeOf(code, signal))));
      }),
    );
    if (child.pid === undefined) return;
    child.on("message", (batch: FromWorker[]) => {
      silentReports = 0;
      // Under `node --watch` Node sends messages of its own.
      if (Array.isArray(batch)) heard = heard.then(() => this.#hearAll(batch));
    });
    const input = child.stdio[TRACE_FD] as Readable;
    createInterface({ input })
      .on("line", (line) => this.#read(line))
      .on("error", () => {});
    this.#send(setup);
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** Resolves when what it has measured so far has been added. */
  readFigures(): Promise<void> {
    this.#post(["figures"]);
    return new Promise((resolve) => this.#awaitingFigures.push(resolve));
  }

  async close(): Promise<void> {
    this.#post(["exit"]);
    const cancel = realClock.setTimer(EXIT_MS, () => this.#child.kill("SIGKILL"));
    await this.#gone;
    cancel();
  }

  #post(message: ToWorker, socket?: Socket): void {
    if (!socket) {
      this.#outbox.post(message);
      return;
    }
    this.#outbox.flush();
    this.#send([message], socket);
  }

  /** A failure means that it is dying, which is heard of by itself. */
  #send(message: WorkerSetup | ToWorker[], socket?: Socket): void {
    if (this.#child.connected) this.#child.send(message, socket, { keepOpen: true }, () => {});
  }

  async #hearAll(batch: readonly FromWorker[]): Promise<void> {
    for (const message of batch) {
      this.#hear(message);
      // Whoever waits for an answer must have it before the news that followed it.
      if (message[0] === "attached" || (message[0] === "call" && !("method" in message[1]))) await nextTurn();
    }
  }

  #hear(message: FromWorker): void {
    if (message[0] === "call") {
      const [, call] = message;
      if (!("method" in call)) this.#links.answered(call.id);
      this.#channel.onMessage?.(call);
    } else if (message[0] === "attached") {
      this.#channel.onMessage?.({ id: message[1] }, this.#links.attached(message[1]));
    } else if (message[0] === "figures") {
      if (message[1]) this.#figures?.add(this, message[1]);
      this.#awaitingFigures.shift()?.();
    } else if (message[0] === "load") {
      if (message[2]) this.#figures?.add(this, message[2]);
      this.#listener.loaded(message[1]);
    } else if (message[0] === "ready") this.#settleReady();
    else this.#links.hear(message);
  }

  #read(text: string): void {
    let line: TraceLine;
    try {
      line = JSON.parse(text);
    } catch {
      // It died in the middle of a line.
      return;
    }
    if (line.alarm === "stalled") this.#listener.stalled();
    else this.#trace = line.alarm && line.serial === this.#trace.serial ? { ...this.#trace, ...line } : line;
  }

  #bury(exit: string): void {
    const { alarm, serial, entries } = this.#trace;
    const cause = alarm ? "game code could not be stopped, as when it fills a huge array" : exit;
    const refusal = workerGone();
    this.#settleReady(cause);
    this.#figures?.retire(this);
    this.#listener.died({ cause, serial, entries, isProven: alarm !== undefined });
    this.#links.abandon(refusal);
    this.#channel.onClose?.(refusal);
    for (const resolve of this.#awaitingFigures.splice(0)) resolve();
  }
}

function causeOf(code: number | null, signal: NodeJS.Signals | null): string {
  if (signal === "SIGABRT" || signal === "SIGTRAP") return `it ran out of memory, or crashed (${signal})`;
  return signal ? `it was killed (${signal})` : `it exited with code ${code}`;
}
