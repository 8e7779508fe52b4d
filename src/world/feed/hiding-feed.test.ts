import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { KeyedRandom } from "../../math/keyed-random.ts";
import { SPECTATOR_ID } from "../../simulation/frame.ts";
import { defineWorld, type WorldOptions } from "../define-world.ts";
import { frame, join, leave, named, runnerFor, SEED } from "../fixtures/worlds.ts";
import { createWorldGame } from "../world-game.ts";
import { WorldReplica } from "./world-replica.ts";

/** Tags that push the last components into a second word of the mask. */
const FILLERS = Array.from({ length: 29 }, (_, id) => `Filler${id}: {}`).join(", ");
const runner = runnerFor(`
components: { Place: { x: float32, y: float32 }, Owned: { slot: uint8 }, Hand: { cards: "uint8[3]" }, ${FILLERS},
  Team: { side: int8 }, Trap: { damage: float64 }, Cloaked: {}, Plan: { goal: int32 }, Marked: {} }
singletons: { Clock: { round: uint16 }, Deck: { top: uint8 }, Turn: { slot: int8, drawn: "float32[2]" } }
playerResources: { Score: { points: float32 }, Purse: { gold: uint32 }, Suspicion: { level: uint8 } }
filters: { Placed: { include: [Place] }, Planning: { include: [Plan], exclude: [Marked] } }
visibility: { Hand: owner, Plan: owner, Marked: owner, Trap: server, Cloaked: server, Deck: server, Turn: owner,
  Purse: owner, Suspicion: server }`);
const PUBLIC = ["Place", "Owned", "Team"];
const PRIVATE = ["Hand", "Plan", "Marked"];
const COMPONENTS = [...PUBLIC, ...PRIVATE, "Trap", "Cloaked"];
const CLASSES = Object.fromEntries(COMPONENTS.map((name) => [name, named(name)]));
const PLAYERS = ["ann", "bob", "cy", "dee"];
const [SLOTS, IDS, RADIUS] = [3, 150, 30];

type Settings = Partial<WorldOptions<any>>;
const position = ["Place.x", "Place.y"] as const;
const center = (core: any, slot: number) => [3, { x: -20, y: core.Clock.round % 50 }][slot];
const visible = (core: any, slot: number, entity: number) =>
  !core.Team.has(entity) || (core.Team.unsafe.side[entity] & 1) === (slot & 1);
const SETTINGS: Record<string, Settings> = {
  "visibility alone": {},
  "interest round owned entities": { interest: { position, radius: RADIUS } },
  "interest round a centre": { interest: { position, radius: RADIUS, center } },
  visible: { visible },
  "interest and visible": { interest: { position, radius: RADIUS }, visible },
};

const gameWith = (settings: Settings) =>
  createWorldGame(
    defineWorld({
      runner,
      sync: "state",
      owner: ["Owned.slot", "Turn.slot"],
      config: { maxPlayers: SLOTS, maxEntities: 512 },
      ...settings,
    }),
  );

function drawer(seed: Uint8Array) {
  const random = new KeyedRandom(seed);
  random.seek(0);
  return (limit: number) => Math.floor(random.next() * limit);
}

function meddle(core: any, draw: (limit: number) => number) {
  const { entities } = core;
  for (const entity of core.Placed) core.Place.unsafe.x[entity] += (entity % 7) / 3 - 1;
  for (let edits = draw(3) * 25; edits > 0; edits--) {
    const choice = draw(10);
    const entity = choice < 2 ? entities.createEntity() : draw(IDS);
    const name = draw(3) === 0 ? "Place" : COMPONENTS[draw(COMPONENTS.length)];
    if (choice === 2 || entity >= IDS) entities.removeEntity(entity);
    else if (choice === 3) entities.removeComponent(entity, CLASSES[name]);
    else if (entities.isAlive(entity)) entities.addComponent(entity, CLASSES[name]);
    // Whether or not the entity has the component.
    for (const array of Object.values<any>(core[name].unsafe)) {
      if (name === "Hand") array[entity]?.fill(draw(52), draw(3));
      else array[entity] = name === "Owned" ? [0, 1, 2, 255][draw(4)] : (draw(2000) - 1000) / 10;
    }
  }
  if (draw(2)) return;
  core.Clock.round++;
  core.Deck.top = draw(52);
  core.Turn.drawn[draw(2)] = draw(52) / 7;
  if (draw(3) === 0) core.Turn.slot = draw(5) - 1;
  for (const array of [core.Score.points, core.Purse.gold, core.Suspicion.level])
    array[draw(SLOTS)] += draw(9);
}

const fieldsOf = (core: any, name: string, entity: number) =>
  Object.values<any>(core[name].unsafe).map((array) => String(array[entity] ?? "0,0,0"));
const zeroed = (fields: string[]) => fields.map((field) => field.replace(/[^,]+/g, "0"));

/** All that a Core shows, with `shows` deciding for each component of each entity. */
function readEntities(core: any, shows: (entity: number, name: string) => boolean) {
  return Array.from({ length: IDS }, (_, entity) => {
    const names = COMPONENTS.filter((name) => core[name].has(entity) && shows(entity, name));
    return [names.join(), names.length > 0 ? core.entities.ref(entity) : 0].join(" ");
  });
}

/** The view, worked out the slow and obvious way. */
function expectedView(core: any, slot: number, { interest, visible }: Settings) {
  const ids = Array.from({ length: IDS }, (_, entity) => entity);
  const owns = (entity: number) => core.Owned.has(entity) && core.Owned.unsafe.slot[entity] === slot;
  const placeOf = (entity: number) => (core.Place.has(entity) ? [core.Place.getCursor(entity)] : []);
  const eyes = (interest?.center ? [interest.center(core, slot) ?? []].flat() : ids.filter(owns)).flatMap(
    (eye) => (typeof eye === "number" ? placeOf(eye) : [eye]),
  );
  const isNear = (entity: number) =>
    placeOf(entity).every(({ x, y }) =>
      eyes.some((eye) => (eye.x - x) ** 2 + (eye.y - y) ** 2 <= RADIUS ** 2),
    );
  const isSeen = ids.map(
    (entity) => (!interest || owns(entity) || isNear(entity)) && (!visible || visible(core, slot, entity)),
  );
  const shows = (entity: number, name: string) =>
    isSeen[entity] &&
    core[name].has(entity) &&
    (PUBLIC.includes(name) || (PRIVATE.includes(name) && owns(entity)));
  const hasTurn = slot >= 0 && core.Turn.slot === slot;
  return {
    entities: readEntities(core, shows),
    values: COMPONENTS.map((name) =>
      ids.map((id) => (shows(id, name) ? fieldsOf(core, name, id) : zeroed(fieldsOf(core, name, id)))).join(),
    ),
    alive: ids.filter((entity) => COMPONENTS.some((name) => shows(entity, name))),
    planning: ids.filter((entity) => shows(entity, "Plan") && !shows(entity, "Marked")),
    singletons: [core.Clock.round, 0, ...(hasTurn ? [slot, ...core.Turn.drawn] : [0, 0, 0])],
    resources: [
      ...core.Score.points,
      ...core.Purse.gold.map((gold: number, at: number) => (at === slot ? gold : 0)),
      0,
      0,
      0,
    ],
  };
}

function actualView(core: any) {
  const ids = Array.from({ length: IDS }, (_, entity) => entity);
  return {
    entities: readEntities(core, () => true),
    values: COMPONENTS.map((name) => ids.map((id) => fieldsOf(core, name, id)).join()),
    alive: ids.filter((entity) => core.entities.isAlive(entity)),
    planning: [...core.Planning],
    singletons: [core.Clock.round, core.Deck.top, core.Turn.slot, ...core.Turn.drawn],
    resources: [...core.Score.points, ...core.Purse.gold, ...core.Suspicion.level],
  };
}

const seeds = fc.uint8Array({ minLength: 16, maxLength: 16 });

describe.each(Object.entries(SETTINGS))("with %s", (_, settings) => {
  const game = gameWith(settings);

  test("replicas equal a plain model of the view, as entities, players and spectators come and go", () => {
    const play = (seed: Uint8Array) => {
      const draw = drawer(seed);
      const simulation = game.create(seed);
      const feed = simulation.openFeed();
      const replicas = new Map<string, WorldReplica<any>>();
      const present = new Set<string>();
      // Across a tick at which chains merge.
      for (let tick = 100; tick < 145; tick++) {
        const player = PLAYERS[draw(present.size < 2 ? 4 : 20)];
        const joins = player !== undefined && !present.has(player) && present.size < SLOTS;
        const entries = joins ? [join(player)] : present.delete(player) ? [leave(player)] : [];
        if (joins) present.add(player);
        else replicas.delete(player);
        simulation.step(frame(tick, ...entries));
        meddle(simulation.state, draw);
        if (draw(6) === 0) continue;
        const viewers = [...present, SPECTATOR_ID];
        const update = feed.advance(tick, viewers);
        expect(update.faults.size).toBe(0);
        for (const viewer of viewers) {
          const replica = replicas.get(viewer) ?? new WorldReplica();
          replica.apply((replicas.has(viewer) && draw(15) ? update.delta(viewer) : update.snapshot(viewer))!);
          replicas.set(viewer, replica);
          if (draw(4) > 0) continue;
          const slot = simulation.slotOf(viewer);
          expect(actualView(replica.state)).toEqual(expectedView(simulation.state, slot ?? -1, settings));
          expect(PLAYERS.map((id) => replica.slotOf(id))).toEqual(
            PLAYERS.map((id) => (id === viewer ? slot : undefined)),
          );
          const fresh = new WorldReplica();
          fresh.apply(update.snapshot(viewer)!);
          expect(replica.hash()).toBe(fresh.hash());
        }
      }
    };
    fc.assert(fc.property(seeds, play), { seed: 1, numRuns: 2 });
  });

  test.each(["bob", SPECTATOR_ID])(
    "%s is sent the same bytes by a world that holds only what it sees",
    (viewer) => {
      const play = (seed: Uint8Array) => {
        const draw = drawer(seed);
        const [full, bare] = [game.create(seed), gameWith({}).createBlank(SEED)];
        const [fullFeed, bareFeed] = [full.openFeed(), bare.openFeed()];
        const replica = new WorldReplica<any>();
        full.step(frame(0, join("ann"), join("bob"), join("cy")));
        for (let tick = 90; tick < 150; tick++) {
          meddle(full.state, draw);
          const update = fullFeed.advance(tick, ["ann", "bob", "cy", SPECTATOR_ID]);
          replica.apply(update.delta(viewer)!);
          bare.overwrite(replica);
          const bareUpdate = bareFeed.advance(tick, [viewer]);
          expect(bareUpdate.delta(viewer)).toEqual(update.delta(viewer));
          if (draw(8) === 0) expect(bareUpdate.snapshot(viewer)).toEqual(update.snapshot(viewer));
          if (draw(8) === 0) update.snapshot("ann");
        }
        expect(full.describeDifference(bare)).toBeDefined();
      };
      fc.assert(fc.property(seeds, play), { seed: 2, numRuns: 2 });
    },
  );
});

/** Three players, and an entity of each side that moves. */
function table(settings: Settings) {
  const simulation = gameWith(settings).create(SEED);
  const core = simulation.state;
  const feed = simulation.openFeed();
  const replicas = PLAYERS.slice(0, 3).map(() => new WorldReplica<any>());
  simulation.step(frame(0, join("ann"), join("bob"), join("cy")));
  for (const side of [0, 1]) {
    core.entities.setComponent(core.entities.createEntity(), CLASSES.Team, { side });
    core.entities.addComponent(side, CLASSES.Place);
  }
  let tick = 0;
  const send = () => {
    core.Place.unsafe.x.fill(++tick * 1.5, 0, 2);
    core.Clock.round = tick;
    const update = feed.advance(tick, PLAYERS.slice(0, 3));
    const deltas = replicas.map((_, slot) => update.delta(PLAYERS[slot]));
    for (const [slot, delta] of deltas.entries()) if (delta) replicas[slot].apply(delta);
    return { deltas, faults: update.faults, update };
  };
  return { simulation, core, replicas, send };
}

describe("sharing", () => {
  test("everyone gets one array while nothing private changes", () => {
    const { core, send } = table({});
    send();
    expect(new Set(send().deltas).size).toBe(1);
    core.Purse.gold[1] = 7;
    const [ann, bob, cy] = send().deltas;
    expect([ann === cy, ann === bob]).toEqual([true, false]);
  });

  test("players with equal views share, part when the views do, and share again", () => {
    let isSplit = false;
    const { send, replicas } = table({
      visible: (core, slot, id) => visible(core, slot, id) && !(isSplit && slot === 2),
    });
    const distinct = () => new Set(send().deltas).size;
    send();
    expect(distinct()).toBe(2);
    isSplit = true;
    expect(distinct()).toBe(3);
    isSplit = false;
    expect(Array.from({ length: 130 }, distinct).at(-1)).toBe(2);
    expect(replicas[2].state.Place.unsafe.x[0]).toBe(133 * 1.5);
  });
});

describe("game code that decides a view", () => {
  const onlyBob = (act: (core: any) => unknown) => (core: any, slot: number) =>
    slot === 1 && core.Clock.round === 3 ? act(core) : undefined;
  const asVisible = (act: (core: any) => unknown): Settings => ({
    visible: (core, slot) => (onlyBob(act)(core, slot) ?? core.Deck.top === 0) as boolean,
  });
  const asCenter = (act: (core: any) => unknown): Settings => ({
    interest: {
      position,
      radius: 99,
      center: (core, slot) => (onlyBob(act)(core, slot) ?? core.Deck.top) as number,
    },
  });
  const mistakes: [string, (core: any) => unknown, RegExp][] = [
    ["throws", (core) => core.Nothing.here, /undefined/],
    ["writes a field", (core) => void core.Deck.top++, /may not change the world/],
    ["removes an entity", (core) => core.entities.removeEntity(0), /may not change the world/],
    ["returns a promise", async () => false, /must return/],
  ];

  describe.each([
    ["visible", asVisible],
    ["center", asCenter],
  ])("as %s", (_, settingsFor) => {
    test.each(mistakes)(
      "and %s costs that viewer one update, and nobody else anything",
      (_, act, message) => {
        const [faulty, sound] = [table(settingsFor(act)), table(settingsFor(() => undefined))];
        for (let tick = 1; tick <= 6; tick++) {
          const [{ deltas, faults, update }, expected] = [faulty.send(), sound.send().deltas];
          expect([deltas[0], deltas[2]]).toEqual([expected[0], expected[2]]);
          expect(faulty.simulation.hash()).toBe(sound.simulation.hash());
          expect([...faults.keys()]).toEqual(tick === 3 ? ["bob"] : []);
          if (tick !== 3) expect(faulty.replicas[1].hash()).toBe(sound.replicas[1].hash());
          else
            expect([deltas[1], update.snapshot("bob"), String(faults.get("bob"))]).toEqual([
              undefined,
              undefined,
              expect.stringMatching(message),
            ]);
        }
      },
    );
  });
});

describe("interest", () => {
  const coordinate = fc.oneof(
    fc.integer({ min: -12, max: 12 }).map((steps) => steps * 7.5),
    fc.float({ min: -1000, max: 1000, noNaN: true }),
    fc.constantFrom(1e9, 2 ** 40, -3e38, Infinity, Number.NaN),
  );
  const point = fc.record({ x: coordinate, y: coordinate });

  test("finds just the entities within the radius, on a map of any size", () => {
    const check = (points: { x: number; y: number }[], eye: { x: number; y: number }, radius: number) => {
      const simulation = gameWith({ interest: { position, radius, center: () => eye } }).create(SEED);
      const { entities } = simulation.state;
      for (const place of points) entities.setComponent(entities.createEntity(), CLASSES.Place, place);
      const replica = new WorldReplica<any>();
      replica.apply(simulation.openFeed().advance(0, ["ann"]).snapshot("ann")!);
      const isNear = ({ x, y }: typeof eye) =>
        (Math.fround(x) - eye.x) ** 2 + (Math.fround(y) - eye.y) ** 2 <= radius ** 2;
      expect(replica.state.Placed.entities).toEqual([...points.keys()].filter((id) => isNear(points[id])));
    };
    const points = fc.array(point, { maxLength: 200, size: "max" });
    fc.assert(fc.property(points, point, fc.constantFrom(0.1, 7.5, 37.5, 500), check), {
      seed: 3,
      numRuns: 150,
    });
  });

  test("lets no ref to an entity out of sight resolve to one that a client predicts", () => {
    const { simulation, core, replicas, send } = table({ visible });
    const ref = core.entities.ref(0);
    send();
    const predicted = gameWith({ visible }).createBlank(SEED);
    predicted.overwrite(replicas[1]);
    expect(predicted.state.entities.createEntity()).toBe(0);
    expect([predicted.state.entities.resolve(ref), simulation.state.entities.resolve(ref)]).toEqual([
      undefined,
      0,
    ]);
  });
});

describe("precision", () => {
  const open = runnerFor(
    "components: { Place: { x: float32, y: float64, hp: uint8 } }\nsingletons: { Wind: { x: float32, gusts: 'float32[2]' } }",
  );
  function stream(precision: Settings["precision"], more: Settings = {}) {
    const simulation = createWorldGame(
      defineWorld({ runner: open, sync: "state", precision, ...more }),
    ).create(SEED);
    const [core, feed, draw] = [simulation.state, simulation.openFeed(), drawer(SEED)];
    const [early, late] = [new WorldReplica<any>(), new WorldReplica<any>()];
    for (let made = 0; made < 100; made++)
      core.entities.addComponent(core.entities.createEntity(), CLASSES.Place);
    let bytes = 0;
    for (let tick = 0; tick < 20; tick++) {
      for (let id = 0; id < 100; id++) core.Place.set(id, { x: id + draw(1e6) / 1e6, y: tick / 3, hp: 7 });
      core.Wind.x = core.Wind.gusts[1] = 10 / 3;
      const update = feed.advance(tick, ["ann"]);
      early.apply((tick === 0 ? update.snapshot("ann") : update.delta("ann"))!);
      if (tick >= 10) late.apply((tick === 10 ? update.snapshot("ann") : update.delta("ann"))!);
      bytes = update.delta("ann")!.length;
    }
    expect(late.hash()).toBe(early.hash());
    return { core, sent: early.state, bytes };
  }

  test.each([{}, { visible: () => true }])("rounds what is sent, and not the state, with %o", (more) => {
    const { core, sent, bytes } = stream({ "Place.y": 0.1, "*.x": 1 / 64, Wind: 2, "Place.*": 1 / 16 }, more);
    expect(sent.Place.unsafe.x).toEqual(core.Place.unsafe.x.map((x: number) => Math.round(x * 16) / 16));
    expect([core.Place.unsafe.y[5], sent.Place.unsafe.y[5], sent.Place.unsafe.hp[5]]).toEqual([
      19 / 3,
      6.3,
      7,
    ]);
    expect([sent.Wind.x, ...sent.Wind.gusts]).toEqual([4, 0, 4]);
    expect(bytes).toBeLessThan(stream(undefined, more).bytes / 2);
  });
});

test.each<[object, string]>([
  [{ owner: undefined }, "`Hand` is marked `owner`, but nothing says who owns an entity"],
  [{ owner: "Owned.slot" }, "The singleton `Turn` is marked `owner`"],
  [{ owner: "Owned.slto" }, "Did you mean `Owned.slot`?"],
  [{ owner: "Place.x" }, "does not name an integer field"],
  [{ owner: () => 0 }, "a path of type function"],
  [{ visible: true }, "`visible` is true; it must be a function"],
  [{ interest: null }, "must be two fields of one component"],
  [{ interest: { position: ["Place.x", "Team.side"], radius: 1 } }, "must be two fields of one component"],
  [{ interest: { position: ["Place.x", "Place.z"], radius: 1 } }, "does not name a number field"],
  [{ interest: { position } }, "`interest.radius` is undefined"],
  [{ interest: { position, radius: Infinity } }, "must be a finite number above 0"],
  [{ interest: { position, radius: 1, centre: () => 0 } }, "Did you mean `center`?"],
  [
    {
      runner: runnerFor("components: { Place: { x: int16, y: int16 } }"),
      owner: undefined,
      interest: { position, radius: 1 },
    },
    "does not know where players look from",
  ],
  [{ precision: { "Plaec.x": 1 } }, "Did you mean `Place.x`?"],
  [{ precision: { "Team.side": 1 } }, "does not name a float field"],
  [{ precision: { "Place.x": 0 } }, "a step above 0"],
])("a world with %o is refused", (settings, advice) => {
  expect(() => gameWith(settings)).toThrow(advice);
});

test("damaged bytes are refused as malformed or read, and a snapshot heals either", () => {
  const { core, send } = table({ visible, precision: { Place: 1 / 8 } });
  const draw = drawer(SEED);
  const sent = Array.from({ length: 6 }, () => {
    meddle(core, draw);
    return send().deltas[0]!;
  });
  const healthy = new WorldReplica();
  healthy.apply(sent[0]);
  const replica = new WorldReplica();
  const damage = (index: number, fromEnd: number, byte: number) => {
    for (const update of sent.slice(0, index)) replica.apply(update);
    try {
      replica.apply(sent[index].with(-1 - (fromEnd % sent[index].length), byte));
    } catch (error) {
      expect(error).toMatchObject({ code: "malformed" });
    }
    replica.apply(sent[0]);
    expect(replica.hash()).toBe(healthy.hash());
  };
  fc.assert(fc.property(fc.nat(5), fc.nat(400), fc.nat(255), damage), { seed: 4, numRuns: 300 });
});
