// Other ways that games keep their state, each beside sending all of it as JSON.
import assert from "node:assert/strict";
import { interleave, liveBytes, seededRandom, timesBetter, within } from "../measure.js";
import { gameOf, streamRoom } from "./streamed-room.js";

const COUNT = 1000;
const MEMORY_BUDGET_BYTES = 30_000;

const random = seededRandom(1);
const below = (count) => Math.floor(random() * count);
const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));
const body = (id) => ({ id, x: random() * 1024, y: random() * 1024, vx: random() - 0.5, vy: random() - 0.5 });
const bodies = (count) => ({ next: count, list: listOf(count, body) });
const recordOf = (count, keyOf) => ({
  next: count,
  byId: Object.fromEntries(listOf(count, (id) => [keyOf(id), body(id)])),
});

function move(list) {
  for (const each of list) {
    each.x += each.vx;
    each.y += each.vy;
  }
}

class Body {
  constructor(id) {
    Object.assign(this, body(id));
  }
}

/** JSON has no Map, so its pairs are sent. That is faster than making an object of it, or a replacer. */
const withPairs = ({ next, byId }) => ({ next, byId: [...byId] });
const mapOf = (count) => ({ next: count, byId: new Map(listOf(count, (id) => [`p${id}`, body(id)])) });

function treeOf(leafCount) {
  if (leafCount === 1) return { size: random() };
  const half = leafCount >> 1;
  return { left: treeOf(half), right: treeOf(leafCount - half) };
}

function growLeaves(tree) {
  if (tree.left === undefined) {
    tree.size += 0.25;
  } else {
    growLeaves(tree.left);
    growLeaves(tree.right);
  }
}

function turnOver(state, count, keyOf) {
  delete state.byId[keyOf(state.next - count)];
  state.byId[keyOf(state.next)] = body(state.next++);
  move(Object.values(state.byId));
}

/**
 * `init(count)` makes about `count` things; `tick(state, count)` changes them; `view` and `classes` are the room's. `forJson` gives what
 * JSON can hold. `target` is for the time.
 */
const SHAPES = {
  "plain list": {
    init: bodies,
    tick: ({ list }) => move(list),
  },
  "record by id": {
    init: (count) => recordOf(count, (id) => `p${id}`),
    tick: (state) => move(Object.values(state.byId)),
  },
  "record, one in and one out": {
    init: (count) => recordOf(count, (id) => `p${id}`),
    tick: (state, count) => turnOver(state, count, (id) => `p${id}`),
  },
  "integer keys, one in and one out": {
    init: (count) => recordOf(count, String),
    tick: (state, count) => turnOver(state, count, String),
  },
  "Map by id": {
    target: 2,
    init: mapOf,
    tick: ({ byId }) => move(byId.values()),
    forJson: withPairs,
  },
  "Map, one in and one out": {
    target: 2,
    init: mapOf,
    tick(state, count) {
      state.byId.delete(`p${state.next - count}`);
      state.byId.set(`p${state.next}`, body(state.next++));
      move(state.byId.values());
    },
    forJson: withPairs,
  },
  "class instances": {
    target: 2,
    classes: { Body },
    init: (count) => listOf(count, (id) => new Body(id)),
    tick: move,
  },
  "map and filter": {
    init: bodies,
    tick(state) {
      const gone = state.list[below(state.list.length)];
      const moved = state.list
        .filter((each) => each !== gone)
        .map((each) => ({ ...each, x: each.x + each.vx }));
      state.list = [...moved, body(state.next++)];
    },
  },
  "spliced at random": {
    init: bodies,
    tick(state, count) {
      state.list.splice(below(count), 1);
      state.list.splice(below(count), 0, body(state.next++));
      move(state.list);
    },
  },
  sorted: {
    init: bodies,
    tick(state) {
      move(state.list);
      state.list.sort((a, b) => a.y - b.y);
    },
  },
  // Above, ten times the bodies pass ten times as many others each. Here the field grows with them.
  "sorted, in a field that grows": {
    init: (count) => ({ list: listOf(count, (id) => ({ ...body(id), y: random() * count })) }),
    tick({ list }, count) {
      move(list);
      for (const each of list) if (each.y < 0 || each.y > count) each.vy = -each.vy;
      list.sort((a, b) => a.y - b.y);
    },
  },
  shuffled: {
    init: bodies,
    tick({ list }) {
      move(list);
      for (let index = list.length - 1; index > 0; index--) {
        const other = below(index + 1);
        [list[index], list[other]] = [list[other], list[index]];
      }
    },
  },
  "nested rows": {
    init: (count) =>
      listOf(count, (id) => ({ id, at: { x: id, y: 0 }, speed: [random(), random()], tags: ["a"] })),
    tick(list) {
      for (const { at, speed } of list) [at.x, at.y] = [at.x + speed[0], at.y + speed[1]];
    },
  },
  "mixed shapes and strings": {
    init: (count) =>
      listOf(count, (id) => ({ ...body(id), name: `unit ${id}`, mood: "idle", [`extra${id % 7}`]: true })),
    tick(list, count) {
      move(list);
      for (let left = count / 100; left > 0; left--)
        list[below(count)].mood = ["idle", "walk", "fight"][below(3)];
    },
  },
  "number grid": {
    target: 2,
    init: (count) => listOf(count / 10, () => listOf(100, () => below(4))),
    tick(grid) {
      for (let left = grid.length / 10; left > 0; left--) grid[below(grid.length)][below(100)] = below(4);
    },
  },
  "deep tree": {
    init: treeOf,
    tick: growLeaves,
  },
  "view of a part": {
    target: 2,
    init: bodies,
    tick: ({ list }) => move(list),
    view: ({ list }) => list.filter(({ id }) => id % 3 === 0).map(({ id, x, y }) => ({ id, x, y })),
  },
  "sliding logs": {
    target: 2,
    init: (count) => ({ lines: listOf(count, (line) => `line ${line}`), samples: listOf(count, random) }),
    tick({ lines, samples }) {
      lines.push(`line ${below(1e6)}`);
      samples.push(random());
      lines.shift();
      samples.shift();
    },
  },
};

export function* shapeRows(wanted) {
  for (const [title, shape] of Object.entries(SHAPES)) {
    if (!wanted(title)) continue;
    const [small, large] = [stream(shape, COUNT), stream(shape, COUNT * 10)];
    const plain = shape.init(COUNT);
    let json = "";
    const timesUs = interleave({
      small: small.encode,
      large: large.encode,
      json() {
        shape.tick(plain, COUNT);
        json = JSON.stringify((shape.view ?? shape.forJson)?.(plain) ?? plain);
      },
    });
    const [bareSmall, bareLarge] = [shape.init(COUNT), shape.init(COUNT * 10)];
    const bareUs = interleave({
      small: () => shape.tick(bareSmall, COUNT),
      large: () => shape.tick(bareLarge, COUNT * 10),
    });
    const { bytes, decodeUs } = small.check();
    large.check();
    yield timesBetter(`${title}, beside JSON: bytes`, "B", bytes, json.length);
    yield timesBetter(`${title}, beside JSON: encode`, "us", timesUs.small, timesUs.json, shape.target);
    yield timesBetter(
      `${title}, beside JSON: decode`,
      "us",
      decodeUs,
      interleave({ parse: () => JSON.parse(json) }).parse,
    );
    const [smallUs, largeUs] = [timesUs.small - bareUs.small, timesUs.large - bareUs.large];
    yield within(`${title}: growth from ${COUNT}, less the game's tick`, "us", largeUs, smallUs, 12);
    yield within(`${title}: growth of the game's tick alone`, "us", bareUs.large, bareUs.small, null);
  }
  if (wanted("memory"))
    yield within("memory of a room of 100 entities", "B", roomBytes(), MEMORY_BUDGET_BYTES);
}

function stream({ init, tick, view, classes, forJson = (state) => state }, count) {
  const room = streamRoom(
    gameOf({
      init: () => init(count),
      view,
      classes,
      tick(state) {
        tick(state, count);
        return state;
      },
    }),
  );
  const updates = [];
  return {
    encode: () => updates.push(room.encode()),
    check() {
      const start = performance.now();
      for (const update of updates) room.replica.apply(update);
      const decodeUs = ((performance.now() - start) * 1000) / updates.length;
      const { state } = room.simulation;
      assert.equal(
        JSON.stringify(forJson(room.replica.state)),
        JSON.stringify(forJson(view?.(state) ?? state)),
      );
      return { bytes: updates.reduce((sum, update) => sum + update.length, 0) / updates.length, decodeUs };
    },
  };
}

/** The simulation and its feed, after some ticks. */
function roomBytes(roomCount = 300) {
  const game = gameOf({
    init: () => bodies(100),
    tick(state) {
      move(state.list);
      return state;
    },
  });
  const open = () => {
    const simulation = game.create(new Uint8Array(16));
    const feed = simulation.openFeed();
    for (let tick = 0; tick < 30; tick++) {
      simulation.step({ tick, entries: [], skipped: false });
      feed.advance(tick, []);
    }
    return { simulation, feed };
  };
  const rooms = listOf(roomCount, open);
  const before = liveBytes();
  rooms.push(...listOf(roomCount, open));
  return (liveBytes() - before) / (rooms.length - roomCount);
}
