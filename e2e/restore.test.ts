import { join } from "node:path";
import { expect, it } from "vitest";
import { startServer } from "../src/adapters/node/fixtures/loopback.ts";
import type { GameServer } from "../src/adapters/node/game-server.ts";
import { hosted } from "../src/runtime/fixtures/hosted.ts";
import { makeProject } from "./project.ts";
import { runCli } from "./serve.ts";

it("lists backups, restores a room and discards a game from the command line", async () => {
  const { cwd, write } = makeProject({});
  const stateUnder = async (members: string, name = "room") => {
    write("room.ts", `export default { init: () => ({ gold: 5000 }), tick: (state) => state, ${members} };`);
    const { server } = await startServer({
      data: join(cwd, ".tickwork"),
      games: { [name]: join(cwd, "room.ts") },
    });
    const { runtime } = server as GameServer;
    await runtime.game(name).open("main", {});
    const { state } = hosted(runtime).host.simulation;
    await server.close();
    return state;
  };
  const wipe = "migrate: () => ({ gold: 0 })";
  expect([await stateUnder(""), await stateUnder(wipe)]).toEqual([{ gold: 5000 }, { gold: 0 }]);
  expect((await runCli(["restore", "--data", ".tickwork"], { cwd })).output).toMatch(
    /^Game .*\nroom +"main" /,
  );
  expect(await runCli(["restore", "main"], { cwd })).toEqual({
    code: 0,
    output: expect.stringMatching(/^Restored/),
  });
  expect(await stateUnder(wipe)).toEqual({ gold: 5000 });

  await expect(stateUnder("", "game")).rejects.toThrow("tickwork discard room");
  expect((await runCli(["discard", "room", "--data", ".tickwork"], { cwd })).output).toMatch("Ended 1 room");
  expect(await stateUnder("", "game")).toEqual({ gold: 5000 });
});
