import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SPECTATOR_ID } from "../../../core/simulation/frame.ts";
import {
  CLASSES,
  COMPONENTS,
  drawer,
  gameWith,
  IDS,
  meddle,
  PLAYERS,
  PRIVATE,
  PUBLIC,
  position,
  RADIUS,
  type Settings,
  SLOTS,
  table,
  visible,
} from "../fixtures/card-table.ts";
import { frame, join, leave, SEED } from "../fixtures/worlds.ts";
import { WorldReplica } from "./world-replica.ts";

const center = (core: any, slot: number) => [3, { x: -20, y: core.Clock.round % 50 }][slot];
const SETTINGS: Record<string, Settings> = {
  "visibility alone": {},
  "interest round owned entities": { interest: { position, radius: RADIUS } },
  "interest round a centre": { interest: { position, radius: RADIUS, center } },
  visible: { visible },
  "interest and visible": { interest: { position, radius: RADIUS }, visible },
};

const ALL_IN_SIGHT: Settings = { interest: { position, radius: 1e6, center: () => ({ x: 0, y: 0 }) } };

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

/** The view, worked out the slow and obvious way. `seen` has the refs of what the viewer was last sent. */
function expectedView(core: any, slot: number, { interest, visible }: Settings, seen: Set<number>) {
  const ids = Array.from({ length: IDS }, (_, entity) => entity);
  const owns = (entity: number) => core.Owned.has(entity) && core.Owned.unsafe.slot[entity] === slot;
  const placeOf = (entity: number) => (core.Place.has(entity) ? [core.Place.getCursor(entity)] : []);
  const eyes = (interest?.center ? [interest.center(core, slot) ?? []].flat() : ids.filter(owns)).flatMap(
    (eye) => (typeof eye === "number" ? placeOf(eye) : [eye]),
  );
  const reach = (entity: number) => RADIUS * (seen.has(core.entities.ref(entity)) ? 1.1 : 1);
  const isNear = (entity: number) =>
    placeOf(entity).every(({ x, y }) =>
      eyes.some((eye) => (eye.x - x) ** 2 + (eye.y - y) ** 2 <= reach(entity) ** 2),
    );
  const isSeen = ids.map(
    (entity) => (!interest || owns(entity) || isNear(entity)) && (!visible || visible(core, slot, entity)),
  );
  const shows = (entity: number, name: string) =>
    isSeen[entity] &&
    core[name].has(entity) &&
    (PUBLIC.includes(name) || (PRIVATE.includes(name) && owns(entity)));
  seen.clear();
  for (const id of ids) if (PUBLIC.some((name) => shows(id, name))) seen.add(core.entities.ref(id));
  const hasTurn = slot >= 0 && core.Turn.slot === slot;
  return () => ({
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
  });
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
      let sights = new Map<string, Set<number>>();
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
        sights = new Map(viewers.map((viewer) => [viewer, sights.get(viewer) ?? new Set()]));
        for (const viewer of viewers) {
          const replica = replicas.get(viewer) ?? new WorldReplica();
          replica.apply((replicas.has(viewer) && draw(15) ? update.delta(viewer) : update.snapshot(viewer))!);
          replicas.set(viewer, replica);
          const slot = simulation.slotOf(viewer);
          const expected = expectedView(simulation.state, slot ?? -1, settings, sights.get(viewer)!);
          if (draw(4) > 0) continue;
          expect(actualView(replica.state)).toEqual(expected());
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
        const [full, bare] = [
          game.create(seed),
          gameWith(settings.interest ? ALL_IN_SIGHT : {}).createBlank(SEED),
        ];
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

test("under interest, nothing is sent while nothing changes, and rounded values go on from there", () => {
  const simulation = gameWith({ ...ALL_IN_SIGHT, precision: { Place: 1 / 8 } }).create(SEED);
  const { entities, Place } = simulation.state;
  const [feed, replica] = [simulation.openFeed(), new WorldReplica<any>()];
  entities.addComponent(entities.createEntity(), CLASSES.Place);
  const sent = [0, 1.1, 2.2, 2.2, 2.21, 3.3, 4.4].map((x, tick) => {
    Place.unsafe.x[0] = x;
    const delta = feed.advance(tick, ["ann"], true).delta("ann")!;
    if (delta.length > 0) replica.apply(delta);
    return delta.length > 0 && replica.state.Place.unsafe.x[0];
  });
  expect(sent).toEqual([0, 1.125, 2.25, false, false, 3.25, 4.375]);
});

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

test.each([{ visible }, ALL_IN_SIGHT])(
  "damaged bytes are refused as malformed or read, and a snapshot heals either",
  (settings) => {
    const { core, send } = table({ ...settings, precision: { Place: 1 / 8 } });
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
  },
);
