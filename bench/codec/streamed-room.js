import { createRoomGame } from "../../dist/game/room/room-game.js";
import { RoomReplica } from "../../dist/game/room/room-replica.js";
import { ViewFeed } from "../../dist/game/room/view-feed.js";

const SEED = new Uint8Array(16);
const VIEWERS = ["viewer"];
const REALM = { exports: {}, duringInit: (_random, init) => init() };

/** A game from a definition that needs no bundling. */
export function gameOf(room) {
  return createRoomGame(room, REALM, {}, ViewFeed);
}

/** A room and one client's replica, by the calls that the server and the client make. */
export function streamRoom(game) {
  const simulation = game.create(SEED);
  const feed = simulation.openFeed();
  const replica = new RoomReplica();
  const snapshot = feed.advance(-1, VIEWERS).snapshot(VIEWERS[0]);
  replica.apply(snapshot);
  let tick = 0;
  return {
    simulation,
    replica,
    snapshot,
    /** Runs a tick and returns its update. */
    encode(entries = []) {
      simulation.step({ tick, entries, skipped: false });
      return feed.advance(tick++, VIEWERS).delta(VIEWERS[0]);
    },
  };
}
