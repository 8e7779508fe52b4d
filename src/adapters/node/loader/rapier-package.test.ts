import { expect, test, vi } from "vitest";
import { buildBundle } from "../../../tools/bundle/build-bundle.ts";
import { writeProject } from "../../../tools/bundle/fixtures/project.ts";
import { loadGame } from "../../../tools/bundle/load-game.ts";

const asked = vi.hoisted(() => [] as string[]);

// As in a project that has installed no Rapier.
vi.mock("node:module", async (original) => ({
  ...(await original<object>()),
  createRequire: () => ({
    resolve(name: string) {
      asked.push(name);
      throw new Error(`Cannot find module '${name}'`);
    },
  }),
}));

const ROOM = "export default { tick: (state) => state };";

test("a game without physics never looks for Rapier", async () => {
  const { bundle, engine } = await loadGame(writeProject(ROOM));
  expect([bundle.engine, engine, asked]).toEqual([undefined, undefined, []]);
});

test("a missing Rapier is one line, with the command that installs it", async () => {
  await expect(loadGame(writeProject(`import "tickwork/physics3d"; ${ROOM}`))).rejects.toMatchObject({
    code: "missing-package",
    message:
      "`simulationType: physics3d` needs Rapier, which is not installed. Run: npm install --save-exact @dimforge/rapier3d-deterministic-compat@0.21.0",
  });
});

test.each([
  ['import "tickwork/physics2d"; import "tickwork/physics3d";', "uses both"],
  ['import "@dimforge/rapier2d-compat";', "would not be saved or rolled back"],
])("%s is refused", async (imports, message) => {
  await expect(buildBundle(writeProject(imports + ROOM))).rejects.toThrow(message);
});
