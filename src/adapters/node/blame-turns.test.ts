import { expect, it } from "vitest";
import { RecordCodec } from "../../core/journal/record.ts";
import { encodeClientMessage } from "../../core/protocol/client-message.ts";
import { resolveLimits } from "../../core/protocol/limits.ts";
import { encodePayload } from "../../core/protocol/payload.ts";
import { DEFAULT_OPENING } from "../../core/simulation/game.ts";
import { range, recorderGame, storyOf } from "../../host/fixtures/matches.ts";
import { Host } from "../../host/host.ts";
import { JournalWriter } from "../../host/journal-writer.ts";
import { Scheduler } from "../../runtime/runner/scheduler.ts";
import { VirtualClock } from "../simulated/virtual-clock.ts";

const RUN_MS = 2;

/** A real host and scheduler, on a clock by which each guarded run of game code takes `RUN_MS`. */
function setUp() {
  const virtual = new VirtualClock();
  const time = { busyUntilMs: 0, longestBlockMs: 0 };
  const now = () => Math.max(virtual.now(), time.busyUntilMs);
  const guard = (run) => {
    time.busyUntilMs = now() + RUN_MS;
    return run();
  };
  const setTimer = (delayMs: number, run: () => void) =>
    virtual.setTimerAt(now() + Math.max(0, delayMs), () => {
      const startMs = now();
      run();
      time.longestBlockMs = Math.max(time.longestBlockMs, now() - startMs);
    });
  const scheduler = new Scheduler({ now, setTimer }, guard);
  const host = new Host(
    {
      game: recorderGame.open(),
      code: "code",
      start: { seed: new Uint8Array(16), opening: DEFAULT_OPENING },
      limits: resolveLimits(),
      graceMs: 10_000,
      guard,
      journal: new JournalWriter(new RecordCodec()),
      observer: { fault() {}, stopped() {}, desync() {} },
    },
    0,
  );
  const join = (id: string) => {
    const link = {
      isClosed: false,
      bufferedBytes: 0,
      send() {},
      close() {
        link.isClosed = true;
      },
    };
    const hello = { room: "main", secret: id, instance: id, attempt: 0, firstEvent: 0, eventsThrough: -1 };
    const listener = host.admit(link, { id, location: { room: "main" } }, hello, now());
    scheduler.wake(host);
    const send = (data: unknown) =>
      listener.receive(encodeClientMessage({ kind: "input", tick: 0, json: encodePayload(data) }), now());
    return { link, send, drop: () => listener.closed(now()) };
  };
  return { host, time, join, pass: (ms: number) => virtual.runUntil(virtual.now() + ms) };
}

it("blocks the process for a few runs at a time when 25 players send null, and then is rid of them", () => {
  const { time, join, pass } = setUp();
  const players = range(25).map((n) => join(`p${n}`));
  pass(100);
  for (const _ of range(600)) {
    for (const { send } of players) send(null);
    pass(16);
  }
  expect(time.longestBlockMs).toBeLessThanOrEqual(4 * RUN_MS);
  expect(players.filter(({ link }) => !link.isClosed)).toEqual([]);
});

it("leaves no ghost of a player who goes while its join waits for blame", () => {
  const { host, join, pass } = setUp();
  const players = range(8).map((n) => join(`p${n}`));
  pass(100);
  for (const { send } of players) send(null);
  const ghost = join("ghost");
  pass(20);
  expect(host.isBlaming).toBe(true);
  ghost.drop();
  pass(500);
  expect(storyOf(host.simulation.state as any, "ghost")).toEqual(["join", "timeout"]);
});
