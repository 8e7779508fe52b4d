import { Decoder, Encoder, schema, t } from "@colyseus/schema";
import { createWorkload, readAll } from "./motions.js";

Encoder.BUFFER_SIZE = 4 * 1024 * 1024;

const schemaOf = (position, speed) => {
  const Entity = schema({ x: position(), y: position(), vx: speed(), vy: speed(), hp: t.uint8() });
  return { Entity, State: schema({ entities: t.array(Entity) }) };
};
const FLOAT64 = schemaOf(t.float64, t.float64);
const FLOAT32 = schemaOf(t.float32, t.float32);
const QUANTISED = schemaOf(
  () => t.quantized({ min: 0, max: 1024 }),
  () => t.quantized({ min: -150, max: 150 }),
);

/** @returns {import("./lane.js").Contender} */
export default function (scenario) {
  const { Entity, State } = scenario.rounded ? QUANTISED : scenario.float32 ? FLOAT32 : FLOAT64;
  const { first, move } = createWorkload(scenario);
  const state = new State();
  // Reading entities from a plain array spares Colyseus the proxy around its own.
  const entities = first.map((fields) => new Entity(fields));
  for (const entity of entities) state.entities.push(entity);
  const encoder = new Encoder(state);
  const decoder = new Decoder(new State());
  decoder.decode(encoder.encodeAll());
  encoder.discardChanges();
  const replace = (index, fields) => {
    entities[index] = new Entity(fields);
    state.entities[index] = entities[index];
  };
  return {
    encode() {
      move(entities, replace);
      const update = encoder.encode();
      encoder.discardChanges();
      return update;
    },
    decode(update) {
      decoder.decode(update);
      return readAll(decoder.state.entities);
    },
    source: () => state.entities.toJSON(),
    decoded: () => decoder.state.entities.toJSON(),
  };
}
