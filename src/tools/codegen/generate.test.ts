import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { afterAll, expect, test, vi } from "vitest";
import { addCodegenCommand } from "../../cli/commands/codegen.ts";
import { generate } from "./generate.ts";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const fixtures = join(root, "src/game/world/fixtures");
const SAMPLE = readFileSync(join(fixtures, "schema/ecs.yaml"), "utf8");
const scratch = mkdtempSync(join(tmpdir(), "tickwork codegen "));
afterAll(() => rmSync(scratch, { recursive: true }));

function write(path: string, content: string | Uint8Array): string {
  mkdirSync(dirname(join(scratch, path)), { recursive: true });
  writeFileSync(join(scratch, path), content);
  return join(scratch, path);
}

test("the sample world's generated code is current (vitest -u rewrites it)", async () => {
  const files = generate(write("sample/schema/ecs.yaml", SAMPLE));
  const names = files.map(({ path }) => relative(join(scratch, "sample/code-gen"), path));
  expect(names).toEqual(["core.ts", "runner.ts", "input-registry.ts", "prefabs.ts"]);
  for (const [at, { path }] of files.entries()) {
    await expect(readFileSync(path, "utf8")).toMatchFileSnapshot(join(fixtures, "code-gen", names[at]));
  }
});

test("only files whose text changes are written", () => {
  const changed = (text: string) => generate(write("flat/ecs.yaml", text)).map((file) => file.changed);
  expect(changed(SAMPLE)).toEqual([true, true, true, true]);
  expect(changed(`\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`)).toEqual([false, false, false, false]);
  expect(changed(SAMPLE.replace("luck", "fate"))).toEqual([true, true, false, false]);
  expect(readdirSync(join(scratch, "flat/code-gen"))).toHaveLength(4);
});

test("nothing is written after a mistake, or over an author's own file", () => {
  const schema = write("wrong/ecs.yaml", SAMPLE.replace("float64", "double"));
  expect(() => generate(schema)).toThrow(`${schema}:22:11: \`double\``);
  write("wrong/runner.ts", "export const mine = 1;");
  expect(() => generate(write("wrong/ecs.yaml", SAMPLE), join(scratch, "wrong"))).toThrow(
    "will not replace it",
  );
  expect(readdirSync(join(scratch, "wrong")).sort()).toEqual(["ecs.yaml", "runner.ts"]);
  expect(() => generate(join(scratch, "absent.yaml"))).toThrow(/Cannot read .*absent.yaml/);
  expect(() => generate(write("wide.yaml", Buffer.from(`\uFEFF${SAMPLE}`, "utf16le")))).toThrow(
    "Save it as UTF-8",
  );
});

test("the command takes -c and -o", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const program = new Command();
  addCodegenCommand(program);
  await program.parseAsync(["codegen", "-c", write("cli/ecs.yaml", SAMPLE), "-o", join(scratch, "cli/out")], {
    from: "user",
  });
  expect(log).toHaveBeenCalledWith(expect.stringMatching(/^wrote .*core\.ts$/));
  log.mockRestore();
  expect(readdirSync(join(scratch, "cli/out"))).toHaveLength(4);
});

/** Each line that is marked must fail to compile, or the marker is itself an error. */
const MISTAKES = `
import { AbstractInputProvider, EntitiesManager, Prefab, defineWorld } from "tickwork";
import { Bullets, Frozen, Match, Move, Pilot, Player, Position } from "./code-gen/core.js";
import { MovingPrefab } from "./code-gen/prefabs.js";
import { SkirmishRunner } from "./code-gen/runner.js";
import { Fired } from "./game.js";
export function misuse(position: Position, pilot: Pilot, match: Match, player: Player, bullets: Bullets, entities: EntitiesManager, inputs: AbstractInputProvider, fired: Fired): void {
  const runner = new SkirmishRunner();
  runner.step([{ input: Move, data: { x: 1 } }, { input: "Fire", data: { angle: 1 }, playerSlot: 1 }]);
  runner.signal(Fired).Verified.subscribe(({ data }) => data.slot + 1);
${[
  "position.unsafe.z",
  "position.getCursor(0).z",
  "position.set(0, { z: 1 })",
  "position.set(0, { x: [1] })",
  "pilot.set(0, { name: 1 })",
  "pilot.getCursor(0).name = new Uint8Array(8)",
  "match.phaze",
  "player.shot",
  "bullets.entities[0] = 1",
  "entities.setComponent(0, Bullets)",
  "entities.setComponent(0, Position, { z: 1 })",
  "Prefab.create(entities).with(Position, { z: 1 })",
  "Prefab.create(entities).with(Frozen, { x: 1 })",
  "MovingPrefab.create(entities, { Velocity: { z: 1 } })",
  "inputs.collectTickRPCs(0, Move)[0]?.data.angle",
  "inputs.collectTickRPCs(0, Position)",
  'fired.emit(0, { slot: "ann" })',
  "runner.Core.Positoin",
  "runner.step([{ input: Move, data: { angle: 1 } }])",
  "defineWorld({ runner: SkirmishRunner, systems: [Match] })",
]
  .map((line) => `  // @ts-expect-error\n  ${line};`)
  .join("\n")}
}`;

const ODD_NAMES = `projectName: Größe
components: { Prefab: { length: uint8, default: "float64[2]", unsafe: int8, set: int16, id: int32 }, core: , values: { get: uint8 }, type: , Map: , Symbol: }
singletons: { Empty: , Signal: { name: uint8, schemaName: uint8, prototype: "uint8[1]" } }
playerResources: { Filter: { length: uint8, static: uint8 } }
inputs: { Ping: , Error: { lane: uint8 } }
filters: { All: { include: [] }, Tagged: { include: [core], exclude: [type] }, Both: { include: [values, Prefab] } }`;

test("generated code passes tsc --strict, where a misspelt field or a wrong input does not", () => {
  generate(write("typed/schema/ecs.yaml", SAMPLE));
  generate(write("typed/odd/ecs.yaml", ODD_NAMES));
  generate(write("typed/empty/ecs.yaml", "components:"));
  cpSync(join(fixtures, "game.ts"), join(scratch, "typed/game.ts"));
  write("typed/mistakes.ts", MISTAKES);
  const compilerOptions = {
    ...{
      strict: true,
      noEmit: true,
      target: "es2023",
      module: "preserve",
      types: [],
      allowImportingTsExtensions: true,
    },
    ...{
      experimentalDecorators: true,
      noUnusedLocals: true,
      noImplicitOverride: true,
      isolatedModules: true,
    },
    paths: { tickwork: [join(root, "src/game/world/index.ts")] },
  };
  const config = write("typed/tsconfig.json", JSON.stringify({ compilerOptions }));
  const { stdout, status } = spawnSync(
    process.execPath,
    [join(root, "node_modules/typescript/bin/tsc"), "-p", config],
    { encoding: "utf8" },
  );
  expect([stdout, status]).toEqual(["", 0]);
});
