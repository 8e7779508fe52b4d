import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { writeProject } from "../../tools/bundle/fixtures/project.ts";

const inRepository = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

it("has declarations that check where the 3D package is not installed", () => {
  const entry = writeProject('export * from "./dist/game/physics/physics2d.js";');
  const cwd = dirname(entry);
  cpSync(inRepository("dist"), join(cwd, "dist"), { recursive: true });
  const args = [inRepository("node_modules/typescript/bin/tsc"), entry, "--strict", "--noEmit"];
  const checked = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  expect(checked).toMatchObject({ status: 0, stdout: "" });
});
