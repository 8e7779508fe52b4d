import { builtInOf } from "../../../core/codec/kinds.ts";
import { TickworkError } from "../../../core/errors.ts";
import type { ReplaySegment } from "../../../core/journal/recording.ts";
import { ReplayCursor } from "../../../core/journal/replay-cursor.ts";
import type { Game } from "../../../core/simulation/game.ts";
import { rewindTicks } from "../../../game/history/history.ts";
import { isBranch, roughly, textOf } from "../state-tree.ts";
import type { Point, RewindComparison, RewindValue, Sights } from "./api.ts";

const MOST_FIELDS = 1000;
const MOST_PLACES = 300;
/** The path of a place's first number, as in `#3.x` or `#3.Transform2d.positionX`. */
const ACROSS = /(?:(?<=^|\.)x|(?<=(?:^|\.)pos(?:ition)?)X)$/;

type Leaves = ReadonlyMap<string, unknown>;

/** Plays the log up to a shot's tick, and asks the game's history for what each side had. */
export function compareRewind(
  segments: readonly ReplaySegment[],
  games: ReadonlyMap<string, Game>,
  tick: number,
  { seenTick, rewoundTick }: Pick<RewindValue, "seenTick" | "rewoundTick">,
): RewindComparison {
  const segmentOf = (at: number): ReplaySegment | undefined =>
    segments.find(({ firstTick, endTick }) => firstTick <= at && at < endTick);
  const recall = (at: number, ...pastTicks: number[]): Leaves[] => {
    const segment = segmentOf(at);
    if (!segment) return [];
    // Alone, since the tick before a segment's first may have run other code.
    const cursor = new ReplayCursor([segment], games);
    try {
      cursor.seek(at - 1);
      return pastTicks.map((past) => new Map(leavesOf(cursor.simulation.recall?.(at, at - past))));
    } finally {
      cursor.dispose();
    }
  };
  const settings = games.get(segmentOf(tick)?.code ?? "")?.settings;
  if (!settings) throw new TickworkError("bad-tick", `The room's log no longer has tick ${tick}.`);
  const [rewound, present] = recall(tick, rewoundTick, tick - 1);
  // By the shot's tick the history may have dropped what was seen. A blend needs the two updates after it.
  const reach = Math.min(2 * Math.ceil(settings.tickRate / settings.sendRate) + 2, rewindTicks(settings));
  const seenFrom = Math.min(tick, Math.floor(seenTick + Math.max(1, reach)));
  const seen = seenTick > tick - 1 ? undefined : recall(seenFrom, seenTick).at(0);
  return compare({ seen, rewound, present });
}

function compare(sights: Sights<Leaves>): RewindComparison {
  const { seen, rewound, present } = sights;
  const each = <Value>(read: (leaves: Leaves) => Value | undefined): Sights<Value> => ({
    seen: seen && read(seen),
    rewound: rewound && read(rewound),
    present: present && read(present),
  });
  const paths = [...new Set([seen, rewound, present].flatMap((leaves) => [...(leaves?.keys() ?? [])]))];
  const fields = paths
    .map((path) => {
      const texts = each((leaves) => show(leaves.get(path)));
      return { path, ...texts, differs: seen !== undefined && texts.seen !== texts.rewound };
    })
    .filter((field) => field.differs || field.rewound !== field.present)
    .sort((a, b) => Number(b.differs) - Number(a.differs));
  const acrossPaths = paths.filter((path) => ACROSS.test(path)).slice(0, MOST_PLACES);
  // A game in three dimensions is seen from the side on which its things lie furthest apart.
  const spreadOn = (axis: string): number => {
    const values = acrossPaths.map((path) => rewound?.get(onAxis(path, axis))).filter(isNumber);
    return Math.max(...values) - Math.min(...values);
  };
  const down = spreadOn("z") > spreadOn("y") ? "z" : "y";
  const places = acrossPaths
    .map((path) => ({
      path: path.replace(/\.?[^.]*$/, ""),
      ...each((leaves): Point | undefined => {
        const [x, y] = [leaves.get(path), leaves.get(onAxis(path, down))];
        return isNumber(x) && isNumber(y) ? [x, y] : undefined;
      }),
    }))
    .filter((place) => place.seen ?? place.rewound ?? place.present);
  return {
    hasSeen: seen !== undefined,
    fields: fields.slice(0, MOST_FIELDS),
    fieldCount: fields.length,
    places,
    axes: ["x", down],
  };
}

/** A list's items are named by their ids, as a blend matches them. */
function* leavesOf(value: unknown, path = ""): Generator<[string, unknown]> {
  if (!isBranch(value)) return yield [path, value];
  const within = (key: unknown): string => (path === "" ? String(key) : `${path}.${key}`);
  if (builtInOf(value) === "Map") {
    for (const [key, item] of value as unknown as Map<unknown, unknown>) yield* leavesOf(item, within(key));
  } else if (Symbol.iterator in value) {
    for (const [index, item] of [...(value as Iterable<unknown>)].entries()) {
      const { id, ...rest } = isBranch(item) ? item : { id: undefined };
      yield* id === undefined ? leavesOf(item, within(index)) : leavesOf(rest, within(`#${id}`));
    }
  } else for (const [key, item] of Object.entries(value)) yield* leavesOf(item, within(key));
}

function onAxis(acrossPath: string, axis: string): string {
  return acrossPath.slice(0, -1) + (acrossPath.endsWith("X") ? axis.toUpperCase() : axis);
}

function isNumber(value: unknown): value is number {
  return Number.isFinite(value);
}

function show(value: unknown): string {
  return typeof value === "number" ? roughly(value) : textOf(value);
}
