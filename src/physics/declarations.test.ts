import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";

const TSC = fileURLToPath(new URL("../../node_modules/typescript/bin/tsc", import.meta.url));

it("has declarations that check where the 3D package is not installed", () => {
  const cwd = mkdtempSync(join(tmpdir(), "tickwork-declarations-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  copyFileSync(new URL("rapier.ts", import.meta.url), join(cwd, "rapier.ts"));
  const tsc = (...args: string[]) => spawnSync(process.execPath, [TSC, ...args], { cwd, encoding: "utf8" });
  tsc("rapier.ts", "--noCheck", "--declaration", "--emitDeclarationOnly", "--outDir", "out");
  expect(tsc("out/rapier.d.ts", "--strict", "--noEmit")).toMatchObject({ status: 0, stdout: "" });
}, 60_000);
