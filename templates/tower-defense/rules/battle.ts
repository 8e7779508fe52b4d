import { distanceBetween, type Point, pointOnRoad, ROAD_LENGTH, SLOTS } from "./map.ts";
import type { Creep, State, Tower } from "./state.ts";
import { CREEPS, TOWERS } from "./units.ts";

/** Walks every creep on. Those that reach the keep cost lives. */
export function moveCreeps(state: State): void {
  for (const creep of state.creeps) {
    creep.distance += CREEPS[creep.kind].speed;
    if (creep.distance >= ROAD_LENGTH) state.lives = Math.max(0, state.lives - CREEPS[creep.kind].harm);
  }
  state.creeps = state.creeps.filter((creep) => creep.distance < ROAD_LENGTH);
}

/** Lands the shots that are due, and has each loaded tower shoot at the nearest creep in range. */
export function fireTowers(state: State, tick: number): void {
  const places = state.creeps.map((creep) => pointOnRoad(creep.distance, creep.lane));
  for (const tower of state.towers) {
    if (tower.landsAt === tick) land(state, tower, places);
    if (tick < tower.readyAt) continue;
    const { flightTicks, levels } = TOWERS[tower.kind];
    const target = nearestCreep(state.creeps, places, SLOTS[tower.slot], levels[tower.level].range);
    if (!target) continue;
    tower.readyAt = tick + levels[tower.level].reloadTicks;
    tower.landsAt = tick + flightTicks;
    tower.targetId = target.id;
    tower.targetDistance = Math.round(target.distance + CREEPS[target.kind].speed * flightTicks);
  }
  state.creeps = state.creeps.filter((creep) => creep.health > 0);
}

function nearestCreep(creeps: Creep[], places: Point[], from: Point, range: number): Creep | undefined {
  let nearest: Creep | undefined;
  let least = range;
  for (let index = 0; index < creeps.length; index++) {
    const distance = distanceBetween(from, places[index]);
    if (distance > least || creeps[index].health <= 0) continue;
    nearest = creeps[index];
    least = distance;
  }
  return nearest;
}

function land(state: State, tower: Tower, places: Point[]): void {
  const { blastRadius, levels } = TOWERS[tower.kind];
  const impact = pointOnRoad(tower.targetDistance);
  state.creeps.forEach((creep, index) => {
    const hit =
      blastRadius > 0 ? distanceBetween(impact, places[index]) <= blastRadius : creep.id === tower.targetId;
    if (!hit || creep.health <= 0) return;
    creep.health -= levels[tower.level].damage;
    if (creep.health > 0) return;
    state.gold += CREEPS[creep.kind].bounty;
    state.scores[tower.builder].kills += 1;
  });
}
