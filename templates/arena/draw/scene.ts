import { Container, type Rectangle, Texture } from "pixi.js";
import { createInterpolator, type Interpolator } from "tickwork/client";
import type { ArenaCore } from "../code-gen/runner.ts";
import { Loot, SHIP, Weapon } from "../rules/balance.ts";
import { type Point, pointAt } from "../rules/map.ts";
import { isDashing, isShielded } from "../rules/ships.ts";
import { tallyOf } from "../rules/standings.ts";
import { Art } from "./art.ts";
import { Camera } from "./camera.ts";
import { playEffects } from "./effects.ts";
import { createFloor } from "./floor.ts";
import { Layer } from "./layer.ts";
import { PILOTS } from "./palette.ts";
import { Particles } from "./particles.ts";
import { type ArenaClient, type DrawnShip, type Tracks, trackArena } from "./tracks.ts";

const BAR = { width: 44, height: 4 };
const EDGE_PX = 16;

/** Draws the arena as one client sees it. */
export class Scene {
  readonly root: Container;
  /** Where this player's ship is on the screen. */
  ownPlace: Point = { x: 0, y: 0 };
  readonly #client: ArenaClient;
  readonly #view: Interpolator<ArenaCore>;
  readonly #tracks: Tracks;
  readonly #art = new Art();
  readonly #particles = new Particles(this.#art);
  readonly #camera = new Camera();
  readonly #lights = new Layer("add");
  readonly #solids = new Layer("normal");
  readonly #arrows = new Layer("add");
  readonly #world = new Container({
    children: [createFloor(), this.#lights.container, this.#solids.container],
  });
  readonly #stopEffects: () => void;

  constructor(client: ArenaClient) {
    this.#client = client;
    this.#view = createInterpolator(client);
    this.#tracks = trackArena(this.#view, client);
    this.#stopEffects = playEffects(client, this.#tracks, this.#particles, this.#camera);
    this.root = new Container({ children: [this.#world, this.#arrows.container] });
  }

  draw(screen: Rectangle, nowMs: number, elapsedMs: number): void {
    const tick = this.#view.update(nowMs);
    const ships = this.#tracks.ships.entities;
    const own = ships.find(({ seat }) => seat === this.#client.slot);
    if (own) {
      // Leaning towards the middle keeps more of the fight in view than of the void.
      this.#camera.frame(this.#world, screen, { x: own.x * 0.78, y: own.y * 0.78 }, elapsedMs);
      this.ownPlace = this.#world.toGlobal(own);
    }
    this.#drawPickups(nowMs);
    this.#drawBullets(tick);
    for (const ship of ships) {
      if (ship.health === 0) continue;
      this.#drawShip(ship, tick);
      this.#drawBadges(ship);
      this.#pointAt(ship, screen);
    }
    this.#particles.draw(this.#lights, elapsedMs);
    for (const layer of [this.#lights, this.#solids, this.#arrows]) layer.finish();
  }

  close(): void {
    this.#stopEffects();
    this.#view.close();
  }

  #drawPickups(nowMs: number): void {
    for (const pickup of this.#tracks.pickups.entities) {
      const pulse = Math.sin(nowMs / 260 + Number(pickup.key));
      const look =
        pickup.kind === Loot.shard
          ? { stretch: 0.8 + pulse * 0.25, alpha: 0.85 }
          : { scale: 1 + pulse * 0.08 };
      this.#lights.put(this.#art.loot[pickup.kind], pickup, look);
    }
  }

  #drawBullets(tick: number): void {
    for (const bullet of this.#tracks.bullets.entities) {
      const { seat, weapon, heading, endTick } = bullet;
      this.#lights.put(this.#art.bullets[seat], bullet, {
        rotation: heading,
        scale: weapon === Weapon.nova ? 1.5 : 1,
        stretch: weapon === Weapon.rapid ? 1.5 : weapon === Weapon.nova ? 0.7 : 1,
        alpha: Math.min(1, 0.3 + (endTick - tick) / 10),
      });
    }
  }

  #drawShip(ship: DrawnShip, tick: number): void {
    const { color } = PILOTS[ship.seat];
    const isGhost = isDashing(ship.dashTick, tick);
    const back = pointAt(ship.aim, -20);
    const engine = { x: ship.x + back.x, y: ship.y + back.y };
    const flame = 1 + Math.min(ship.speed, 8) * (0.14 + Math.random() * 0.06);
    this.#lights.put(this.#art.glow, ship, { scale: 2.6, tint: color, alpha: 0.3 });
    this.#lights.put(this.#art.glow, engine, {
      rotation: ship.aim,
      scale: 0.34,
      stretch: flame,
      tint: "#ffe9c4",
    });
    if (ship.speed > 1) this.#particles.flash(isGhost ? ship : engine, color, isGhost ? 44 : 11, 420);
    this.#solids.put(this.#art.ships[ship.seat], ship, { rotation: ship.aim, alpha: isGhost ? 0.5 : 1 });
    if (isShielded(ship.spawnTick, tick)) {
      this.#lights.put(this.#art.ring, ship, { scale: 0.72 + Math.sin(tick / 4) * 0.03, tint: color });
    }
  }

  #drawBadges({ x, y, seat, health }: DrawnShip): void {
    const bar = (share: number, tint: string, alpha: number): void => {
      const centre = { x: x - (BAR.width * (1 - share)) / 2, y: y + 38 };
      this.#solids.put(Texture.WHITE, centre, {
        scale: BAR.height,
        stretch: (BAR.width * share) / BAR.height,
        tint,
        alpha,
      });
    };
    bar(1, "#ffffff", 0.18);
    bar(health / SHIP.health, seat === this.#client.slot ? "#ffffff" : PILOTS[seat].color, 1);
    const { score } = tallyOf(this.#client.state);
    if (score[seat] > 0 && score[seat] === Math.max(...score))
      this.#lights.put(this.#art.crown, { x, y: y - 44 });
  }

  /** Marks a ship that is out of sight with an arrow at the screen's edge. */
  #pointAt(ship: DrawnShip, { width, height }: Rectangle): void {
    const place = this.#world.toGlobal(ship);
    const [x, y] = [place.x - width / 2, place.y - height / 2];
    const beyond = Math.max(Math.abs(x) / (width / 2 - EDGE_PX), Math.abs(y) / (height / 2 - EDGE_PX));
    if (beyond < 1.1) return;
    const edge = { x: width / 2 + x / beyond, y: height / 2 + y / beyond };
    this.#arrows.put(this.#art.arrow, edge, {
      rotation: Math.atan2(y, x),
      tint: PILOTS[ship.seat].color,
      alpha: 1.2 / beyond,
    });
  }
}
