import { expect, it } from "vitest";
import { makeProject } from "./project.ts";
import { runCli } from "./serve.ts";

it("builds nothing that the doctor rejects, however late in play", async () => {
  const { cwd } = makeProject({
    "room.ts": `import { roll } from "dice";
      export default { init: () => ({ n: 0 }), tick: (state, _, ctx) => (ctx.tick === 4900 ? { n: roll() } : state) };`,
    "node_modules/dice/index.js": "exports.roll = () => fetch();",
  });
  for (const result of await Promise.all([runCli(["doctor"], { cwd }), runCli(["build"], { cwd })]))
    expect(result).toMatchObject({ code: 1, output: expect.stringMatching(/room\.ts:2:.*fetch/) });
});

it("builds a game that needs an account's data only if the config has accounts", async () => {
  const room = `export default { init: () => ({ names: [] }), tick(state, inputs) {
    for (const input of inputs) if (input.kind === "join") state.names.push(String(input.data.name));
    return state; } };`;
  const build = (hooks: string) => {
    const config = `export default { games: { main: "./room.ts" }, hooks: { ${hooks} } };`;
    return runCli(["build"], makeProject({ "room.ts": room, "tickwork.config.ts": config }));
  };
  const [guests, accounts] = await Promise.all([build(""), build("authenticate: () => null")]);
  expect(guests).toMatchObject({ code: 1, output: expect.stringMatching(/room\.ts:2:.*Every join throws/) });
  expect(accounts.code).toBe(0);
});
