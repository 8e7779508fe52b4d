import { fileURLToPath } from "node:url";
import { type Client, createMatch, loadGame, type MatchOptions } from "tickwork/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { writeProject } from "../../../tools/bundle/fixtures/project.ts";
import { examine } from "../../../tools/doctor/examine.ts";
import secretive from "../fixtures/secretive.ts";
import { event, frame, join, SEED } from "../fixtures/worlds.ts";
import { createWorldGame } from "../world-game.ts";

const ENTRY = fileURLToPath(new URL("../fixtures/secretive.ts", import.meta.url)).replaceAll("\\", "/");
const game = await loadGame<any>(ENTRY);
const variant = (members: string, top = "") =>
  loadGame<any>(writeProject(`import base from "${ENTRY}"; ${top}\nexport default { ...base, ${members} };`));

async function pair(options: MatchOptions = {}) {
  const match = createMatch<any, any, any>(game, { network: { latencyMs: 50 }, ...options });
  onTestFinished(() => match.close());
  const [ann, bob] = [await match.join(), await match.join()];
  await match.run(30);
  return { match, ann, bob };
}

function whispersTo(client: Client<any, never>, stage: "Predicted" | "Verified" | "Cancelled" = "Verified") {
  const heard: unknown[] = [];
  client.signal("Renamed")[stage].subscribe(({ data }) => heard.push(data));
  return heard;
}

test.each([false, true])(
  "matches that differ only in one player's secrets send others identical bytes, with predict: %s",
  async (predict) => {
    const reloaded = await variant("precision: { Position: 1 / 8 }");
    const play = async (secret: number) => {
      const { match, ann, bob } = await pair({ predict });
      const spectator = await match.join({ spectate: true });
      ann.addRPC("Rename", { name: [secret, 0] });
      ann.addRPC("Move", { x: 9 });
      await match.run(60);
      expect(bob.state.Moving.entities).toEqual([1]);
      // Out of view from here on.
      ann.addRPC("Move", { x: secret, y: secret });
      if (secret === 2) ann.addRPC("Rename", { name: [9, 0] });
      bob.addRPC("Move", { y: -1 });
      match.drop(bob);
      await match.run(20);
      match.restore(bob);
      await match.run(100);
      match.reload(reloaded);
      const late = await match.join();
      await match.run(40);
      expect([match.faults, bob.status]).toEqual([[], "connected"]);
      return [ann, bob, late, spectator].map((client) => [match.received(client), client.confirmed.hash]);
    };
    const [[ann, ...others], [otherAnn, ...otherOthers]] = [await play(1), await play(2)];
    expect(otherOthers).toEqual(others);
    expect(otherAnn).not.toEqual(ann);
  },
);

test("a client predicts its own ship among hidden parts, and ends where the server does", async () => {
  const { match, bob } = await pair({ predict: true });
  const startX = bob.state.Position.unsafe.x[1];
  bob.addRPC("Move", { x: 1 });
  bob.addRPC("Fire", { angle: 1 });
  await match.run(3);
  expect([bob.state.Position.unsafe.x[1] > startX, match.state.Position.unsafe.x[1]]).toEqual([true, startX]);
  expect([bob.state.Bullets.length, ...bob.state.Player.shots]).toEqual([1, 0, 1, 0, 0]);
  bob.addRPC("Move", { x: 0 });
  await match.run(40);
  expect(bob.state.Position.unsafe.x[1]).toBe(match.state.Position.unsafe.x[1]);
  expect([bob.state.Pilot.has(0), bob.state.Pilot.has(1), bob.state.Match.luck]).toEqual([false, true, 0]);
  expect(match.state.Match.luck).toBeGreaterThan(0);
});

describe("a signal for one slot", () => {
  test("reaches its holder once, even after a drop, and is predicted by nobody else", async () => {
    const { match, ann, bob } = await pair({ predict: true });
    const [annPredicted, annHeard, bobHeard] = [
      whispersTo(ann, "Predicted"),
      whispersTo(ann),
      whispersTo(bob),
    ];
    match.drop(bob);
    ann.addRPC("Rename", { name: [5, 0] });
    ann.addRPC("Rename", { name: [6, 1] });
    await match.run(3);
    expect([annPredicted, annHeard]).toEqual([[5], []]);
    await match.run(20);
    match.restore(bob);
    await match.run(120);
    expect([annPredicted, annHeard, bobHeard]).toEqual([[5], [5], [6]]);
  });

  test("never reaches whoever takes the slot later", async () => {
    const { match, ann, bob } = await pair();
    match.stall(bob);
    ann.addRPC("Rename", { name: [77, 1] });
    ann.addRPC("Rename", { name: [78, 2] });
    await match.run(20);
    const cy = await match.join();
    await match.run(20);
    const sentTo = (client: Client<any, never>) => Buffer.concat(match.received(client)).toString("latin1");
    expect([cy.slot, sentTo(cy).includes("Renamed"), match.faults]).toEqual([2, false, []]);
    match.restore(bob);
    await match.run(20);
    expect(sentTo(bob).match(/"Renamed","data":\d+/g)).toEqual(['"Renamed","data":77']);
  });

  test("is refused for what is no slot, and under rollback", () => {
    const whisper = (slot: number) => frame(0, join("ann"), event("ann", "Rename", { name: [1, slot] }));
    expect(() => createWorldGame(secretive).create(SEED).step(whisper(255))).toThrow("needs a slot below");
    const runner = Object.getPrototypeOf(secretive.runner);
    const open = createWorldGame({ ...secretive, runner, interest: undefined, sync: "rollback" });
    expect(() => open.create(SEED).step(whisper(0))).toThrow("cannot keep a signal private under rollback");
  });
});

describe("the doctor", () => {
  const verdictOn = async (members: string, top?: string) =>
    examine(await variant(members, top), { ticks: 60 });
  const centered = (body: string) => `interest: { ...base.interest, center(core: any) { ${body} } }`;

  test("passes a world with secrets", () => {
    expect(examine(game, { ticks: 60 }).problems).toEqual([]);
  });

  test.each([
    ["visible(core: any) { return core.Match.phase < 300 || Math.random() < 0.5; }", /Math\.random/],
    [centered("if (core.Match.phase === 300) calls++; return 0;"), /`calls`/],
  ])("rejects %s, in a branch that never runs", async (members, message) => {
    const { problems } = await verdictOn(members, "let calls = 0;");
    expect(problems).toEqual([
      { message: expect.stringMatching(message), place: expect.stringMatching(/room\.ts:2:/) },
    ]);
  });

  test("warns of a `center` that writes to the world", async () => {
    const { warnings } = await verdictOn(centered("core.Match.phase++;"));
    expect(warnings.map(({ message }) => message).join()).toContain("may not change the world");
  });
});
