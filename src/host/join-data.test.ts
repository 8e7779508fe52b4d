import { createMatch, type LoadedGame } from "tickwork/testing";
import { expect, onTestFinished, test } from "vitest";
import { decodeCheckpoint } from "../core/journal/checkpoint.ts";
import { FrameDecoder } from "../core/journal/frame-stream.ts";
import { ServerPacketReader } from "../core/protocol/server-packet.ts";
import { gameFrom, skirmishGame } from "./fixtures/matches.ts";

const account = { name: "Ann", email: "ann@example.com", gear: [{ kind: "axe", receipt: "rcpt-123" }] };

async function watchJoin(game: LoadedGame<any, any, any>) {
  const match = createMatch(game, { sync: "rollback" });
  onTestFinished(() => match.close());
  const host = await match.join();
  const spectator = await match.join({ spectate: true });
  await match.join({ id: "ann", data: account });
  const late = await match.join({ spectate: true });
  await match.run(130);
  expect(match.faults).toEqual([]);
  expect(spectator.confirmed.hash).toBe(match.hashAt(spectator.confirmed.tick));
  expect(spectator.stats.desyncs).toBe(0);
  const sent = [host, spectator, late].map((client) => textOf(match.received(client))).join();
  return { match, wasSent: (text: string) => sent.includes(text) };
}

/** All that a modified client could read in its packets. */
function textOf(packets: Uint8Array[]) {
  const reader = new ServerPacketReader();
  let decoder: FrameDecoder;
  return packets.map((packet) => {
    const update = reader.read(packet)?.update;
    if (update?.kind !== "snapshot")
      return update?.bytes.length && JSON.stringify(decoder.decode(update.bytes));
    const { saved, stream } = decodeCheckpoint(update.bytes);
    decoder = new FrameDecoder(stream, 0);
    return Buffer.from(saved) + JSON.stringify(new FrameDecoder(stream, 0).decode(stream));
  });
}

const roomThatKeeps = (expression: string) =>
  gameFrom(`export default {
    init: () => ({}),
    tick(state, inputs) {
      for (const { data } of inputs) if (data) state.kept = ${expression};
      return state;
    },
  };`);

test.each([
  ["data.name", "Ann"],
  ["data.gear.map(({ kind }) => kind)", ["axe"]],
  ["data.gear.length", 1],
  ['"email" in data', true],
  ["Object.keys(data)", ["name", "email", "gear"]],
  ['((data.name = "Bo"), data.name)', "Bo"],
])("under rollback a room that reads %s sends no other part of a join's data", async (expression, kept) => {
  const { match, wasSent } = await watchJoin(await roomThatKeeps(expression));
  expect(match.state.kept).toEqual(kept);
  expect([wasSent(account.email), wasSent("rcpt-123")]).toEqual([false, false]);
});

test.each(["data", "{ ...data }", "structuredClone(data)", "JSON.parse(JSON.stringify(data))"])(
  "a room that keeps %s has all of it",
  async (expression) => {
    const { match, wasSent } = await watchJoin(await roomThatKeeps(expression));
    expect(match.state.kept).toEqual(account);
    expect(wasSent(account.email)).toBe(true);
  },
);

test("under rollback a world sends no more of a join's data than its schema declares", async () => {
  const { wasSent } = await watchJoin(skirmishGame);
  expect(wasSent(account.email)).toBe(false);
});
