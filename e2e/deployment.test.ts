import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { eventually, join as joinRoom } from "../src/adapters/node/fixtures/loopback.ts";
import { freePort, redisPath, startRedis, temporaryFolder } from "../src/adapters/node/fixtures/redis.ts";
import type { State } from "../src/adapters/node/fixtures/tally.ts";
import { range } from "../src/host/fixtures/matches.ts";
import { blocksOf } from "./doc-pages.ts";
import { type Bot, isFull, startBot, tallySite } from "./fixtures/tally-site.ts";
import { findProgram } from "./programs.ts";

const nginxPath = findProgram(["nginx"], "nginx-light");
const sqlitePath = findProgram(["sqlite3"], "sqlite3");

function documented(language: string, text: string) {
  const found = blocksOf("docs/deployment.md").find(
    (block) => block.language === language && block.code.includes(text),
  );
  return found?.code ?? expect.unreachable(`The page has no ${language} block with ${text}.`);
}

/** The documented cluster's nginx, on other ports and without its certificate. */
async function startNginx(port: number, nodePorts: number[]) {
  const folder = temporaryFolder();
  const site = documented("nginx", "upstream")
    .replace("location / {", `${documented("nginx", "/node/3001/")} location / {`)
    .replace(/127\.0\.0\.1:300([12])/g, (_, node) => `127.0.0.1:${nodePorts[node - 1]}`)
    .replace("443 ssl", `127.0.0.1:${port}`)
    .replace(/ssl_certificate.*/g, "");
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const config = `daemon off; master_process off; pid pid; events {} http { access_log off; ${paths.join(" ")} ${site} }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const child = spawn(nginxPath!, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  const exited = once(child, "close");
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  await eventually(async () => {
    const answer = await fetch(`http://127.0.0.1:${port}/readyz`).catch(() => undefined);
    expect(answer?.status, log).toBe(200);
  });
}

it.runIf(nginxPath && redisPath).each(isFull ? ["one address", "public addresses"] : ["one address"])(
  "answers every request and drops nobody in a rolling deploy behind nginx, with %s",
  async (mode) => {
    const site = tallySite();
    const [redis, first, second] = await Promise.all([startRedis(), site.build(1), site.build(2)]);
    const [port, ...nodePorts] = await Promise.all(range(3).map(freePort));
    const url = `http://127.0.0.1:${port}`;
    const startNode = (build: string, node: number) =>
      site.serve(build, [
        ...["--redis", redis.url, "--trust-proxy", "--port", `${nodePorts[node]}`],
        ...(mode === "one address" ? [] : ["--public-url", `${url}/node/300${node + 1}/`]),
      ]);
    const nodes = await Promise.all(range(2).map((node) => startNode(first, node)));
    await startNginx(port, nodePorts);
    // nginx takes the nodes in turn, so a room's two players come to different ones.
    const bots: Bot[] = [];
    for (const n of range(4)) bots.push(await startBot(url, { room: `room ${n >> 1}` }));

    const statuses = new Set<number>();
    let isDeploying = true;
    onTestFinished(() => {
      isDeploying = false;
    });
    const visiting = (async () => {
      for (; isDeploying; await sleep(10)) {
        const response = await fetch(url);
        await response.text();
        statuses.add(response.status);
      }
    })();
    for (const [node, { stop }] of nodes.entries()) {
      expect(await stop()).toBe(0);
      const started = await startNode(second, node);
      await eventually(async () => expect((await fetch(`${started.url}/readyz`)).status).toBe(200));
    }
    isDeploying = false;
    await visiting;
    expect([...statuses]).toEqual([200]);
    await Promise.all(bots.map((bot) => bot.playing()));
    await site.expectNothingLost(bots);
    expect(bots.map(({ client }) => client.state.version)).toEqual([2, 2, 2, 2]);
    if (isFull) console.log(`Longest pauses, with ${mode}: ${bots.map((bot) => bot.longestPauseMs())} ms`);
  },
);

it.runIf(sqlitePath)("backs a running server up twice, and restores the later copy", async () => {
  const site = tallySite();
  const [data, backups, restored] = range(3).map(temporaryFolder);
  const built = await site.build(1);
  const server = await site.serve(built, ["--data", data]);
  // Relative, as the temporary folders have a space in their names.
  const command = documented("sh", "sqlite3")
    .replaceAll("/backups/", "./")
    .replace("/var/lib/game", '"$DATA"');
  const backUp = (from: string) =>
    promisify(execFile)("sh", ["-c", command], { cwd: backups, env: { ...process.env, DATA: from } });
  const bot = await startBot(server.url);
  await backUp(data);
  const sent = bot.sent();
  // A report is delivered only once its tick is in the journal.
  await eventually(() => expect(site.distinctOutputs().length).toBeGreaterThan(sent + 5));
  await backUp(data);
  await bot.playing();
  await expect(backUp(restored)).rejects.toThrow(/unable to open/);

  expect(readdirSync(backups)).toEqual(["journal.db"]);
  copyFileSync(join(backups, "journal.db"), join(restored, "journal.db"));
  const visitor = await joinRoom<State>((await site.serve(built, ["--data", restored])).url);
  expect(visitor.state.counts[bot.client.id]).toBeGreaterThan(sent + 5);
});
