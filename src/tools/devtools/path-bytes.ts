import { setImmediate as nextTurn } from "node:timers/promises";
import { plainJsonOf } from "../../core/codec/plain-json.ts";
import { TreeEncoder } from "../../core/codec/tree-encoder.ts";
import type { ReplayCursor } from "../../core/journal/replay-cursor.ts";
import { SPECTATOR_ID } from "../../core/simulation/frame.ts";
import type { StateSource } from "../../core/simulation/simulation.ts";
import { Viewpoint } from "../../game/viewpoint.ts";
import type { Memory } from "../../game/world/memory/memory.ts";
import { worldMemoryOf } from "../../game/world/state/world-source.ts";
import type { BytesView } from "./api.ts";
import { areEqual, isBranch } from "./state-tree.ts";

const MOST_VALUES = 2_000_000;
const MOST_PATHS = 200;
/** An object with more keys than this is taken for a table, whose keys are data. */
const MOST_FIELDS = 64;
/** The grids that precision hints commonly name, as steps in a unit. */
const SCALES = [2, 4, 5, 8, 10, 16, 20, 32, 50, 64, 100, 128, 256, 512, 1000, 1024, 4096, 10_000];
/** An update is padded to whole bytes, and starts with a few bits that say nothing of its values. */
const OVERHEAD_BYTES = 0.9;

/** The values at each path, in one state. */
type Leaves = Map<string, unknown[]>;

/**
 * Plays a replay cursor on to `lastTick`, within one version of the code, and says where one player's updates go. Their total
 * is the codec's own. It packs all paths together, so each path's share is estimated: by encoding it alone.
 */
export async function measurePaths(cursor: ReplayCursor, lastTick: number): Promise<BytesView> {
  const { tickRate, sendRate } = cursor.game.settings;
  const viewpoint = new Viewpoint(cursor.simulation, cursor.game);
  const [player = SPECTATOR_ID] = cursor.present;
  const update = (): number =>
    viewpoint.update(cursor.tick, cursor.present.has(player) ? player : SPECTATOR_ID);
  const firstTick = cursor.tick;
  const snapshotBytes = update();
  const history = [leavesOf(viewpoint.replica, cursor.present)];
  let [totalBytes, values] = [0, 0];
  while (cursor.tick < lastTick && values < MOST_VALUES) {
    cursor.seek(Math.min(lastTick, cursor.tick + Math.max(1, Math.round(tickRate / sendRate))));
    totalBytes += update();
    const leaves = leavesOf(viewpoint.replica, cursor.present);
    history.push(leaves);
    for (const { length } of leaves.values()) values += length;
    // The game is being played meanwhile.
    await nextTurn();
  }
  const costs: { path: string; count: number; bytes: number }[] = [];
  for (const path of new Set(history.flatMap((leaves) => [...leaves.keys()]))) {
    const series = history.map((leaves) => leaves.get(path) ?? []);
    costs.push({ path, count: series[series.length - 1].length, bytes: costAlone(series) });
    await nextTurn();
  }
  const bytesPerUpdate = totalBytes / Math.max(1, history.length - 1);
  const sum = costs.reduce((total, { bytes }) => total + bytes, 0) || 1;
  const paths = costs
    .sort((a, b) => b.bytes - a.bytes || b.count - a.count)
    .slice(0, MOST_PATHS)
    .map(({ path, count, bytes }) => ({ path, count, bytesPerUpdate: (bytes / sum) * bytesPerUpdate }));
  return { firstTick, lastTick: cursor.tick, viewer: player, snapshotBytes, bytesPerUpdate, paths };
}

function costAlone(series: readonly unknown[][]): number {
  const isWhole = (value: number): boolean => Math.abs(value - Math.round(value)) < 1e-7;
  const holdsAll = (scale: number): boolean =>
    series.every((values) => values.every((value) => typeof value !== "number" || isWhole(value * scale)));
  const scale = holdsAll(1) ? undefined : SCALES.find(holdsAll);
  // The codec counts a rounded number in steps of its grid. Plain data has no NaN, though a world may for a moment.
  const counted = (value: unknown): unknown =>
    typeof value !== "number" ? value : scale ? Math.round(value * scale) : value || 0;
  const encoder = new TreeEncoder();
  let bytes = 0;
  for (const [index, values] of series.entries()) {
    const { length } = encoder.advance(values.map(counted));
    if (index > 0 && !areEqual(values, series[index - 1])) bytes += length - OVERHEAD_BYTES;
  }
  return bytes;
}

function leavesOf(source: StateSource, playerIds: ReadonlySet<string>): Leaves {
  const memory = worldMemoryOf(source);
  if (memory) return columnsOf(memory);
  const leaves: Leaves = new Map();
  const visit = (value: unknown, path: string): void => {
    if (!isBranch(value)) {
      const values = leaves.get(path);
      if (values) values.push(value ?? null);
      else leaves.set(path, [value ?? null]);
      return;
    }
    const keys = Object.keys(value);
    const isTable = Array.isArray(value) || keys.length > MOST_FIELDS;
    for (const key of keys) {
      const step = isTable || playerIds.has(key) || /^\d|\d\d|\W/.test(key) ? "*" : key;
      visit(value[key], path === "" ? step : `${path}.${step}`);
    }
  };
  const state = plainJsonOf(source.state);
  visit(state, isBranch(state) ? "" : "state");
  return leaves;
}

function columnsOf(memory: Memory): Leaves {
  const leaves: Leaves = new Map();
  for (const column of memory.layout.columns) {
    const { path, owner, componentId, width } = column;
    const all = [...memory.view(column, memory.usedRows(column))];
    const values =
      componentId < 0 ? all : all.filter((_, at) => memory.has(Math.floor(at / width), componentId));
    // The engine's own columns have a space in their names.
    const name = !path.includes(" ")
      ? path
      : owner === "entity"
        ? "(entities made and removed)"
        : "(player slots)";
    leaves.set(name, [...(leaves.get(name) ?? []), ...values]);
  }
  return leaves;
}
