import { type Client, createInterpolator, type Drawn, type Interpolator, type Track } from "tickwork/client";
import { seatOf } from "tickwork/lifecycle";
import { type Point, pointOnRoad, ROAD, ROAD_LENGTH, SLOTS } from "../rules/map.ts";
import type { Creep, Pointer, State, Tower } from "../rules/state.ts";
import { CREEPS, TOWERS } from "../rules/units.ts";
import type { Camera } from "./camera.ts";
import { CREEP_LOOKS, CreepPainter, type CreepPose } from "./creeps.ts";
import { Effects, easeOut } from "./effects.ts";
import { drawKeep } from "./scenery.ts";
import { at, GOLD, label, outline, type Pen, SEAT_COLORS, shape, TURN } from "./shapes.ts";
import { drawRange, drawShot, drawTower, type TowerLook } from "./towers.ts";

/** What this player is weighing up. */
export interface Preview {
  readonly slot: number;
  /** The first is shown solid, and the rest dashed. */
  readonly ranges: readonly number[];
  readonly ghost?: TowerLook;
}

/** Draws all that moves. It only reads the client, and is the same whichever way the room is synced. */
export class Renderer {
  readonly #view: Interpolator<State>;
  readonly #creeps: Track<Creep, "distance">;
  readonly #towers: Track<Tower>;
  readonly #pointers: Track<Pointer & { seat: number }, "x" | "y">;
  readonly #painter: CreepPainter;
  readonly #effects = new Effects();
  // A drawn entity is one object for life, so it can key what only this screen knows about it.
  readonly #wounds = new WeakMap<object, { health: number; atMs: number }>();
  readonly #turrets = new WeakMap<
    object,
    { aim: number; level: number; builtMs: number; landedAt: number }
  >();
  #nowMs = 0;
  #breachedMs = -Infinity;

  constructor(
    private readonly client: Client<State, Pointer | null>,
    private readonly pen: Pen,
    private readonly camera: Camera,
  ) {
    this.#painter = new CreepPainter(camera.scale * camera.pixelRatio);
    this.#view = createInterpolator(client);
    this.#creeps = this.#view.track({
      entities: (state) => state.creeps,
      key: (creep) => creep.id,
      values: { distance: (creep) => creep.distance },
    });
    this.#towers = this.#view.track({
      entities: (state) => state.towers,
      key: (tower) => tower.slot + tower.kind,
    });
    this.#pointers = this.#view.track({
      entities: ({ pointers, shell }) =>
        pointers.flatMap((pointer, seat) =>
          pointer && seat !== seatOf(shell, client.id) ? { ...pointer, seat } : [],
        ),
      key: (pointer) => pointer.seat,
      values: { x: (pointer) => pointer.x, y: (pointer) => pointer.y },
      remote: () => true,
      teleportDistance: Infinity,
    });
  }

  draw(nowMs: number, preview: Preview | undefined): void {
    const { pen, camera } = this;
    const elapsedMs = nowMs - this.#nowMs;
    this.#nowMs = nowMs;
    const tick = this.#view.update(nowMs);
    // What went while the tab was hidden, or when the board was cleared, did not die just now.
    if (elapsedMs < 500 && this.client.state?.shell.phase !== "gathering") this.#markRemovals();

    const { left, top, width, height } = camera.bounds;
    pen.clearRect(left, top, width, height);
    this.#effects.draw(pen, "ground", nowMs);
    if (preview) this.#drawPreview(preview);
    const poses = this.#creeps.entities.map((creep) => this.#pose(creep));
    this.#painter.draw(pen, poses);
    const shake = Math.sin(nowMs / 18) * 4 * Math.max(0, 1 - (nowMs - this.#breachedMs) / 350);
    const keep = camera.toStage(ROAD[ROAD_LENGTH]);
    at(pen, { x: keep.x + shake, y: keep.y }, () => drawKeep(pen, nowMs));
    for (const tower of this.#towers.entities) this.#drawTower(tower, poses, tick, elapsedMs);
    this.#effects.draw(pen, "air", nowMs);
    for (const pointer of this.#pointers.entities) {
      at(pen, camera.toStage(pointer), () => drawPointer(pen, pointer.entity), Math.max(1, 1 / camera.scale));
    }
  }

  close(): void {
    this.#view.close();
  }

  #onRoad(distance: number, lane = 0): Point {
    return this.camera.toStage(pointOnRoad(distance, lane));
  }

  #pose(drawn: Drawn<Creep, "distance">): CreepPose {
    const { entity: creep, distance } = drawn;
    const { x, y } = this.#onRoad(distance, creep.lane);
    let wound = this.#wounds.get(drawn);
    if (wound?.health !== creep.health) {
      if (wound) this.#effects.spray({ x, y: y - 6 }, 2, 16, 2, CREEP_LOOKS[creep.kind].color);
      wound = { health: creep.health, atMs: wound ? this.#nowMs : -Infinity };
      this.#wounds.set(drawn, wound);
    }
    const facesLeft = this.#onRoad(distance + 8, creep.lane).x < x - 1;
    return { creep, distance, x, y, facesLeft, hurt: this.#nowMs - wound.atMs < 70 };
  }

  #markRemovals(): void {
    for (const { entity: creep, distance } of this.#creeps.removed) {
      // A predicting client can guess a spawn too early, and take it back.
      if (distance < 20) continue;
      const place = this.#onRoad(distance, creep.lane);
      const { bounty, harm } = CREEPS[creep.kind];
      if (distance > ROAD_LENGTH - 20) {
        this.#breachedMs = this.#nowMs;
        this.#effects.float({ x: place.x, y: place.y - 50 }, `−${harm} ♥`, 20, "#ff6b7d");
        continue;
      }
      this.#effects.splat(place, CREEP_LOOKS[creep.kind].radius, CREEP_LOOKS[creep.kind].color);
      if (bounty > 1) this.#effects.float(place, `+${bounty}`);
    }
    for (const { entity } of this.#towers.removed)
      this.#effects.spray(this.camera.toStage(SLOTS[entity.slot]), 12, 40, 4, GOLD);
  }

  #drawTower(drawn: Drawn<Tower>, poses: CreepPose[], tick: number, elapsedMs: number): void {
    const { pen } = this;
    const tower = drawn.entity;
    const { flightTicks, blastRadius } = TOWERS[tower.kind];
    const place = this.camera.toStage(SLOTS[tower.slot]);
    const turret = this.#turrets.get(drawn) ?? {
      aim: TURN * 0.4,
      level: -1,
      builtMs: 0,
      landedAt: tower.landsAt,
    };
    this.#turrets.set(drawn, turret);
    if (turret.level !== tower.level) {
      Object.assign(turret, { level: tower.level, builtMs: this.#nowMs });
      this.#effects.ring(place, 44, SEAT_COLORS[tower.builder]);
      this.#effects.spray(place, 8, 38, 4, "#fff3dc");
    }

    // The shot is not in the state: it follows from the tick at which it lands and the tick being drawn.
    const progress = 1 - (tower.landsAt - tick) / flightTicks;
    const impact = this.#onRoad(tower.targetDistance);
    const prey = poses.find((pose) => pose.creep.id === tower.targetId);
    const target = progress < 1 && (blastRadius > 0 || !prey) ? impact : prey;
    if (target) {
      const turn = Math.atan2(target.y - place.y, target.x - place.x) - turret.aim;
      turret.aim += (turn - TURN * Math.round(turn / TURN)) * easeOut(elapsedMs / 110);
    }
    if (progress >= 1 && turret.landedAt !== tower.landsAt) {
      turret.landedAt = tower.landsAt;
      if (blastRadius > 0 && progress < 2) this.#effects.blast(impact, blastRadius);
    }
    const recoil = tower.landsAt < 0 ? 0 : Math.max(0, 1 - (progress * flightTicks) / 12);
    const rising = easeOut((this.#nowMs - turret.builtMs) / 300);
    at(
      pen,
      place,
      () => drawTower(pen, tower, turret.aim, recoil),
      0.6 + 0.4 * rising + Math.sin(rising * Math.PI) * 0.25,
    );
    if (progress < 1 && target) drawShot(pen, tower, place, target, progress);
  }

  #drawPreview({ slot, ranges, ghost }: Preview): void {
    const { pen } = this;
    const place = this.camera.toStage(SLOTS[slot]);
    for (const [index, range] of ranges.entries()) drawRange(pen, place, range, index === 0);
    if (!ghost) return;
    pen.globalAlpha = 0.7;
    at(pen, place, () => drawTower(pen, ghost, TURN * 0.4, 0));
    pen.globalAlpha = 1;
  }
}

function drawPointer(pen: Pen, { seat, bot }: Pointer & { seat: number }): void {
  const arrow = "M0 0v20l5.5 -5l8.5 -0.5z";
  outline(pen, 4, "#fff", arrow);
  shape(pen, arrow, SEAT_COLORS[seat]);
  label(pen, bot ? "Bot" : `Player ${seat + 1}`, 24, 33, 12, "#fff");
}
