// What users wait for outside a tick: against a fixed budget, or against the same at a tenth of the size.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/client/index.js";
import { within } from "../measure.js";
import { browserRows } from "./browser.js";
import { clientGzipBytes } from "./client-size.js";
import { commandRows } from "./commands.js";
import { swarm } from "./games.js";
import { inProject, medianMs, running } from "./project.js";

const RUNS = 5;

export default async function* ({ wanted }) {
  for (const [names, budget] of [
    [["connect"], 15_000],
    [["connect", "createInterpolator"], 18_000],
  ]) {
    const size = `tickwork/client, gzipped: ${names.join(", ")}`;
    if (wanted(size)) yield within(size, "B", await clientGzipBytes(names), budget);
  }
  const local = "tickwork/local, gzipped";
  if (wanted(local)) yield within(local, "B", await clientGzipBytes(["openLocal"], "adapters/page"), 50_000);
  const save = "saving room.ts to new code running";
  if (wanted(save)) yield within(save, "ms", await inProject("tower-defense", saveToRunningMs), 400);
  const [joining, joiningLarge] = [
    "joining a room with 1 MB of state",
    "joining a room with 10 MB, against 1 MB",
  ];
  if ([joining, joiningLarge].some(wanted)) {
    const smallMs = await joinMs(1);
    yield within(joining, "ms", smallMs, 200);
    yield within(joiningLarge, "ms", await joinMs(10), smallMs, 12);
  }
  yield* commandRows(wanted);
  yield* browserRows(wanted);
}

/** Mid-game, until a client has a state that the new code made. */
function saveToRunningMs(cwd) {
  const source = readFileSync(join(cwd, "room.ts"), "utf8");
  return running(["dev"], cwd, async (url) => {
    const clients = [await connect(url), await connect(url)];
    for (const client of clients) client.sendEvent({ type: "ready" });
    const save = (edit) => {
      writeFileSync(
        join(cwd, "room.ts"),
        source.replace("return state;", `state.edit = ${edit}; return state;`),
      );
      return new Promise((resolve) => clients[0].on("state", (state) => state.edit === edit && resolve()));
    };
    return medianMs(RUNS, save, () => sleep(500)).finally(() => clients.map((client) => client.leave()));
  });
}

/** Moving entities, 10,000 to a megabyte of JSON, while another player is in the room. */
function joinMs(megabytes) {
  const entities = megabytes * 10_000;
  // The larger room ticks more slowly, or the player who is there would take all of this process's time.
  return inProject(swarm(entities, 60 / megabytes), (cwd) =>
    running(["serve"], cwd, async (url) => {
      const first = await connect(url);
      assert.ok(JSON.stringify(first.state).length >= megabytes * 1_000_000);
      const visit = async () => {
        const client = await connect(url);
        client.leave();
        assert.equal(client.state.dots.length, entities);
      };
      return medianMs(RUNS, visit, () => sleep(300)).finally(first.leave);
    }),
  );
}
