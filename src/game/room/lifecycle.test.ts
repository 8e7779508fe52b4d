import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { closeRound, initShell, openRound, type ShellOpts, seatOf } from "./lifecycle.ts";

const join = (id: string) => ({ kind: "join", id }) as const;
const leave = (id: string) => ({ kind: "leave", id, reason: "left" }) as const;
const event = (from: string, data: unknown) => ({ kind: "event", from, data }) as const;
const ready = (from: string) => event(from, { type: "ready" });
const EMPTY = { id: null, ready: false, abandoned: false };

function table(overrides: Partial<ShellOpts> = {}) {
  const opts = { seats: 2, minPlayers: 2, gameoverTicks: 3, ...overrides };
  const shell = initShell(opts);
  let tick = 0;
  return {
    shell,
    ids: () => shell.seats.map((seat) => seat.id),
    step(...inputs: Parameters<typeof openRound>[1]) {
      const ctx = { tick: tick++ };
      const opened = openRound(shell, inputs, ctx, opts);
      return closeRound(shell, ctx, opts) ?? opened;
    },
  };
}

function playing(overrides: Partial<ShellOpts> = {}) {
  const game = table(overrides);
  game.step(join("a"), join("b"), ready("a"), ready("b"));
  return game;
}

describe("initShell", () => {
  it("starts gathering, with separate empty seats", () => {
    const { shell } = table();
    expect(shell).toEqual({
      phase: "gathering",
      seats: [EMPTY, EMPTY],
      round: 0,
      phaseSince: 0,
      over: false,
    });
    expect(shell.seats[0]).not.toBe(shell.seats[1]);
  });

  it.each([
    [{ seats: 0 }, "seats is 0"],
    [{ seats: 2.5 }, "seats is 2.5"],
    [{ minPlayers: 3 }, "minPlayers is 3. Give a whole number from 1 to 2"],
    [{ minPlayers: 0 }, "minPlayers is 0"],
    [{ gameoverTicks: undefined }, "gameoverTicks is undefined"],
  ])("refuses %o", (overrides, message) => {
    expect(() => table(overrides)).toThrow(message);
  });
});

describe("gathering", () => {
  it("seats joiners in order, and the rest watch", () => {
    const { shell, step, ids } = table();
    step(join("a"), join("b"), join("c"));
    expect(ids()).toEqual(["a", "b"]);
    expect([seatOf(shell, "b"), seatOf(shell, "c")]).toEqual([1, -1]);
  });

  it("frees a leaver's seat and its readiness, without moving anyone", () => {
    const { shell, step } = table();
    step(join("a"), join("b"), ready("a"));
    expect(step(leave("a"), ready("b"))).toBeNull();
    expect(shell.seats).toEqual([EMPTY, { id: "b", ready: true, abandoned: false }]);
  });

  it("starts once enough seats are ready, however often one says so", () => {
    const { shell, step } = table({ seats: 3 });
    expect(step(join("a"), join("b"), join("c"), ready("a"), ready("a"))).toBeNull();
    shell.over = true;
    expect(step(ready("c"))).toBe("start");
    expect(shell).toMatchObject({ phase: "playing", round: 1, phaseSince: 1, over: false });
    expect(shell.seats.some((seat) => seat.ready)).toBe(false);
    expect(step(ready("a"), ready("b"))).toBeNull();
  });

  it("lets a watcher claim and ready a freed seat with one event", () => {
    const { step, ids } = table();
    step(join("a"), join("b"), join("c"), ready("b"));
    expect(step(ready("c"))).toBeNull();
    step(leave("a"));
    expect(ids()).toEqual([null, "b"]);
    expect(step(ready("c"))).toBe("start");
    expect(ids()).toEqual(["c", "b"]);
  });

  it("gives no seat to the server, or to a peer whose last event follows its leave", () => {
    const { shell, step } = table();
    step(join("a"));
    step(leave("a"), ready("a"), ready("@server"));
    expect(shell.seats).toEqual([EMPTY, EMPTY]);
  });

  it("ignores every other payload, and ready on the latest-wins lane", () => {
    const { shell, step } = table({ minPlayers: 1 });
    step(join("a"));
    const before = structuredClone(shell);
    for (const data of [null, undefined, 0, "ready", ["ready"], {}, { type: ["ready"] }, { type: "READY" }]) {
      step(event("a", data));
    }
    step(event("a", JSON.parse('{"__proto__":{"type":"ready"}}')));
    step({ kind: "input", from: "a", data: { type: "ready" } });
    expect(shell).toEqual(before);
  });
});

describe("playing", () => {
  it("keeps a leaver's seat, and prefers it to an empty one on their return", () => {
    const { shell, step, ids } = table({ seats: 3 });
    step(join("x"), join("a"), join("b"));
    step(leave("x"), ready("a"), ready("b"));
    step(leave("b"));
    expect(shell.seats[2]).toEqual({ id: "b", ready: false, abandoned: true });
    step(join("b"));
    expect(ids()).toEqual([null, "a", "b"]);
    expect(shell.seats[2].abandoned).toBe(false);
  });

  it("gives a newcomer an empty seat before an abandoned one", () => {
    const { step, ids } = playing({ seats: 3 });
    step(leave("a"), leave("b"));
    step(join("c"), join("d"));
    expect(ids()).toEqual(["d", "b", "c"]);
  });

  it("lets a watcher take over by ready, and then the first holder watches", () => {
    const { shell, step, ids } = playing();
    step(join("c"), leave("a"));
    step(ready("c"));
    expect(shell.seats[0]).toEqual({ id: "c", ready: false, abandoned: false });
    step(join("a"));
    expect(ids()).toEqual(["c", "b"]);
  });

  it("keeps an abandoned seat for its holder under takeover: false", () => {
    const { shell, step } = playing({ takeover: false });
    step(leave("a"));
    step(join("c"), ready("c"));
    expect(shell.seats[0]).toEqual({ id: "a", ready: false, abandoned: true });
    step(join("a"));
    expect(shell.seats[0].abandoned).toBe(false);
  });
});

describe("game over", () => {
  it("lasts gameoverTicks, then frees abandoned seats and gathers the next round", () => {
    const { shell, step, ids } = playing();
    shell.over = true;
    expect(step(leave("a"))).toBeNull();
    expect(shell).toMatchObject({ phase: "gameover", phaseSince: 1, over: true });
    expect([step(ready("b")), step()]).toEqual([null, null]);
    expect(ids()).toEqual(["a", "b"]);
    expect(step()).toBe("reset");
    expect(shell).toEqual({
      phase: "gathering",
      seats: [EMPTY, { ...EMPTY, id: "b" }],
      round: 1,
      phaseSince: 4,
      over: false,
    });
    expect(step(join("c"), ready("b"), ready("c"))).toBe("start");
    expect(shell.round).toBe(2);
  });

  it("frees a leaver's seat at once", () => {
    const { shell, step } = playing();
    shell.over = true;
    step();
    step(leave("b"));
    expect(shell.seats[1]).toEqual(EMPTY);
  });
});

it("holds its invariants under any history", () => {
  const peers = fc.subarray(["a", "b", "c", "d", "e"]);
  const options = fc
    .record({
      seats: fc.integer({ min: 1, max: 4 }),
      spare: fc.nat(3),
      gameoverTicks: fc.nat(4),
      takeover: fc.boolean(),
    })
    .map(({ spare, ...opts }) => ({ ...opts, minPlayers: Math.max(1, opts.seats - spare) }));
  const ticks = fc.array(
    fc.record({ toggled: peers, readied: peers, noise: fc.jsonValue({ maxDepth: 1 }), ends: fc.boolean() }),
    { minLength: 20, maxLength: 60 },
  );
  const transitions = new Set<string>();

  fc.assert(
    fc.property(options, ticks, (opts, history) => {
      const shell = initShell(opts);
      const present = new Set<string>();
      history.forEach(({ toggled, readied, noise, ends }, tick) => {
        const before = structuredClone(shell);
        const joined = toggled.filter((id) => !present.has(id));
        const left = toggled.filter((id) => present.has(id));
        const senders = readied.filter((id) => present.has(id) || joined.includes(id));
        for (const id of joined) present.add(id);
        for (const id of left) present.delete(id);

        const inputs = [...joined.map(join), ...left.map(leave), ...senders.map(ready), event("a", noise)];
        const opened = openRound(shell, inputs, { tick }, opts);
        if (ends && shell.phase === "playing" && !opened) shell.over = true;
        const closed = closeRound(shell, { tick }, opts);

        const transition = `${before.phase} ${shell.phase}`;
        const held = shell.seats.flatMap((seat) => seat.id ?? []);
        if (before.phase !== shell.phase) transitions.add(transition);
        expect([opened, closed, shell.round, shell.phaseSince, shell.seats.length, held.length]).toEqual([
          transition === "gathering playing" ? "start" : null,
          transition === "gameover gathering" ? "reset" : null,
          before.round + (opened ? 1 : 0),
          before.phase === shell.phase ? before.phaseSince : tick,
          opts.seats,
          new Set(held).size,
        ]);
        shell.seats.forEach((seat, index) => {
          const earlier = before.seats[index];
          expect(seat.abandoned).toBe(seat.id !== null && !present.has(seat.id));
          if (seat.ready) expect(shell.phase === "gathering" && present.has(seat.id!)).toBe(true);
          if (shell.phase === "gathering") expect(seat.abandoned).toBe(false);
          if (earlier.id === null) return;
          const stayed = !earlier.abandoned && present.has(earlier.id);
          if (stayed || (!opts.takeover && before.phase === "playing")) expect(seat.id).toBe(earlier.id);
        });
      });
    }),
    { seed: 1, numRuns: 200 },
  );
  expect([...transitions].sort()).toEqual(["gameover gathering", "gathering playing", "playing gameover"]);
});
