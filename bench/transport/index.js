// How old the newest state at a client is, at a round trip of 100 ms and 60 ticks a second.
//
// "simulated": the real host, client and lane on the test kit's virtual clock. A seeded draw loses each packet,
// each way, by itself. A lost datagram is gone. On the ordered link a lost packet comes a round trip and 50 ms
// later and holds up those behind it: TCP's fast retransmit, without the slowing down that TCP would add.
// It draws once for a packet of any size, which favours it where a delta takes several datagrams, as in "steer".
//
// "real": the server and a Node client over WebTransport, through a UDP relay on loopback that delays each
// packet and loses it by the same kind of draw. QUIC's congestion control is part of these figures. The
// WebSocket beside it is as slow but loses nothing, so a row says if the lane ever fell back on it, and was flattered.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/client/index.js";
import { createServer } from "../../dist/tools/server/index.js";
import { createMatch, loadGame } from "../../dist/tools/testing/index.js";
import createColyseus from "../codec/colyseus.js";
import { seededRandom, timesBetter, within } from "../measure.js";

const TICK_MS = 1000 / 60;
const LATENCY_MS = 50;
const LOSSES = [0, 0.02, 0.1];
const LARGE = ["steer, 100", "steer, 180"];
const LARGE_TARGET_MS = 100;
const SIMULATED_TICKS = 7200;
const REAL_MS = 55_000;
const game = await loadGame(new URL("room.js", import.meta.url));

export default async function* ({ wanted }) {
  for (const workload of ["straight, 1000", "straight, 100", ...LARGE]) {
    if (!wanted(`simulated, ${workload}`)) continue;
    let lossless;
    for (const loss of LOSSES) {
      const name = `simulated, ${workload}, ${loss * 100}% loss`;
      const [ours, ordered] = [await simulate(workload, loss, true), await simulate(workload, loss, false)];
      lossless ??= ours;
      yield timesBetter(`${name}: median age, beside ordered`, "ms", ours.medianMs, ordered.medianMs);
      yield timesBetter(`${name}: p99 age, beside ordered`, "ms", ours.p99Ms, ordered.p99Ms);
      yield* verdicts(name, workload, loss, ours, lossless);
    }
  }
  for (const workload of ["straight, 1000", ...LARGE]) {
    if (!wanted(`real, ${workload}`)) continue;
    const losses = LARGE.includes(workload) ? [0, 0.005, 0.02] : LOSSES;
    const runs = await Promise.all(losses.map((loss) => playForReal(workload, loss)));
    for (const [index, run] of runs.entries()) {
      const name = `real, ${workload}, ${losses[index] * 100}% loss${run.fellBack ? ", fell back" : ""}`;
      yield within(`${name}: median age, beside lossless`, "ms", run.medianMs, runs[0].medianMs, null);
      yield within(`${name}: p95 age, beside lossless`, "ms", run.p95Ms, runs[0].p95Ms, null);
      yield* verdicts(name, workload, losses[index], run, runs[0]);
    }
  }
}

function* verdicts(name, workload, loss, run, lossless) {
  const isStraight = workload.startsWith("straight");
  const budgetMs = isStraight ? lossless.p99Ms + 2 * TICK_MS : LARGE_TARGET_MS;
  if (loss > 0)
    yield within(
      `${name}: p99 age, beside ${isStraight ? "lossless + 2 ticks" : "the target"}`,
      "ms",
      run.p99Ms,
      budgetMs,
      loss <= 0.02 ? 1 : null,
    );
  const target = isStraight && loss <= 0.02 ? 10 : null;
  yield timesBetter(
    `${name}: bytes a tick, beside Colyseus`,
    "B",
    run.bytes,
    colyseusBytes(workload),
    target,
  );
}

/** With no transport's headers, where ours have the lane's headers, acks and copies in them. */
function colyseusBytes(workload, ticks = 120) {
  const [motion, count] = workload.split(", ");
  const { encode } = createColyseus({ motion, count: Number(count), stride: 1 });
  return Array.from({ length: ticks }, () => encode().length).reduce((sum, bytes) => sum + bytes) / ticks;
}

/** Starts noting what reaches a client. The result ends that, given the time at which each tick was sent. */
function watch(client) {
  const arrivals = [];
  const { tick: firstTick, stats } = client;
  const stop = client.on("state", (_, tick) => arrivals.push({ tick, atMs: client.now() }));
  return (sentAtMs) => {
    stop();
    // Sampled each millisecond, as a renderer may look at any time.
    const agesMs = [];
    for (let index = 0, nowMs = arrivals[0].atMs; index < arrivals.length - 1; ) {
      if (nowMs >= arrivals[index + 1].atMs) index++;
      else agesMs.push(nowMs++ - sentAtMs(arrivals[index].tick));
    }
    agesMs.sort((a, b) => a - b);
    return {
      medianMs: agesMs[agesMs.length >> 1],
      p95Ms: agesMs[Math.floor(agesMs.length * 0.95)],
      p99Ms: agesMs[Math.floor(agesMs.length * 0.99)],
      bytes: (client.stats.bytesIn - stats.bytesIn) / (client.tick - firstTick),
    };
  };
}

async function simulate(workload, loss, datagrams) {
  const match = createMatch(game, { network: { latencyMs: LATENCY_MS, loss, datagrams } });
  const client = await match.join();
  client.sendEvent(workload);
  await match.run(300);
  const zeroMs = client.now() - match.tick * TICK_MS;
  const finish = watch(client);
  await match.run(SIMULATED_TICKS);
  assert.deepEqual(client.state, match.stateAt(client.tick));
  const run = finish((tick) => zeroMs + tick * TICK_MS);
  match.close();
  return run;
}

async function playForReal(workload, loss) {
  const { startUdpRelay } = await import("../../src/adapters/node/web-transport/fixtures/udp-relay.ts");
  const relay = await startUdpRelay(seededRandom(1));
  relay.path.latencyMs = LATENCY_MS;
  const server = await createServer({
    games: { game },
    data: ":memory:",
    workers: 0,
    webTransport: relay.options,
  });
  const url = await server.listen({ port: 0 });
  // A client on an undelayed WebSocket shows when each tick was sent.
  const proxy = await startSlowProxy(new URL(url));
  const [witness, client] = await Promise.all([connect(url, { transport: "websocket" }), connect(proxy.url)]);
  const sentAtMs = new Map();
  witness.on("state", (_, tick) => sentAtMs.set(tick, witness.now()));
  witness.sendEvent(workload);
  await sleep(3000);
  relay.path.loss = loss;
  await sleep(2000);
  const finish = watch(client);
  const transports = new Set();
  client.on("state", () => transports.add(client.stats.transport));
  await sleep(REAL_MS);
  const run = { ...finish((tick) => sentAtMs.get(tick)), fellBack: transports.has("websocket") };
  assert(!run.fellBack || LARGE.includes(workload), "Small updates fell back on the WebSocket.");
  for (const player of [witness, client]) player.leave();
  await server.close();
  relay.close();
  proxy.close();
  return run;
}

/** Delays TCP as the relay does UDP. */
async function startSlowProxy({ hostname, port }) {
  const proxy = net.createServer({ noDelay: true }, (near) => {
    const far = net.connect({ host: hostname, port, noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on("data", (bytes) => setTimeout(() => to.write(bytes), LATENCY_MS));
      from.on("close", () => setTimeout(() => to.destroy(), LATENCY_MS));
      from.on("error", () => from.destroy());
    }
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${proxy.address().port}`, close: () => proxy.close() };
}
