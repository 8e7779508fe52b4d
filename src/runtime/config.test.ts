import { createServer } from "tickwork/server";
import { expect, it } from "vitest";
import { recorderGame } from "../host/fixtures/matches.ts";
import { writeProject } from "../tools/bundle/fixtures/project.ts";

it.each([
  [{ games: {} }, "needs a game"],
  [{ gracems: 5 }, "`gracems` is not a setting. Did you mean `graceMs`?"],
  [{ graceMs: -1 }, "graceMs: "],
  [{ limits: { messageByte: 5 } }, "limits: `messageByte` is not a setting. Did you mean `messageBytes`?"],
  [{ limits: { tickMs: 0 } }, "limits.tickMs: "],
  [{ limits: { rooms: "many" } }, "limits.rooms: "],
  [{ hooks: { onInput: true } }, "hooks.onInput: Expected a function"],
  [{ games: { "my game": "./room.ts" } }, "A game's name is a letter"],
  [{ games: { main: { graceMs: 1 } } }, "games.main: `entry` is missing"],
  [{ games: { main: { tick() {} } } }, "games.main: "],
])("refuses %j", async (options, message) => {
  const making = createServer({
    games: { recorder: recorderGame },
    data: ":memory:",
    ...(options as object),
  });
  await expect(making).rejects.toMatchObject({
    code: "bad-config",
    message: expect.stringContaining(message),
  });
});

it("names every mistake at once", async () => {
  const error = await createServer({ graceMs: "1", trustProxy: "yes" } as never).catch((thrown) => thrown);
  expect(error.message.split("\n")).toEqual([
    expect.stringContaining("graceMs"),
    expect.stringContaining("trustProxy"),
  ]);
});

it("refuses a game that the doctor rejects", async () => {
  const entry = writeProject("export default { tick: () => ({ at: Date.now() }) };");
  const error = { code: "unhealthy", message: expect.stringContaining("room.ts:1:") };
  await expect(createServer({ games: { entry } })).rejects.toMatchObject(error);
});
