import { expect, it } from "vitest";
import { VirtualClock } from "../adapters/simulated/virtual-clock.ts";
import { RecordCodec } from "../core/journal/record.ts";
import { encodeClientMessage } from "../core/protocol/client-message.ts";
import { resolveLimits } from "../core/protocol/limits.ts";
import { ServerPacketReader } from "../core/protocol/server-packet.ts";
import { DEFAULT_OPENING } from "../core/simulation/game.ts";
import { Scheduler } from "../runtime/runner/scheduler.ts";
import { recorderGame } from "./fixtures/matches.ts";
import { Host } from "./host.ts";
import { JournalWriter } from "./journal-writer.ts";

const guard = (run) => run();

function openRoom(scheduler: Scheduler) {
  const log: string[] = [];
  const host = new Host(
    {
      game: recorderGame.open(),
      code: "code",
      start: { seed: new Uint8Array(16), opening: DEFAULT_OPENING },
      limits: resolveLimits(),
      graceMs: 10_000,
      guard,
      journal: new JournalWriter(new RecordCodec()),
      observer: {
        fault: ({ thrown }: any) => log.push(`${thrown.code}: ${thrown.message}`),
        stopped: ({ code }: any) => log.push(code),
        desync() {},
      },
    },
    0,
  );
  const reader = new ServerPacketReader();
  const refusals: string[] = [];
  const send = (bytes) => refusals.push(...[reader.read(bytes)?.control?.refusal?.code ?? []].flat());
  const hello = {
    room: "main",
    secret: "ann",
    instance: "ann",
    attempt: 0,
    firstEvent: 0,
    eventsThrough: -1,
  };
  const listener = host.admit(
    { send, close() {}, bufferedBytes: 0 },
    { id: "ann", location: { room: "main" } },
    hello,
    0,
  );
  scheduler.wake(host);
  return { host, log, refusals, listener };
}

const BREAKAGES: Record<string, (room: ReturnType<typeof openRoom>) => void> = {
  "an event is settled once": ({ host, listener }) => {
    listener.receive(encodeClientMessage({ kind: "event", tick: 0, json: Buffer.from("{}") }), 100);
    host.peers[0].acks.settled++;
  },
  "a link's updates never go back": ({ host }) => {
    (host.peers[0].channel as any).updatedTick += 100;
  },
  "a frame that has run is published": ({ host }) => {
    host.prepare(100);
    host.simulate();
  },
  "each tick enters the log once": ({ host }) => {
    host.prepare(100);
    host.simulate();
    host.log.append({ tick: host.tick + 1, entries: [], skipped: true });
    host.publish(100);
  },
};

it.each(Object.entries(BREAKAGES))("stops one room, and says why, unless %s", (invariant, breakIt) => {
  const clock = new VirtualClock();
  const scheduler = new Scheduler(clock, guard);
  const [broken, sound] = [openRoom(scheduler), openRoom(scheduler)];
  clock.runUntil(100);
  breakIt(broken);
  clock.runUntil(1000);
  expect(broken.log).toEqual([
    expect.stringMatching(`^broken-invariant: .*${invariant}.*bug in Tickwork`),
    "room-stopped",
  ]);
  expect([broken.host.phase, broken.refusals]).toEqual(["stopped", ["room-stopped"]]);
  expect([sound.host.phase, sound.log, sound.refusals]).toEqual(["running", [], []]);
  expect(sound.host.tick).toBeGreaterThan(55);
});
