import type { Socket } from "node:net";
import type { LinkListener } from "../../../core/protocol/link.ts";
import type { Clock } from "../../../runtime/clock.ts";
import { LocalRunner } from "../../../runtime/runner/local-runner.ts";
import { type MessageChannel, serveRunner } from "../../../runtime/runner/remote-runner.ts";
import { BATCH_MS } from "../../../runtime/runner/scheduler.ts";
import { cpuMs } from "../cpu-limit.ts";
import { openBundle } from "../loader/open-bundle.ts";
import { Figures } from "../operations/figures.ts";
import { realClock } from "../real-clock.ts";
import { createGuard } from "../tick-guard.ts";
import { monotonicMs } from "../watchdog/shared-memory.ts";
import { WebSocketTransport } from "../web-socket-transport.ts";
import { BorrowedLink, type LinkServices } from "./borrowed-link.ts";
import { type FromWorker, Outbox, REPORT_MS, type ToWorker, type WorkerSetup } from "./messages.ts";
import { ProcessTracer } from "./process-tracer.ts";

/** How long the last packets have to get out. */
const EXIT_MS = 1000;
/** So many sockets can come one between each two ticks, before anyone has waited long. */
const MOST_AWAITED = 4;

/** Makes this process a worker. The result takes the main process's messages. */
export async function runRooms({
  games: bundles,
  clockOffsetMs,
  isMeasured,
  parent,
  ...plain
}: WorkerSetup): Promise<(batch: ToWorker[], socket?: Socket) => void> {
  const { limits } = plain;
  const tracer = new ProcessTracer(parent, limits.tickMs);
  // Leases are the main process's times, and the time of day may have been set since that started.
  const originMs = clockOffsetMs + monotonicMs() - performance.now();
  const clock: Clock = { ...realClock, now: () => originMs + performance.now() };
  const games = new Map(
    await Promise.all(
      bundles.map(
        async ([name, bundle, policy]) => [name, { loaded: await openBundle(bundle), policy }] as const,
      ),
    ),
  );
  // If that fails the main process is gone, and this one is about to be.
  const outbox = new Outbox<FromWorker>((batch) => process.send?.(batch, undefined, undefined, () => {}));
  const figures = isMeasured ? new Figures() : undefined;
  const links = new Map<number, BorrowedLink>();
  let isExiting = false;
  const exitIfDone = (): void => {
    if (!isExiting || links.size > 0) return;
    outbox.flush();
    process.send?.([], undefined, undefined, () => process.exit());
  };
  const services: LinkServices = {
    clock,
    limits,
    transport: new WebSocketTransport(clock, limits),
    traffic: figures?.traffic,
    awaited: new Set(),
    post: (message) => outbox.post(message),
    forget: (id) => {
      links.delete(id);
      exitIfDone();
    },
  };
  const channel: MessageChannel = {
    send(message, listener) {
      const link = "method" in message ? undefined : links.get(message.id);
      if (link && listener) {
        link.listener = listener as LinkListener;
        outbox.post(["attached", message.id as number]);
        return;
      }
      if (link) links.delete(message.id as number);
      outbox.post(["call", message]);
    },
  };
  const guard = createGuard(limits.tickMs, BATCH_MS, tracer);
  const setup = { ...plain, clock, guard, games, tracer, loadBundle: openBundle, onTick: figures?.onTick };
  // Node passes one socket in each turn of the event loop.
  const isLoopBehind = (): boolean => services.awaited.size > MOST_AWAITED;
  serveRunner(channel, (owner) => new LocalRunner({ ...setup, isLoopBehind }, owner));

  // By CPU time, since no move helps a thread that is only waiting for a core.
  let reported = { atMs: clock.now(), cpuMs: cpuMs() };
  setInterval(() => {
    const before = reported;
    reported = { atMs: clock.now(), cpuMs: cpuMs() };
    const busy = (reported.cpuMs - before.cpuMs) / (reported.atMs - before.atMs);
    outbox.post(["load", Math.min(1, busy), figures?.take()]);
  }, REPORT_MS);
  outbox.post(["ready"]);

  let lastAdopted: number | undefined;
  return (batch, socket) => {
    for (const message of batch) {
      if (message[0] === "call") channel.onMessage?.(message[1]);
      else if (message[0] === "attach") {
        const id = message[1].id as number;
        const link = new BorrowedLink(id, message[2], services);
        links.set(id, link);
        channel.onMessage?.(message[1], link);
      } else if (message[0] === "figures") outbox.post(["figures", figures?.take()]);
      else if (message[0] === "exit") {
        isExiting = true;
        services.transport.close();
        setTimeout(() => process.exit(), EXIT_MS);
        exitIfDone();
      } else if (message[0] !== "adopt" || message[1] !== lastAdopted) {
        const link = links.get(message[1]);
        if (link) link.hear(message, socket);
        else socket?.destroy();
        if (message[0] !== "adopt") continue;
        lastAdopted = message[1];
        outbox.post(["passed", lastAdopted]);
      }
    }
  };
}
