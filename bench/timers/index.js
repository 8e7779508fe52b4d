// 100,000 rooms out of memory in SQLite, each with a timer: what they cost while none is due, and how late they fire.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSqliteStore } from "../../dist/adapters/stores/sqlite/sqlite-store.js";
import { RecordCodec } from "../../dist/core/journal/record.js";
import { TIMER_LEAD_MS } from "../../dist/runtime/runner/room-lifecycle.js";
import { createServer } from "../../dist/tools/server/index.js";
import { loadGame } from "../../dist/tools/testing/index.js";
import { within } from "../measure.js";

const ROOMS = 100_000;
const DAY_MS = 86_400_000;
/** Of those, this many come due, evenly over `FIRING_MS`. */
const FIRING = 1000;
const FIRING_MS = 5000;
const IDLE_MS = 6000;

export default async function* () {
  const game = await loadGame(new URL("./room.js", import.meta.url));
  const data = mkdtempSync(join(tmpdir(), "tickwork-timers-"));
  const lateMs = [];
  // With no workers all of the server is in this process, and so is counted.
  const start = () =>
    createServer({
      games: { game },
      data,
      workers: 0,
      webTransport: false,
      hooks: { onReport: ({ data: atMs }) => lateMs.push(Date.now() - atMs) },
    });
  try {
    let server = await start();
    await server.room("game", "model").create();
    await server.room("game", "model").send(Date.now() + DAY_MS);
    while ((await server.room("game", "model").state()).atMs === 0) await sleep(50);
    const oneMs = await idleCpuMs();
    await server.close();

    await copyRoom(data, game, "far", ROOMS - FIRING, (n) => Date.now() + DAY_MS + 1000 * n);
    const firstAtMs = Date.now() + IDLE_MS + TIMER_LEAD_MS + 4000;
    await copyRoom(data, game, "near", FIRING, (n) => firstAtMs + (n * FIRING_MS) / FIRING);
    server = await start();
    const manyMs = await idleCpuMs();
    while (lateMs.length < FIRING && Date.now() < firstAtMs + FIRING_MS + 20_000) await sleep(100);
    await server.close();
    if (lateMs.length !== FIRING || Math.min(...lateMs) < -100)
      throw new Error("A timer was lost, doubled or early.");
    yield within("CPU a second with 100,000 timers pending, against one", "ms", manyMs, oneMs, 1.5);
    yield within(
      "latest of 1,000 timers in 5 s, to its hook, against 1 s",
      "ms",
      Math.max(...lateMs),
      1000,
      1,
    );
  } finally {
    rmSync(data, { recursive: true });
  }
}

async function idleCpuMs() {
  globalThis.gc();
  await sleep(1000);
  const before = process.cpuUsage();
  await sleep(IDLE_MS);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / IDLE_MS;
}

/** Stores the model's last checkpoint again under other keys and times, as making each through a server takes minutes. */
async function copyRoom(data, { bundle }, prefix, count, timeOf) {
  const [store, codec] = [await openSqliteStore(data), new RecordCodec()];
  const model = codec.decode((await store.readLog({ game: "game", key: "model" })).at(-1));
  for (let first = 0; first < count; first += 1000) {
    const writes = Array.from({ length: Math.min(1000, count - first) }, async (_, offset) => {
      const [key, atMs] = [`${prefix}-${first + offset}`, timeOf(first + offset)];
      const { id, epoch } = await store.claim({ game: "game", key }, "copier", key);
      const checkpoint = { ...model.checkpoint, saved: Buffer.from(JSON.stringify({ atMs })) };
      const bytes = codec.encode({
        ...model,
        checkpoint,
        notes: { ...model.notes, timers: [["ring", atMs]] },
      });
      const records = [{ bytes, isCheckpoint: true, code: bundle.hash }];
      return {
        id,
        epoch,
        firstSeq: 0,
        records,
        wakeAtMs: Math.floor(atMs - TIMER_LEAD_MS),
        parting: "release",
      };
    });
    await store.commit("copier", await Promise.all(writes));
  }
  await store.close();
}
