import { SIGHT } from "../rules/balance.ts";
import { MAP } from "../rules/map.ts";
import type { Point } from "../rules/state.ts";

/** How far the screen's corners are from its middle, at most. Things come into sight beyond them. */
const REACH = SIGHT - 90;
/** The most of the map that the screen's shorter side shows. */
const SHORT_SIDE = 720;
/** Any smaller, and a fighter is hard to see. */
const LEAST_ZOOM = 0.5;
/** More pixels than this cost more than they show. */
const MOST_DENSITY = 2;
const CATCH_UP_MS = 70;

/** Which part of the map is on the screen. Every screen shows about as much, so that none has an edge. */
export class Camera {
  x = 0;
  y = 0;
  width = 1;
  height = 1;

  constructor(stage: HTMLElement) {
    const measure = (): void => {
      [this.width, this.height] = [Math.max(1, stage.clientWidth), Math.max(1, stage.clientHeight)];
    };
    measure();
    new ResizeObserver(measure).observe(stage);
  }

  /** The canvas's pixels for one CSS pixel. */
  get density(): number {
    return Math.min(devicePixelRatio, MOST_DENSITY);
  }

  /** The canvas's pixels for one of the map's. A tile gets a whole number of them, or a plain canvas would show seams. */
  get scale(): number {
    const { width, height } = this;
    const least = Math.max(
      Math.hypot(width, height) / 2 / REACH,
      Math.min(width, height) / SHORT_SIDE,
      LEAST_ZOOM,
    );
    return Math.ceil(least * this.density * MAP.tilewidth) / MAP.tilewidth;
  }

  /** CSS pixels for one of the map's. */
  get zoom(): number {
    return this.scale / this.density;
  }

  /** Glides to a point that is near, and cuts to any other. */
  follow({ x, y }: Point, elapsedMs: number): void {
    const isNear = Math.hypot(x - this.x, y - this.y) < REACH / 2;
    const left = Math.exp(-elapsedMs / CATCH_UP_MS);
    this.x = isNear ? x + (this.x - x) * left : x;
    this.y = isNear ? y + (this.y - y) * left : y;
  }

  toWorld({ x, y }: Point): Point {
    return { x: this.x + (x - this.width / 2) / this.zoom, y: this.y + (y - this.height / 2) / this.zoom };
  }
}
