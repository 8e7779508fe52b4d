import { writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connect } from "tickwork/client";
import { expect, it, onTestFinished } from "vitest";
import { generate } from "../src/tools/codegen/generate.ts";
import { blocksOf } from "./doc-pages.ts";
import { makeProject } from "./project.ts";
import { repository, runCli, startCli } from "./serve.ts";

function saveRecipes() {
  const blocks = ["docs/outside.md", "docs/testing.md"].flatMap((page) => blocksOf(page));
  const files = blocks.flatMap(({ name, code }) => (name ? [[name, code]] : []));
  const project = makeProject({ "package.json": '{ "type": "module" }', ...Object.fromEntries(files) });
  project.link("tickwork", "vitest");
  return project.cwd;
}

it("the recipes for requests, profiles, portals and secrets pass their own tests", async () => {
  const cwd = saveRecipes();
  generate(join(cwd, "mine/schema/ecs.yaml"));
  const command = [process.execPath, join(repository, "node_modules/vitest/vitest.mjs")];
  expect(await runCli(["run", "--no-isolate", "--maxWorkers", "1"], { cwd, command })).toEqual({
    code: 0,
    output: expect.stringContaining("4 passed"),
  });
});

it("the shop's config calls its service again, under the same id, after kill -9", async () => {
  const orders: unknown[] = [];
  const shop = createHttpServer(async (request, response) => {
    if (orders.push([request.headers["idempotency-key"], await text(request)]) > 1) response.end();
  });
  await new Promise<void>((resolve) => shop.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void shop.close().closeAllConnections());
  const cwd = join(saveRecipes(), "shop");
  writeFileSync(join(cwd, ".env"), `SHOP_URL=http://127.0.0.1:${(shop.address() as AddressInfo).port}\n`);
  const serve = async (port: string) => {
    const server = await startCli(["serve", "room.ts", "--data", ".tickwork", "--port", port], { cwd });
    onTestFinished(async () => void (await server.stop()));
    return server;
  };
  const first = await serve("0");
  const ann = await connect<{ bought: object }>(first.url, { transport: "websocket" });
  onTestFinished(() => void ann.leave());
  ann.sendEvent("sword");
  await expect.poll(() => orders.length, { timeout: 20_000 }).toBe(1);
  await first.stop("SIGKILL");
  await serve(new URL(first.url).port);
  await expect.poll(() => ann.state.bought, { timeout: 20_000 }).toEqual({ [ann.id]: "sword" });
  expect(orders).toEqual([orders[0], orders[0]]);
});
