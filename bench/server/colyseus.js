import { Room, Server } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { CELLS, GAMES, isInSight, move, sideOf, spawn, steer } from "./games/rules.js";
import { startTicker } from "./ticker.js";

const Stick = schema({ x: t.float32(), y: t.float32() });
const Entity = schema({ x: t.float64(), y: t.float64(), vx: t.float64(), vy: t.float64(), hp: t.uint8() });
const TableState = schema({ cells: t.array("uint16"), moves: t.uint16() });
const ActionState = schema({ entities: t.array(Entity) });
const CrowdState = schema({ entities: t.map(Entity).view() });

/** No simulation, and its default of 20 patches a second, each sent only if something changed. */
class Table extends Room {
  state = new TableState({ moves: 0 });

  onCreate() {
    this.state.cells.push(...Array(CELLS).fill(0));
    this.onMessage("move", (_client, { cell }) => {
      this.state.cells[cell] = ++this.state.moves;
    });
  }
}

/** The steps of all rooms. One timer for all costs Colyseus less than its own `setTimestep` in each, and catches up. */
const steps = new Set();

/** Its binary inputs, and one patch straight after each step. */
class RealTime extends Room {
  inputs = this.defineInput(Stick);

  /** Returns the entities in a plain array, which spares Colyseus the proxy around its own. */
  play(rules, afterStep) {
    const { count, tickRate } = rules;
    const entities = Array.from(
      { length: count },
      (_, id) => new Entity(spawn(Math.random, sideOf(id, rules))),
    );
    this.step = () => {
      for (let seat = 0; seat < this.clients.length; seat++) {
        for (const stick of this.inputs.get(this.clients[seat].sessionId)) steer(entities[seat], stick);
      }
      for (let id = 0; id < count; id++) move(entities[id], 1 / tickRate, sideOf(id, rules));
      afterStep?.();
      this.broadcastPatch();
    };
    steps.add(this.step);
    // With `null` it would start a far busier timer for its clock.
    this.patchRate = 1000;
    return entities;
  }

  onDispose() {
    steps.delete(this.step);
  }
}

class Action extends RealTime {
  state = new ActionState();

  onCreate() {
    this.state.entities.push(...this.play(GAMES.action));
  }
}

class Crowd extends RealTime {
  state = new CrowdState();

  onCreate({ rules }) {
    this.sight = rules.sight;
    this.entities = this.play(rules, () => this.updateViews());
    for (const [id, entity] of this.entities.entries()) this.state.entities.set(`${id}`, entity);
  }

  onJoin(client) {
    client.view = new StateView();
    client.userData = new Uint8Array(this.entities.length);
  }

  /** Places are read through the getters once, and a view is touched only for what enters or leaves it. */
  updateViews() {
    const { sight } = this;
    const places = this.entities.map(({ x, y }) => ({ x, y }));
    for (let seat = 0; seat < this.clients.length; seat++) {
      const { view, userData: seen } = this.clients[seat];
      const { x, y } = places[seat];
      for (let id = 0; view && id < places.length; id++) {
        const isSeen = isInSight(places[id], x, y, sight) ? 1 : 0;
        if (isSeen === seen[id]) continue;
        seen[id] = isSeen;
        if (isSeen) view.add(this.entities[id]);
        else view.remove(this.entities[id]);
      }
    }
  }
}

export async function serve({ game }) {
  // Each room has buffers of this size. Crowd's must hold all the views of a tick.
  Encoder.BUFFER_SIZE = { table: 1024, action: 8192, crowd: 2 ** 21, corner: 2 ** 22 }[game];
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server
    .define("game", { table: Table, action: Action }[game] ?? Crowd, { rules: GAMES[game] })
    .filterBy(["room"]);
  if (GAMES[game].tickRate)
    startTicker(GAMES[game].tickRate, () => {
      for (const step of steps) step();
    });
  await server.listen(0, "127.0.0.1");
  return `http://127.0.0.1:${transport.server.address().port}`;
}

async function enter(url, key, game) {
  // Its client prefers the global, and our bots use `ws`.
  globalThis.WebSocket = undefined;
  const { Client } = await import("@colyseus/sdk");
  const room = await new Client(url).joinOrCreate("game", { room: key });
  await new Promise((resolve) => room.onStateChange.once(resolve));
  const input = game === "table" ? undefined : room.input({ type: Stick });
  const send = (data) => {
    if (!input) return room.send("move", data);
    Object.assign(input.data, data);
    input.send();
  };
  return { room, send, isOpen: () => room.connection.isOpen, leave: () => room.leave() };
}

export async function joinAndDecode(url, key, { game }) {
  const { room, ...bot } = await enter(url, key, game);
  const read = () => {
    const state = room.state.toJSON();
    if (!GAMES[game].sight) return state;
    return { entities: Object.entries(state.entities).map(([id, entity]) => ({ id: +id, ...entity })) };
  };
  return { ...bot, read };
}

export async function joinBlind(url, key, { game }, onPacket) {
  const { room, ...bot } = await enter(url, key, game);
  const { ws } = room.connection.transport;
  ws.onmessage = null;
  ws.binaryType = "nodebuffer";
  ws.on("message", (bytes) => onPacket(bytes.length));
  return bot;
}
