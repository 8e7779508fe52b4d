import { expect, it } from "vitest";
import { labelOf } from "./room-key.ts";

it("names a room with its game, unless the game has the default name of room.ts", () => {
  expect(labelOf({ game: "duel", key: "main" })).toBe('duel room "main"');
  expect(labelOf({ game: "room", key: "main" })).toBe('room "main"');
});
