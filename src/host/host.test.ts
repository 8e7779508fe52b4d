import { createMatch } from "tickwork/testing";
import { expect, it } from "vitest";
import { TickworkError } from "../core/errors.ts";
import { type CheckpointRecord, type FramesRecord, RecordCodec } from "../core/journal/record.ts";
import { type ClientMessage, encodeClientMessage } from "../core/protocol/client-message.ts";
import { resolveLimits } from "../core/protocol/limits.ts";
import { type ServerPacket, ServerPacketReader } from "../core/protocol/server-packet.ts";
import { DEFAULT_OPENING, type Game } from "../core/simulation/game.ts";
import { gameFrom, range, recorderGame, storyOf } from "./fixtures/matches.ts";
import type { State } from "./fixtures/recorder.ts";
import { Host, type HostOptions } from "./host.ts";
import { JournalWriter } from "./journal-writer.ts";
import { resume } from "./resumption.ts";
import { runWhole } from "./sliced.ts";

const OPENING = { seed: new Uint8Array(16), opening: DEFAULT_OPENING };

/** A bare host, and bare links to it that only answer pings. */
function bareHost(game: Game, start: HostOptions["start"] = OPENING, limits = resolveLimits()) {
  let nowMs = 0;
  const faults: unknown[] = [];
  const answers: (() => void)[] = [];
  const journal = new JournalWriter(new RecordCodec());
  const host = new Host(
    {
      game,
      code: "code",
      start,
      journal,
      guard: (run) => run(),
      limits,
      graceMs: 10_000,
      observer: { fault: ({ thrown }) => faults.push(thrown), stopped() {}, desync() {} },
    },
    nowMs,
  );
  const run = (ticks: number) => {
    for (const _ of range(ticks)) {
      nowMs += 1000 / 60;
      host.prepare(nowMs);
      host.simulate();
      host.publish(nowMs, () => false);
      for (const answer of answers.splice(0)) answer();
    }
  };
  const link = (id: string) => {
    const reader = new ServerPacketReader();
    const peer = {
      isWelcomed: false,
      isClosed: false,
      send: (message: ClientMessage) => listener.receive(encodeClientMessage(message), nowMs),
    };
    const hear = (packet?: ServerPacket) => {
      peer.isWelcomed ||= Boolean(packet?.control?.welcome);
      if (packet?.pingRttMs !== undefined) answers.push(() => peer.send({ kind: "pong", eventsThrough: -1 }));
    };
    const listener = host.admit(
      { send: (bytes) => hear(reader.read(bytes)), close: () => (peer.isClosed = true), bufferedBytes: 0 },
      { id, location: { room: "main" } },
      { room: "main", secret: id, instance: id, attempt: 0, firstEvent: 0, eventsThrough: -1 },
      nowMs,
    );
    return peer;
  };
  const written = () => {
    host.flush();
    return journal.takeBatch().records;
  };
  return { host, run, link, faults, written };
}

/** A host that goes on from all that another has written. */
function takeOver(game: Game, last: Pick<ReturnType<typeof bareHost>, "written">) {
  const records = last.written().map(({ bytes }) => new RecordCodec().decode(bytes));
  const [start, ...rest] = records.slice(records.findLastIndex(({ kind }) => kind === "checkpoint"));
  return bareHost(
    game,
    runWhole(resume(game, start as CheckpointRecord, rest as FramesRecord[], (go) => go())),
  );
}

it("lets a player in while another asks for snapshots without end", async () => {
  const game = await gameFrom(
    `export default { sync: "rollback", init: () => "x".repeat(2_000_000), tick: (s) => s }`,
  );
  const { run, link } = bareHost(game.open());
  const greedy = link("greedy");
  const pester = (ticks: number) => {
    for (const _ of range(ticks)) {
      run(1);
      greedy.send({ kind: "resync" });
    }
  };
  pester(30);
  const ann = link("ann");
  pester(60);
  expect(ann.isWelcomed).toBe(true);
});

it("keeps a short log of a small, talkative room, and still recovers it from that or from its journal", async () => {
  const loaded = await gameFrom(`export default {
    tick: (sum = 0, inputs) => inputs.reduce((sum, { data }) => sum + (data?.text.length ?? 0), sum),
  }`);
  const game = loaded.open();
  const { host, run, link, written } = bareHost(game);
  const ann = link("ann");
  run(2);
  let sum = 0;
  for (const n of range(900)) {
    // Some texts come again, so that frames refer to strings from before a segment's start.
    const text = `${n % 3 === 0 ? "again" : n}`.repeat(20);
    ann.send({ kind: "input", tick: 0, json: Buffer.from(JSON.stringify({ text })) });
    run(1);
    sum += text.length;
    if (n % 50 > 0) continue;
    expect(host.log.latest.frames().length).toBeLessThan(70);
    host.abort(new TickworkError("interrupted", "The machine stalled."), 0);
    expect(host.simulation.state).toBe(sum);
  }
  expect(written().filter(({ isCheckpoint }) => isCheckpoint)).toHaveLength(2);
  expect(takeOver(game, { written }).host.simulation.state).toBe(sum);
});

it("loses only that event of the server's which throws, and not the closing either", () => {
  const { host, run } = bareHost(recorderGame.open());
  host.deliverMail(1, { n: 1 });
  host.deliverMail(2, { boom: true });
  host.sendServerEvent({ n: 2 });
  host.deliverMail(3, { n: 3 });
  host.beginClosing();
  run(10);
  const state = host.simulation.state as State;
  expect(storyOf(state, "@server").slice(0, 3)).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
  expect([state.log.at(-1)?.kind, host.mailTaken, host.phase]).toEqual(["closing", 3, "ended"]);
});

it("keeps a checkpoint's waiting events across a crash, if every tick since was skipped", async () => {
  const loaded = await gameFrom(`export default { tick(s = [], inputs, ctx) {
    if (ctx.tick < 3) throw new Error("bad patch");
    return [...s, ...inputs.map(({ data }) => data)];
  } }`);
  const game = { ...loaded.open(), openingEvent: () => "opened" };
  const crashed = bareHost(game);
  crashed.run(2);
  const { host, run } = takeOver(game, crashed);
  run(5);
  expect(host.simulation.state).toEqual(["opened"]);
});

it.each([0, 1, 2])("keeps a leaver's last events through a move, and a crash %i ticks after it", (ticks) => {
  const game = recorderGame.open();
  const first = bareHost(game);
  const ann = first.link("ann");
  first.run(2);
  ann.send({ kind: "event", tick: 0, json: Buffer.from('{"bye":1}') });
  ann.send({ kind: "leave" });
  first.host.freeze(0);
  const second = takeOver(game, first);
  second.run(ticks);
  const { host, run } = takeOver(game, second);
  run(5);
  expect(storyOf(host.simulation.state as State, "ann")).toEqual(["join", { bye: 1 }, "left"]);
});

it("doubles no event of an account's first device, which comes back after its second has connected", async () => {
  const match = createMatch(recorderGame, { network: { latencyMs: 100 } });
  const phone = await match.join({ id: "ann" });
  phone.sendEvent({ buy: 1 });
  await match.run(8);
  match.drop(phone);
  const laptop = await match.join({ id: "ann" });
  laptop.leave();
  await match.run(30);
  match.restore(phone);
  await match.run(90);
  expect(phone.status).toBe("connected");
  expect(storyOf(match.state, "ann")).toEqual(["join", { buy: 1 }, "left", "join"]);
});

it.each(["event", "input", "server"] as const)(
  "writes checkpoints, where the journal can be cut, however much ticks are given (%s)",
  async (from) => {
    const logBytes = 256 * 1024;
    const game = await gameFrom("export default { tick: (s = 0) => s }");
    const { host, run, link, written } = bareHost(game.open(), OPENING, resolveLimits({ logBytes }));
    const ann = link("ann");
    run(2);
    for (const n of range(500)) {
      const text = `${n}`.padEnd(1000, "x");
      if (from === "server") host.sendServerEvent(text);
      else ann.send({ kind: from, tick: n, json: Buffer.from(JSON.stringify(text)) });
      run(1);
    }
    const runs: number[] = [];
    for (const { isCheckpoint, bytes } of written())
      runs.push(isCheckpoint ? 0 : (runs.pop() ?? 0) + bytes.length);
    expect(runs.reduce((sum, bytes) => sum + bytes)).toBeGreaterThan(500_000);
    expect(Math.max(...runs)).toBeLessThan(logBytes / 8);
    expect(runs.length).toBeLessThan(40);
  },
);

it("saves a large state no more often than players send as much", async () => {
  const game = await gameFrom(`export default { init: () => "x".repeat(1_000_000), tick: (s) => s }`);
  const { host, run, written } = bareHost(game.open(), OPENING, resolveLimits({ logBytes: 64 * 1024 }));
  for (const n of range(150)) {
    host.sendServerEvent(`${n}`.padEnd(10_000, "x"));
    run(1);
  }
  expect(written().filter(({ isCheckpoint }) => isCheckpoint)).toHaveLength(2);
});

it("drops and logs the server's events while 4 MiB of them wait, and takes more after a tick", async () => {
  const game = await gameFrom("export default { tick: (s = 0, inputs) => s + inputs.length }");
  const { host, run, faults } = bareHost(game.open());
  const send = (count: number) => range(count).map(() => host.sendServerEvent("x".repeat(16_000)));
  send(300);
  host.deliverMail(1, "mail is bounded by its mailbox");
  run(1);
  send(250);
  run(1);
  expect(host.simulation.state).toBe(262 + 1 + 250);
  expect(faults).toMatchObject(range(38).map(() => ({ code: "queue-full" })));
});

it.each(["a crash", "a move"])(
  "disconnects nobody after %s when what they have always sent begins to throw",
  (how) => {
    const game = recorderGame.open();
    const play = ({ run, link }, boom: boolean, turns: number) => {
      const players = range(4).map((n) => link(`p${n}`));
      run(2);
      for (const _ of range(turns)) {
        for (const { send } of players)
          send({ kind: "event", tick: 0, json: Buffer.from(`{"boom":${boom}}`) });
        run(boom ? 20 : 1);
      }
      return players.map(({ isClosed }) => isClosed);
    };
    const first = bareHost(game);
    play(first, false, 70);
    if (how === "a move") first.host.freeze(0);
    expect(play(takeOver(game, first), true, 60)).toEqual([false, false, false, false]);
  },
);
