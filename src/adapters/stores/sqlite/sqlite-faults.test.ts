import { cpSync, existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, it, onTestFinished } from "vitest";
import { recorderGame } from "../../../host/fixtures/matches.ts";
import { eventually, startServer } from "../../node/fixtures/loopback.ts";
import { temporaryFolder } from "../../node/fixtures/redis.ts";
import { openSqliteStore } from "./sqlite-store.ts";

const node = { id: "a", load: 0, startedAtMs: 0, codes: {}, isDraining: false };
const PAGE = 4096;

async function open(folder = temporaryFolder()) {
  const store = await openSqliteStore(folder);
  onTestFinished(() => store.close());
  const file = join(folder, "journal.db");
  const make = async (key: string, size = 3000) => {
    const { epoch } = (await store.claim({ game: "tally", key }, "a", key)) as { epoch: number };
    const records = [{ bytes: new Uint8Array(size).fill(7), isCheckpoint: true }];
    await store.commit("a", [{ id: key, epoch, firstSeq: 0, records }]);
  };
  const otherProgram = () => {
    const database = new Database(file);
    onTestFinished(() => void database.close());
    return database;
  };
  return { store, folder, file, make, otherProgram };
}

/** The folder as a crash would leave it, after thirty rooms. */
async function crashed() {
  const { folder, make } = await open();
  for (let n = 0; n < 30; n++) await make(`room${n}`);
  const copy = temporaryFolder();
  cpSync(folder, copy, { recursive: true });
  return { folder: copy, file: join(copy, "journal.db") };
}

/** Zeroes a page in the middle of the rooms' records. */
function zeroPage(file: string) {
  const bytes = readFileSync(file);
  const start = PAGE * Math.floor(bytes.indexOf(Buffer.alloc(2000, 7)) / PAGE);
  writeFileSync(file, bytes.fill(0, start, start + PAGE));
}

describe("a damaged journal", () => {
  it("is refused when it has been cut to nothing, and its write-ahead log is left alone", async () => {
    const { folder, file } = await crashed();
    const { size } = statSync(`${file}-wal`);
    truncateSync(file);
    await expect(openSqliteStore(folder)).rejects.toThrow(/journal\.db failed: it is empty.*backup/);
    rmSync(`${file}-mark`);
    await expect(openSqliteStore(folder)).rejects.toThrow("it is empty");
    expect(statSync(`${file}-wal`).size).toBe(size);
  });

  it.each([
    ["half", (wal: string) => truncateSync(wal, statSync(wal).size >> 1)],
    ["all", (wal: string) => rmSync(wal)],
  ])("is refused when %s of its write-ahead log is gone, until the loss is accepted", async (_, damage) => {
    const { folder, file } = await crashed();
    damage(`${file}-wal`);
    for (const _ of [1, 2])
      await expect(openSqliteStore(folder)).rejects.toThrow(/has lost its latest.*delete journal\.db-mark/);
    rmSync(`${file}-mark`);
    expect((await (await open(folder)).store.keys("tally")).length).toBeLessThan(20);
  });

  it("is refused when a page of it is zeroed, and opens whole after a crash alone", async () => {
    const { store, folder, file } = await open((await crashed()).folder);
    expect(await store.keys("tally")).toHaveLength(30);
    await store.close();
    zeroPage(file);
    await expect(openSqliteStore(folder)).rejects.toThrow(/journal\.db failed: it is damaged.*backup/s);
  });

  it("is logged once, and fails /readyz, when a running server comes upon the damage", async () => {
    const { store, folder, file, make } = await open();
    // More than SQLite caches, so that the server must go back to the file.
    for (let n = 0; n < 4; n++) await make(`room${n}`, 1 << 20);
    await store.close();
    const { server, url, log } = await startServer({ data: folder, games: { tally: recorderGame } });
    zeroPage(file);
    for (const _ of [1, 2])
      await server
        .room("tally", "room0")
        .recording()
        .catch(() => {});
    await eventually(() => expect(log.filter((line) => /it is damaged/.test(line))).toHaveLength(1));
    const answer = await fetch(`${url}/readyz`);
    expect([answer.status, await answer.text()]).toEqual([503, "store damaged\n"]);
  });
});

describe("a journal that another process uses", () => {
  it("works again at once after it was locked for too long", async () => {
    const { store, make, otherProgram } = await open();
    const other = otherProgram();
    other.exec("BEGIN IMMEDIATE");
    await expect(store.finishReport("r")).rejects.toThrow("locked");
    other.exec("COMMIT");
    await make("after");
    expect(await store.heartbeat(node, 1000, false)).toEqual([node]);
  });

  it("is never checkpointed while that process may be writing", async () => {
    const { store, file, make, otherProgram } = await open();
    await make("one");
    const other = otherProgram();
    other.exec("BEGIN IMMEDIATE");
    const { size } = statSync(file);
    await store.close();
    expect(statSync(file).size).toBe(size);
    other.exec("COMMIT");
  });

  it("takes both processes' writes, keeps its write-ahead log short, and is one whole file after both", async () => {
    const folder = temporaryFolder();
    const both = await Promise.all([open(folder), open(folder)]);
    const { file } = both[0];
    for (let n = 0; n < 12; n++)
      await Promise.all(both.map(({ make }, side) => make(`r${side}${n}`, 1 << 20)));
    expect(statSync(`${file}-wal`).size).toBeLessThan(12 << 20);
    for (const { store } of both) await store.close();
    if (existsSync(`${file}-wal`)) rmSync(`${file}-wal`);
    expect(await (await open(folder)).store.keys("tally")).toHaveLength(24);
  });
});
