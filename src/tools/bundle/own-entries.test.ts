import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";
import { expect, test } from "vitest";
import { writeProject } from "./fixtures/project.ts";
import { ownEntries } from "./own-entries.ts";

test("a folder with no node_modules imports this copy of the package", async () => {
  const input = writeProject('export { initShell } from "tickwork/lifecycle";');
  const build = await rolldown({ input, plugins: [ownEntries()] });
  const { output } = await build.generate();
  await build.close();
  expect(output[0].moduleIds).toContain(
    fileURLToPath(new URL("../../game/room/lifecycle.ts", import.meta.url)),
  );
});
