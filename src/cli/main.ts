#!/usr/bin/env node
import modules from "node:module";
import { Command } from "commander";
import { TickworkError } from "../core/errors.ts";
import { ownManifest } from "../tools/own-package.ts";
import { addBuildCommand } from "./commands/build.ts";
import { addCodegenCommand } from "./commands/codegen.ts";
import { addCreateCommand } from "./commands/create.ts";
import { addDevCommand } from "./commands/dev.ts";
import { addDiscardCommand } from "./commands/discard.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addExportCommand } from "./commands/export.ts";
import { addLoadtestCommand } from "./commands/loadtest.ts";
import { addReplayCommand } from "./commands/replay.ts";
import { addRestoreCommand } from "./commands/restore.ts";
import { addServeCommand } from "./commands/serve.ts";
import { loadEnvFile } from "./env-file.ts";

// From Node 22 on, this spares later starts the compiling of each library.
(modules as { enableCompileCache?(): void }).enableCompileCache?.();

const { version, description } = ownManifest();
const program = new Command("tickwork").description(description).version(version);
// Each command imports what it needs when it runs, so that none waits for another's libraries.
for (const add of [
  addCreateCommand,
  addDevCommand,
  addBuildCommand,
  addServeCommand,
  addDoctorCommand,
  addCodegenCommand,
  addExportCommand,
  addReplayCommand,
  addRestoreCommand,
  addDiscardCommand,
  addLoadtestCommand,
])
  add(program);

try {
  loadEnvFile();
  await program.parseAsync();
} catch (error) {
  // Anything else is our own fault, and its stack is worth having.
  console.error(error instanceof TickworkError ? error.message : error);
  process.exit(1);
}
