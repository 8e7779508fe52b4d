import type { Point } from "../rules/map.ts";
import type { Creep } from "../rules/state.ts";
import type { CreepKind } from "../rules/units.ts";
import { disc, GOLD, INK, outline, oval, type Pen, SHADOW, shape } from "./shapes.ts";

export const CREEP_LOOKS: Readonly<Record<CreepKind, { radius: number; color: string; hopLength: number }>> =
  {
    slime: { radius: 12, color: "#a66bff", hopLength: 34 },
    runner: { radius: 10, color: "#22cfd6", hopLength: 44 },
    mite: { radius: 7, color: "#ff5d8f", hopLength: 20 },
    brute: { radius: 18, color: "#5d6bd8", hopLength: 38 },
    king: { radius: 29, color: "#c94fe0", hopLength: 52 },
  };

/** A sprite is this many radii wide and high, with the creep's feet `FOOT` radii from its top. */
const SPAN = 3;
const FOOT = 2.7;

/** One creep in one frame. */
export interface CreepPose extends Point {
  readonly creep: Creep;
  readonly distance: number;
  readonly facesLeft: boolean;
  readonly hurt: boolean;
}

/** Draws creeps from sprites that it paints once, since a late wave has hundreds. */
export class CreepPainter {
  readonly #sprites = new Map<string, HTMLCanvasElement>();

  constructor(private readonly pixelsPerUnit: number) {}

  draw(pen: Pen, poses: CreepPose[]): void {
    // Back to front, with big creeps favoured so that a crowd cannot hide them.
    const depth = ({ y, creep }: CreepPose): number => y + CREEP_LOOKS[creep.kind].radius;
    poses.sort((a, b) => depth(a) - depth(b));
    for (const { creep, x, y } of poses) {
      const { radius } = CREEP_LOOKS[creep.kind];
      oval(pen, x + 1, y + radius * 0.35, radius, radius * 0.4, SHADOW);
    }
    for (const pose of poses) this.#drawBody(pen, pose);
    for (const pose of poses) if (pose.creep.health < pose.creep.maxHealth) drawHealthBar(pen, pose);
  }

  #drawBody(pen: Pen, pose: CreepPose): void {
    const { radius, hopLength } = CREEP_LOOKS[pose.creep.kind];
    const hop = Math.abs(Math.sin((pose.distance / hopLength) * Math.PI + pose.creep.id));
    const size = radius * Math.min(1, 0.2 + pose.distance / 24);
    const wide = size * (1.12 - hop * 0.2);
    const tall = size * (0.86 + hop * 0.22);
    const feet = pose.y + radius * 0.5 - hop * (3 + radius * 0.2);
    pen.drawImage(
      this.#sprite(pose),
      pose.x - (wide * SPAN) / 2,
      feet - tall * FOOT,
      wide * SPAN,
      tall * SPAN,
    );
  }

  #sprite({ creep: { kind }, facesLeft, hurt }: CreepPose): HTMLCanvasElement {
    const name = `${kind} ${facesLeft} ${hurt}`;
    let sprite = this.#sprites.get(name);
    if (sprite) return sprite;
    sprite = document.createElement("canvas");
    sprite.width = sprite.height = Math.ceil(CREEP_LOOKS[kind].radius * SPAN * this.pixelsPerUnit);
    const pen = sprite.getContext("2d") as Pen;
    const unit = sprite.width / SPAN / 10;
    pen.setTransform(facesLeft ? -unit : unit, 0, 0, unit, sprite.width / 2, unit * 10 * FOOT);
    paintCreep(pen, kind);
    if (hurt) {
      pen.globalCompositeOperation = "source-atop";
      disc(pen, 0, -10, 30, "rgb(255 255 255 / 0.65)");
    }
    this.#sprites.set(name, sprite);
    return sprite;
  }
}

/** A creep of radius 10 that stands on the origin and faces right. */
export function paintCreep(pen: Pen, kind: CreepKind): void {
  const { color, radius } = CREEP_LOOKS[kind];
  const line = 15 / radius;
  const part = (path: string, paint: string): void => {
    shape(pen, path, paint);
    outline(pen, line, INK, path);
  };
  if (kind === "runner") part("M-1 -14q-4 -10 -11 -9q0 7 5 11zM4 -15q-1 -9 -6 -10q-2 6 1 10z", color);
  if (kind === "mite") outline(pen, line, INK, "M-2 -15l-3 -5M4 -15l3 -5");
  if (kind === "brute") part("M-8 -11q-6 -3 -4 -10q3 4 8 5zM8 -11q6 -3 4 -10q-3 4 -8 5z", "#fff3dc");
  const body = "M-10.5 -4C-11 -20 11 -20 10.5 -4C10 1.5 -10 1.5 -10.5 -4";
  shape(pen, body, color);
  shape(pen, "M-10.5 -5C-6 -1 6 -1 10.5 -5C10 1.5 -10 1.5 -10.5 -5", "rgb(40 20 90 / 0.28)");
  outline(pen, line, INK, body);
  oval(pen, -4.6, -11.8, 2.4, 1.5, "rgb(255 255 255 / 0.65)");
  for (const x of [0.4, 6]) {
    oval(pen, x, -8, 2.5, 2.9, "#fff");
    disc(pen, x + 0.8, -7.8, 1.4, INK);
  }
  if (kind === "brute" || kind === "king") {
    outline(pen, 1.2, INK, "M-2.4 -11.6l4.6 1.8M8.6 -11.6l-4.2 1.8M1 -3.2q2.4 -1.4 4.8 0");
  }
  if (kind === "king") {
    part("M-5.5 -14l-1.5 -8l4 3.5l3 -5.5l3 5.5l4 -3.5l-1.5 8q-5.5 1.5 -11 0", GOLD);
    disc(pen, 0, -16.4, 1.2, "#ef4358");
  }
}

function drawHealthBar(pen: Pen, { creep, x, y }: CreepPose): void {
  const { radius } = CREEP_LOOKS[creep.kind];
  const share = creep.health / creep.maxHealth;
  const top = y - radius * (creep.kind === "king" ? 2.4 : 1.6) - 7;
  pen.fillStyle = INK;
  pen.fillRect(x - radius - 1, top - 1, radius * 2 + 2, 5);
  pen.fillStyle = share > 0.6 ? "#7ef06a" : share > 0.3 ? GOLD : "#ff5a5a";
  pen.fillRect(x - radius, top, radius * 2 * share, 3);
}
