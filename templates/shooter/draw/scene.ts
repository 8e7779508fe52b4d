import Phaser from "phaser";
import {
  createRecordingInterpolator,
  type Drawn,
  type RecordingInterpolator,
  type Track,
} from "tickwork/client";
import { isDashing } from "../rules/moving.ts";
import {
  distance,
  type Fighter,
  isAlive,
  type News,
  type Pickup,
  type Point,
  type State,
} from "../rules/state.ts";
import { type GameClient, ownFighter } from "../ui/connection.ts";
import { prefersStillness } from "../ui/dom.ts";
import type { Sounds } from "../ui/sounds.ts";
import { addSprite, DEPTH, paintArt } from "./art.ts";
import type { Camera } from "./camera.ts";
import { Effects } from "./effects.ts";
import { type DrawnFighter, Figure } from "./figure.ts";
import { KEEP_MS, KillCam } from "./kill-cam.ts";
import { drawTerrain } from "./terrain.ts";

const MUZZLE = 48;
const EARSHOT = 700;

export interface Page {
  client: GameClient;
  stage: HTMLElement;
  camera: Camera;
  sounds: Sounds;
  afterFrame(): void;
}

const along = ({ x, y }: Point, angle: number, length: number): Point => ({
  x: x + Math.cos(angle) * length,
  y: y + Math.sin(angle) * length,
});

/** Draws the tracks, and so the kill cam too. What has happened is read from how each fighter has changed. */
export class Meadow extends Phaser.Scene {
  readonly #fighters: Track<Fighter, "x" | "y" | "aim">;
  readonly #pickups: Track<Pickup>;
  readonly #page: Page;
  readonly #tiles: HTMLImageElement;
  readonly #view: RecordingInterpolator<State>;
  readonly #killCam: KillCam;
  readonly #figures = new Map<DrawnFighter, Figure>();
  readonly #icons = new Map<Drawn<Pickup>, Phaser.GameObjects.Image>();
  #effects!: Effects;

  constructor(page: Page, tiles: HTMLImageElement) {
    super();
    this.#page = page;
    this.#tiles = tiles;
    this.#view = createRecordingInterpolator(page.client, { keepMs: KEEP_MS });
    this.#killCam = new KillCam(this.#view);
    this.#fighters = this.#view.track({
      entities: (state) => state.fighters,
      key: (fighter) => fighter.id,
      values: { x: (fighter) => fighter.x, y: (fighter) => fighter.y },
      angles: { aim: (fighter) => fighter.aim },
      // The others are drawn a little in the past, and that is the moment that the server tests this player's shots in.
      remote: (fighter) => fighter.id !== page.client.id,
    });
    this.#pickups = this.#view.track({ entities: (state) => state.pickups, key: (pickup) => pickup.id });
  }

  create(): void {
    paintArt(this.textures);
    drawTerrain(this, this.#tiles);
    this.#effects = new Effects(this);
    this.#page.client.on<News>("event", (news) => this.#showNews(news), { phase: "predicted" });
  }

  override update(nowMs: number): void {
    const { client } = this.#page;
    const elapsedMs = this.game.loop.rawDelta;
    const wasReplaying = this.#view.isReplaying;
    const tick = this.#killCam.update(nowMs, ownFighter(client)?.death);
    if (this.#view.isReplaying !== wasReplaying) this.#effects.clear();
    this.#drawPickups(tick);
    this.#drawFighters(tick, elapsedMs);
    this.#moveCamera(elapsedMs);
    this.#page.afterFrame();
  }

  #find(id: string | null | undefined): DrawnFighter | undefined {
    return this.#fighters.entities.find(({ key }) => key === id);
  }

  #moveCamera(elapsedMs: number): void {
    const { client, camera } = this.#page;
    const me = this.#find(client.id);
    const killer = this.#find(this.#killCam.killerId) ?? me;
    if (me && killer) camera.follow({ x: (me.x + killer.x) / 2, y: (me.y + killer.y) / 2 }, elapsedMs);
    const { x, y, scale } = camera;
    // The tiles' edges must fall between pixels too.
    const snap = (centre: number, side: number): number =>
      (Math.round(centre * scale - side / 2) + side / 2) / scale;
    this.cameras.main.setZoom(scale).centerOn(snap(x, this.scale.width), snap(y, this.scale.height));
  }

  #drawPickups(tick: number): void {
    const { added, removed, entities } = this.#pickups;
    for (const gone of removed) {
      this.#icons.get(gone)?.destroy();
      this.#icons.delete(gone);
    }
    for (const come of added)
      this.#icons.set(come, addSprite(this, `pickup-${come.entity.kind}`).setDepth(DEPTH.pickups));
    for (const drawn of entities) {
      const { x, y, readyTick } = drawn.entity;
      const isReady = tick >= readyTick;
      const bob = isReady ? 4 * Math.sin(tick * 0.07 + x) : 0;
      this.#icons
        .get(drawn)
        ?.setPosition(x, y + bob)
        .setAlpha(isReady ? 1 : 0.18);
    }
  }

  #drawFighters(tick: number, elapsedMs: number): void {
    const { client } = this.#page;
    const { added, removed, entities } = this.#fighters;
    for (const gone of removed) {
      this.#figures.get(gone)?.destroy();
      this.#figures.delete(gone);
    }
    for (const come of added) this.#figures.set(come, new Figure(this, come.entity, come.key === client.id));
    for (const drawn of entities) {
      const figure = this.#figures.get(drawn) as Figure;
      const { rank, score } = drawn.entity;
      const look = {
        tick: drawn.key === client.id || this.#view.isReplaying ? tick : this.#view.remoteTick,
        isLeader: rank === 1 && score > 0,
        isMarked: drawn.key === this.#killCam.killerId,
      };
      this.#showChanges(drawn, figure, look.tick);
      figure.draw(drawn, look, elapsedMs);
    }
  }

  #showChanges(drawn: DrawnFighter, figure: Figure, tick: number): void {
    const { client, camera, sounds } = this.#page;
    const [before, now] = [figure.last, drawn.entity];
    const isOwn = drawn.key === client.id;
    const loudness = isOwn ? 1 : 0.6 * (1 - distance(drawn, camera) / EARSHOT);
    if (now.shot.count > figure.shots) {
      figure.shots = now.shot.count;
      figure.recoil = 1;
      this.#showShot(drawn);
      sounds.play(now.shot.weapon, loudness);
    }
    // A player who returns after a long drop is a new fighter, and counts from 0.
    if (!isAlive(now)) figure.shots = now.shot.count;
    if (now.health < before.health) {
      figure.flinch = 1;
      this.#effects.spray(drawn, now.color, 6);
      if (isOwn) sounds.play("hurt");
      if (isOwn && !prefersStillness()) this.cameras.main.shake(120, 0.004 / this.cameras.main.zoom);
    }
    if (isAlive(before) && !isAlive(now)) {
      this.#effects.splat(drawn, now.color);
      sounds.play("splat", loudness);
    }
    if (!isAlive(before) && isAlive(now)) this.#effects.ring(drawn);
    if (isAlive(now) && isDashing(now, tick)) this.#effects.trail(drawn, now.color);
  }

  #showShot(shooter: DrawnFighter): void {
    const { shot, color } = shooter.entity;
    const muzzle = along(shooter, shooter.aim, MUZZLE);
    this.#effects.flash(muzzle, shooter.aim);
    for (const { angle, reach, struck } of shot.rays) {
      // The shooter saw its victim a moment earlier than this screen does.
      const end = this.#find(struck) ?? along(shooter, angle, reach);
      this.#effects.tracer(reach > MUZZLE ? muzzle : shooter, end, color, shot.weapon === "rail");
    }
  }

  #showNews(news: News): void {
    const { client, sounds } = this.#page;
    const at = this.#find(news.type === "hit" ? news.victim : client.id);
    // A hidden tab draws nothing, so these would pile up.
    if (!at || news.type === "kill" || document.hidden || this.#view.isReplaying) return;
    if (news.type === "hit") this.#effects.say(at, `${news.damage}`, "#fff");
    else this.#effects.say(at, news.kind.toUpperCase(), "#7dff8a");
    sounds.play(news.type);
  }
}
