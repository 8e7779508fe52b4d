import { describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "./browser.ts";
import { makeProject, PAGE } from "./project.ts";
import { runCli, startCli } from "./serve.ts";
import { PATIENCE } from "./template.ts";

const ROOM = `export default {
  tickRate: 30,
  maxPeers: 3,
  init: () => ({ inputs: 0 }),
  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "input") state.inputs++;
      if (input.kind === "event" && typeof input.data?.bot === "number") ctx.report([input.data.bot, state.inputs > 0]);
    }
    return state;
  },
};`;

const CONFIG = `export default { hooks: {
  onReport: ({ data }) => console.log("report", String(data)),
  onPlayerJoin({ key }) { if (key === "crowded-0") throw new Error('a "hook" failed\\nbadly'); },
} };`;

async function serve(files: Record<string, string>) {
  const { cwd } = makeProject({ "room.ts": ROOM, ...files });
  const server = await startCli(["serve", "room.ts"], { cwd });
  onTestFinished(async () => void (await server.stop()));
  return { ...server, cwd };
}

it("load-tests a server, which logs in JSON", async () => {
  const { url, output, stop, cwd } = await serve({
    "tickwork.config.ts": CONFIG,
    "my bot.ts":
      "export default (client: any, index: number) => { client.send(1); client.sendEvent({ bot: index + 100 }); setInterval(() => {}, 9); }",
  });
  const loadtest = (...flags: string[]) => runCli(["loadtest", url, "--seconds", "2", ...flags], { cwd });
  const [quick, crowded] = await Promise.all([
    loadtest("--clients", "6", "--find", "quick", "--bot", "my bot.ts", "--json"),
    loadtest("--clients", "4", "--prefix", "crowded", "--input", "1", "--event", '{"bot":7}'),
  ]);
  const report = JSON.parse(quick.output.trim().split("\n").at(-1)!);
  expect([quick.code, report]).toMatchObject([0, { connected: 6, rooms: 2, tickRate: 30, problems: [] }]);
  expect(
    Math.min(report.ticksPerSecond, report.bytesInPerSecond, report.gapMs.median, report.joinMs.max),
  ).toBeGreaterThan(0);
  expect([crowded.code, crowded.output]).toEqual([
    1,
    expect.stringMatching(/\d s: \d of 4 connected[\s\S]*3 of 4 clients[\s\S]*1 × room-full/),
  ]);
  for (const line of ["report 105,", "report 7,true"]) await expect.poll(output, PATIENCE).toContain(line);
  expect(await stop()).toBe(0);
  const logged = output()
    .match(/^\{.*/gm)!
    .map((line) => JSON.parse(line));
  expect(logged).toContainEqual(
    expect.objectContaining({ level: "error", msg: expect.stringContaining('a "hook" failed\n') }),
  );
  expect(logged.at(-1)).toMatchObject({ level: "info", msg: "Stopped." });

  const [gone, ...mistakes] = await Promise.all([
    loadtest("--clients", "1"),
    loadtest("--input", "{x}"),
    runCli(["serve", "--tls-cert", "cert.pem"], { cwd }),
  ]);
  expect([gone, ...mistakes].map(({ code, output }) => [code, output])).toEqual(
    ["unreachable", "It must be JSON", "Give both"].map((text) => [1, expect.stringContaining(text)]),
  );
});

describe.skipIf(!chromiumPath)("a page that lets the server find its room", () => {
  it("gets back to it as the same player after a reload, until it leaves", async () => {
    const main = PAGE["main.ts"].replace(
      "connect()",
      'connect(undefined, location.hash ? { room: location.hash.slice(1), create: false } : { find: { kind: "private" } })',
    );
    const [{ url }, browser] = await Promise.all([serve({ ...PAGE, "main.ts": main }), launchChromium()]);
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const after = async (loading: Promise<unknown>) => {
      await loading;
      return (await page.waitForFunction("window.client && [client.id, client.room]")).jsonValue() as Promise<
        string[]
      >;
    };
    const first = await after(page.goto(url));
    expect(await after(page.reload())).toEqual(first);
    await page.evaluate("client.leave()");
    const second = await after(page.reload());
    const third = await after(page.goto(`${url}/?anew`));
    expect(new Set([first, second, third].map(([, room]) => room)).size).toBe(3);
    await page.evaluate("location.hash = client.room");
    expect(await after(page.reload())).toEqual(third);
  });
});
