// Each contender has `encode()`, which runs a tick and returns its update; `decode(update)`, which applies
// one and reads the state; and `source()` and `decoded()`, the entities at either end as plain data.
import { Decoder, Encoder, schema, t } from "@colyseus/schema";
import { gameOf, streamRoom } from "./streamed-room.js";

const ourMotions = await import("./motions.js?ours");
const peerMotions = await import("./motions.js?peer");

Encoder.BUFFER_SIZE = 4 * 1024 * 1024;

const schemaOf = (position, speed) => {
  // With the usual prototype, this literal would share V8's hidden class with the workload's entities,
  // and make it box their numbers.
  const fields = { __proto__: null, x: position(), y: position(), vx: speed(), vy: speed(), hp: t.uint8() };
  const Entity = schema(fields);
  return { Entity, State: schema({ entities: t.array(Entity) }) };
};
const EXACT = schemaOf(t.float64, t.float64);
const QUANTISED = schemaOf(
  () => t.quantized({ min: 0, max: 1024 }),
  () => t.quantized({ min: -150, max: 150 }),
);
/** At least as fine as those 16 bits. */
const PRECISION = {
  "entities.*.x": 1 / 64,
  "entities.*.y": 1 / 64,
  "entities.*.vx": 1 / 256,
  "entities.*.vy": 1 / 256,
};

export function tickwork(scenario) {
  const { first, move } = ourMotions.createWorkload(scenario);
  const { simulation, replica, encode } = streamRoom(
    gameOf({
      init: () => ({ entities: first }),
      tick(state) {
        move(state.entities, (index, fields) => {
          state.entities[index] = fields;
        });
        return state;
      },
      precision: scenario.rounded ? PRECISION : undefined,
    }),
  );
  return {
    encode,
    decode(update) {
      replica.apply(update);
      return ourMotions.readAll(replica.state.entities);
    },
    source: () => simulation.state.entities,
    decoded: () => replica.state.entities,
  };
}

export function colyseus(scenario) {
  const { Entity, State } = scenario.rounded ? QUANTISED : EXACT;
  const { first, move } = peerMotions.createWorkload(scenario);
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
      return peerMotions.readAll(decoder.state.entities);
    },
    source: () => state.entities.toJSON(),
    decoded: () => decoder.state.entities.toJSON(),
  };
}
