import { dirname } from "node:path";
import { build, type Rolldown } from "vite";
import { expect, it } from "vitest";
import { writeProject } from "../bundle/fixtures/project.ts";
import { pagePlugins } from "./page-plugins.ts";

it("keeps the names of signals and systems through minifying, and no others", async () => {
  const input = writeProject(`\uFEFF// “Wide” characters, and a BOM, must not shift the edit: 🎯\r
    import { ECSSignal, ECSSystem, Signal as Base } from "tickwork";
    @ECSSignal() class Scored extends Base<number> {}
    class Undecorated extends Scored {}
    const Assigned = class extends Base {};
    @ECSSystem() class Mover { update() {} }
    class Scenery {}
    Object.assign(found, [Scored, Undecorated, Assigned, Mover, Scenery].map(({ name }) => name));`);
  const { output } = (await build({
    root: dirname(input),
    logLevel: "warn",
    plugins: pagePlugins(),
    build: { write: false, rolldownOptions: { input } },
  })) as Rolldown.RolldownOutput;
  const found: string[] = [];
  new Function("found", output[0].code)(found);
  expect(found).toEqual(["Scored", "Undecorated", "Assigned", "Mover", expect.stringMatching(/^.{0,2}$/)]);
});
