import { Container, Graphics, type Rectangle } from "pixi.js";
import { type Client, createInterpolator, type Interpolator, type Track } from "tickwork/client";
import type { FootballCore } from "../code-gen/runner.ts";
import { SEATS } from "../rules/balance.ts";
import { GOAL, headingOf, PITCH } from "../rules/pitch.ts";
import { Dropped, Kicked, Scored } from "../rules/signals.ts";
import { paintBall, paintFootballer, paintMarker } from "./figures.ts";
import { drawOutlines } from "./outlines.ts";
import { KITS } from "./palette.ts";
import { Sparks } from "./sparks.ts";
import { paintStadium } from "./stadium.ts";

/** What must be on the screen, in metres. */
const FRAME = { length: 2 * (PITCH.halfLength + GOAL.depth + 1.2), width: 2 * (PITCH.halfWidth + 2.4) };

/** Draws the match as one client sees it. */
export class Scene {
  readonly root: Container;
  readonly #client: Client<FootballCore>;
  readonly #view: Interpolator<FootballCore>;
  /** The footballers by seat, and then the ball. */
  readonly #bodies: Track<number, "x" | "y" | "angle" | "seat">;
  readonly #footballers = Array.from({ length: SEATS }, (_, seat) => paintFootballer(seat));
  readonly #ball = paintBall();
  readonly #marker = paintMarker();
  readonly #sparks = new Sparks();
  readonly #outlines = new Graphics();
  #shake = 0;

  constructor(client: Client<FootballCore>) {
    this.#client = client;
    this.#view = createInterpolator(client);
    this.#bodies = this.#view.track({
      entities: (core) => [...core.Footballers, core.entities.resolve(core.Fixture.ball) ?? []].flat(),
      key: (entity) => entity,
      values: {
        x: (entity, { Transform2d }) => Transform2d.unsafe.positionX[entity],
        y: (entity, { Transform2d }) => Transform2d.unsafe.positionY[entity],
      },
      angles: { angle: (entity, { Transform2d }) => Transform2d.unsafe.rotation[entity] },
      discrete: {
        seat: (entity, { Footballer }) => (Footballer.has(entity) ? Footballer.unsafe.seat[entity] : -1),
      },
      teleportDistance: 3,
    });
    const figures = [this.#marker, ...this.#footballers, this.#ball.base, this.#ball.patches];
    this.root = new Container({
      children: [paintStadium(), this.#sparks.container, ...figures, this.#outlines],
    });

    // A kick is shown at once, even if it turns out to be a wrong guess. A goal waits until it is certain.
    client
      .signal(Kicked)
      .Predicted.subscribe(() => this.#sparks.burst(this.#ball.base, 12, 9, 450, ["#fff", "#b9f58a"]));
    client
      .signal(Dropped)
      .Verified.subscribe(({ data }) => this.#sparks.burst(data, 40, 6, 900, ["#ffe45c"]));
    client.signal(Scored).Verified.subscribe(({ data: { side } }) => {
      const mouth = { x: headingOf(side) * PITCH.halfLength, y: 0 };
      this.#sparks.burst(mouth, 200, 20, 2200, [KITS[side].shirt, KITS[side].light, "#fff", "#ffe45c"]);
      this.#shake = 8;
    });
  }

  draw(screen: Rectangle, nowMs: number, elapsedMs: number, showsOutlines: boolean): void {
    this.#view.update(nowMs);
    this.#frame(screen, elapsedMs);
    const { base, patches } = this.#ball;
    for (const body of this.#bodies.entities) {
      if (body.seat >= 0) {
        this.#footballers[body.seat].position.copyFrom(body);
        this.#footballers[body.seat].rotation = -this.root.rotation;
        if (body.seat === this.#client.slot) this.#marker.position.copyFrom(body);
        continue;
      }
      const metresPerSecond = (1000 * Math.hypot(body.x - base.x, body.y - base.y)) / elapsedMs;
      if (metresPerSecond > 9) this.#sparks.burst(base, 1, 1, 300, ["#fff"]);
      base.position.copyFrom(body);
      patches.position.copyFrom(body);
      // It also seems to roll as it travels.
      patches.rotation = body.angle + body.x + body.y;
    }
    this.#marker.rotation = nowMs / 900;
    // The ring swells during a swing, so a kick that misses is seen too.
    const { Footballer, Footballers } = this.#client.state;
    const own = Footballers.entities[this.#client.slot ?? 0];
    this.#marker.setSize(this.#client.tick < Footballer.unsafe.swingEndTick[own] ? 3 : 2.4);
    this.#sparks.update(elapsedMs);
    this.#outlines.clear();
    if (showsOutlines) drawOutlines(this.#outlines, this.#client.state);
  }

  /** On an upright screen the pitch is turned, so that the player attacks upwards. */
  #frame({ width, height }: Rectangle, elapsedMs: number): void {
    this.#shake *= Math.exp(-elapsedMs / 200);
    const jolt = (): number => this.#shake * (2 * Math.random() - 1);
    this.root.rotation = height > width ? (-headingOf((this.#client.slot ?? 0) % 2) * Math.PI) / 2 : 0;
    this.root.scale.set(
      Math.min(Math.max(width, height) / FRAME.length, Math.min(width, height) / FRAME.width),
    );
    this.root.position.set(width / 2 + jolt(), height / 2 + jolt());
  }
}
