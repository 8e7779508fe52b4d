import { expect, it } from "vitest";
import type { RoomWrite, Store } from "../../../runtime/store.ts";
import { checkSeed } from "../check-seed.ts";
import { isSteady } from "./excuses.ts";
import type { Sabotage } from "./faulty-store.ts";
import { ARRIVED, ASKED, secretOf, WHISPER } from "./rules.ts";
import { loadServerSimulation } from "./simulation.ts";
import type { Trace } from "./trace.ts";

const SEEDS = 42;
const source = new URL("../", import.meta.url);
const simulation = await loadServerSimulation(source);
const traces: Trace[] = [];

it(`passes every checker for ${SEEDS} seeds, and plays a seed the same way twice`, async () => {
  const play = async (seed: number) => (traces[seed] = await simulation.play(seed));
  for (let seed = 0; seed < SEEDS; seed++)
    expect(await checkSeed({ ...simulation, play }, seed)).toBeUndefined();
});

it("reaches the faults that it is meant to", async () => {
  const texts = [
    "store is full",
    "store did not answer",
    "is on another node now",
    "The store has lost data",
    "onReport did not settle",
    "database is down",
    "plays on with its old code",
    "was deployed after",
    "A worker ended while it ran",
  ];
  const reached = {
    ...Object.fromEntries(
      texts.map((part) => [part, ({ logs }: Trace) => logs.some(({ text }) => text.includes(part))]),
    ),
    everyKindOfFault: () =>
      new Set(traces.flatMap(({ faults }) => faults.map(({ kind }) => kind))).size === 15,
    rollback: ({ deploys, changes }: Trace) =>
      deploys.some(
        ({ isRollback, code }) =>
          isRollback && changes.some(({ codes }) => codes[1] === code && codes[0] !== code),
      ),
    lostClaim: ({ changes }: Trace) =>
      changes.some(({ kind, forgottenAtMs }) => kind === "claim" && forgottenAtMs),
    move: ({ faults, changes }: Trace) =>
      faults.some(
        ({ kind, fromMs }) =>
          kind === "room-move" &&
          changes.some(({ parting, atMs }) => parting === "release" && atMs > fromMs && atMs < fromMs + 200),
      ),
    queue: ({ bots }: Trace) => bots.some(({ find, key }) => find === "queue" && key),
    physics: ({ settings, rooms }: Trace) =>
      settings.kind === "world" && rooms.some(({ log }) => log.length > 9),
    steadyPress: (trace: Trace) =>
      trace.bots.some((bot) => bot.presses.some(({ atMs }) => isSteady(trace, bot, atMs - 500, atMs + 2000))),
    awayAtTheEnd: ({ bots, faults }: Trace) =>
      faults.some(
        ({ bot, untilMs }) =>
          bots[bot! - 1]?.error?.code === "ended" && bots[bot! - 1].error!.atMs < untilMs + 1000,
      ),
    whisperToAnother: ({ bots, faults }: Trace) =>
      bots.some(({ notes }) =>
        notes.some(({ action, atMs }) => action === WHISPER && faults.some(({ fromMs }) => fromMs === atMs)),
      ),
    request: ({ rooms }: Trace) => rooms.some(({ log }) => log.some(({ kind }) => kind === ASKED)),
    transferWithGold: ({ settings, rooms }: Trace) =>
      settings.hasProfiles && rooms.some(({ log }) => log.some(({ kind }) => kind === ARRIVED)),
    lockedOut: ({ bots }: Trace) => bots.some(({ error }) => error?.code === "room-locked"),
    watchedRoom: ({ lobby }: Trace) => lobby?.shown,
    // So a search of the packets can find a secret.
    ownSecretInBytes: ({ bots }: Trace) =>
      bots.some(
        ({ packets, account, notes }) =>
          notes.every(({ action }) => action !== WHISPER) &&
          Buffer.concat(packets).includes(`${secretOf(account)}`),
      ),
  };
  const missing = () => Object.keys(reached).filter((name) => !traces.some(reached[name]));
  // Any change to the product shifts what a seed draws, so the rarest may take a few more seeds.
  while (missing().length > 0 && traces.length < 5 * SEEDS) traces.push(await simulation.play(traces.length));
  expect(missing()).toEqual([]);
});

const SABOTAGES: Record<string, Sabotage> = {
  /** Each write is made in the name of the room's last claim. */
  oneWriterARoom(store) {
    const claims = new Map<string, { node: string; epoch: number }>();
    const claim: Store["claim"] = async (name, node, freshId) => {
      const claimed = await store.claim(name, node, freshId);
      if (claimed && "epoch" in claimed) claims.set(claimed.id, { node, epoch: claimed.epoch });
      return claimed;
    };
    const commit: Store["commit"] = async (node, writes) => {
      for (const write of writes) {
        const last = claims.get(write.id)!;
        await store.commit(last.node, [{ ...write, epoch: last.epoch }]);
      }
      return store.commit(node, []);
    };
    return { ...store, claim, commit };
  },
  /** Each commit is answered at once, and made only with the node's next. */
  nothingDurableIsLost(store) {
    const held = new Map<string, readonly RoomWrite[]>();
    const commit: Store["commit"] = (node, writes) => {
      const earlier = held.get(node) ?? [];
      held.set(node, writes);
      return store.commit(node, earlier);
    };
    return { ...store, commit };
  },
  /** A tick is saved without the first of its profiles. */
  theSumOfGoldNeverChanges(store) {
    const commit: Store["commit"] = (node, writes) =>
      store.commit(
        node,
        writes.map((write) => ({ ...write, revisions: write.revisions?.slice(1) })),
      );
    return { ...store, commit };
  },
};

it.each(Object.keys(SABOTAGES))("fails %s when the store breaks that rule on purpose", async (checker) => {
  const broken = await loadServerSimulation(source, SABOTAGES[checker]);
  // Those with a node to fence or to kill, and with no loss to excuse anything.
  const isFit = ({ logs, faults, losses, settings }: Trace) =>
    losses.length === 0 &&
    (settings.hasProfiles || checker !== "theSumOfGoldNeverChanges") &&
    (checker === "oneWriterARoom"
      ? logs.some(({ text }) => text.includes("is on another node now"))
      : faults.some(({ kind }) => kind === "kill"));
  let failures = "";
  for (let seed = 0; seed < 3 * SEEDS && !failures.includes(checker); seed++)
    if (isFit(traces[seed] ?? (await simulation.play(seed)))) failures += await checkSeed(broken, seed);
  expect(failures).toContain(checker);
});
