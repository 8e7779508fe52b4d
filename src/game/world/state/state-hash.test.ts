import { expect, test } from "vitest";
import { defineWorld } from "../define-world.ts";
import { named, runnerFor, SEED } from "../fixtures/worlds.ts";
import { createWorldGame } from "../world-game.ts";

const runner = runnerFor(`
components: { Body: { x: float32, mass: float64, kind: uint8 } }
singletons: { Wind: { x: float32, gusts: "float64[3]" } }
playerResources: { Player: { score: uint8, aim: float32 } }`);
const game = createWorldGame(defineWorld({ runner, config: { maxPlayers: 5 } }));

function populated() {
  const simulation = game.create(SEED);
  const { entities, Body, Wind, Player } = simulation.state;
  for (let made = 0; made < 64; made++)
    entities.setComponent(entities.createEntity(), named("Body"), { x: made / 3 });
  const { x, mass, kind } = Body.unsafe;
  const used = [x, mass, kind].map((array) => array.subarray(0, 64));
  return { simulation, arrays: [...used, Wind.$arrays.x, Wind.gusts, Player.score, Player.aim] };
}

const bytesOf = ({ buffer, byteOffset, byteLength }: Uint8Array) =>
  new Uint8Array(buffer, byteOffset, byteLength);

test("every bit of every field counts", () => {
  const { simulation, arrays } = populated();
  const hashes = [simulation.hash()];
  for (const bytes of arrays.map(bytesOf)) {
    for (let bit = 0; bit < bytes.length * 8; bit++) {
      const before = bytes.slice();
      bytes[bit >> 3] ^= 1 << (bit & 7);
      hashes.push(simulation.hash());
      bytes.set(before);
    }
  }
  expect(hashes.lastIndexOf(hashes[0])).toBe(0);
  expect(new Set(hashes).size).toBeGreaterThan(hashes.length * 0.99);
});

test("the bits of a NaN never count, wherever it is", () => {
  const { simulation, arrays } = populated();
  for (const floats of arrays.filter((array) => !(array instanceof Uint8Array))) {
    const size = floats.BYTES_PER_ELEMENT;
    for (let at = 0; at < floats.length; at++) {
      floats[at] = Number.NaN;
      const plain = simulation.hash();
      bytesOf(floats).fill(0xff, at * size, (at + 1) * size);
      expect(simulation.hash()).toBe(plain);
      floats[at] = 0;
    }
  }
});
