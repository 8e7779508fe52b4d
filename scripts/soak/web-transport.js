// npm run soak:datagrams
//
// What takes too long for the test suite, for real on loopback, against QUIC's idle timeout of 30 s: players whose
// UDP vanishes, a process that is killed without a goodbye, and a minute in which nobody sends anything.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/client/index.js";
import { createServer } from "../../dist/tools/server/index.js";
import { startUdpRelay } from "../../src/adapters/node/web-transport/fixtures/udp-relay.ts";
import { until } from "./until.js";

const QUIET_MS = 62_000;
const complaints = [];

async function start() {
  const relay = await startUdpRelay();
  const complain = (line) => complaints.push(line);
  const server = await createServer({
    games: { recorder: new URL("../../src/host/fixtures/recorder.ts", import.meta.url) },
    data: ":memory:",
    webTransport: relay.options,
    logger: { info() {}, warn: complain, error: complain },
  });
  return { relay, server, url: await server.listen({ port: 0 }) };
}

async function join(url, transport) {
  const client = await connect(url, { transport });
  await until(() => client.stats.transport === "webtransport", "datagrams flow");
  client.on("status", (status) => status === "closed" || complaints.push(`A player was ${status}.`));
  return client;
}

async function expectPlaying(client) {
  let isEchoed = false;
  client.on("event", (event) => {
    isEchoed ||= event.from === client.id;
  });
  client.sendEvent({ echo: 1 });
  await until(() => isEchoed, "an event comes back");
}

const [quiet, cut] = [await start(), await start()];
const idlers = [await join(quiet.url), await join(quiet.url, "webtransport")];
const stranded = await join(cut.url);

const script = `import { connect } from "${new URL("../../dist/client/index.js", import.meta.url)}";
  console.log((await connect("${quiet.url}", { transport: "webtransport" })).id);`;
const doomed = spawn(process.execPath, ["--input-type=module", "--eval", script]);
const doomedId = String(await once(doomed.stdout, "data")).trim();
doomed.kill("SIGKILL");
cut.relay.cut();

await sleep(QUIET_MS);
for (const idler of idlers) {
  await expectPlaying(idler);
  assert.equal(idler.stats.transport, "webtransport");
}
console.log("After a minute of quiet, both players are on WebTransport and playing.");
assert.equal(
  idlers[0].state.log.find(({ kind, id }) => kind === "leave" && id === doomedId)?.reason,
  "timeout",
);
console.log("The player whose process was killed timed out, and the server went on.");

await expectPlaying(stranded);
assert.equal(stranded.stats.transport, "websocket");
cut.relay.cut(false);
await until(() => stranded.stats.transport === "webtransport", "datagrams are back", 45_000);
await expectPlaying(stranded);
console.log("The player with no UDP for a minute played on by WebSocket, and moved back when it returned.");

for (const client of [...idlers, stranded]) client.leave();
for (const { server, relay } of [quiet, cut]) {
  await server.close();
  relay.close();
}
assert.deepEqual(complaints, []);
console.log("Nobody reconnected, and the servers logged nothing.");
