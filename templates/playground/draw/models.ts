import {
  BoxGeometry,
  CanvasTexture,
  CapsuleGeometry,
  Group,
  IcosahedronGeometry,
  type Object3D,
  SphereGeometry,
  SRGBColorSpace,
} from "three";
import { BALL, WALKER } from "../rules/balance.ts";
import { CRATE_HALF, Kind, SEESAW, WRECKER } from "../rules/island.ts";
import { solid } from "./solid.ts";

const PLAYER_COLOURS = [
  "#ff5d73",
  "#4d8dff",
  "#ffc933",
  "#a66bff",
  "#22c7a9",
  "#ff8a3d",
  "#ff7ad9",
  "#f4f4f4",
];

/** Makes what moves. Each look is built once and cloned, so its clones share their geometry and need no disposing. */
export class Models {
  readonly #originals = new Map<string, Object3D>();

  create(kind: number, slot: number): Object3D {
    const key = `${kind} ${slot}`;
    const original = this.#originals.get(key) ?? build(kind, PLAYER_COLOURS[slot]);
    this.#originals.set(key, original);
    return original.clone();
  }
}

function build(kind: number, colour: string): Object3D {
  const { x, y, z } = SEESAW.half;
  const side = 2 * CRATE_HALF;
  if (kind === Kind.crate) return solid(new BoxGeometry(side, side, side), { map: paintCrate() });
  if (kind === Kind.ball) return solid(new SphereGeometry(BALL.radius, 16, 12), colour);
  if (kind === Kind.plank) return solid(new BoxGeometry(2 * x, 2 * y, 2 * z), "#ffd45e");
  if (kind === Kind.wrecker)
    return solid(new IcosahedronGeometry(WRECKER.radius, 2), { color: "#5a6b8c", flatShading: true });
  return buildWalker(colour);
}

/** It faces positive z. Its first two children are its feet, and the next two its hands. */
function buildWalker(colour: string): Group {
  const { radius, halfHeight } = WALKER;
  const pair = (size: number, tint: string, x: number, y: number, z: number): Object3D[] =>
    [-x, x].map((across) => solid(new SphereGeometry(size, 10, 8), tint, across, y, z));
  return new Group().add(
    ...pair(0.19, "#34425e", 0.22, -0.62, 0),
    ...pair(0.14, "#fff", 0.55, -0.1, 0),
    solid(new CapsuleGeometry(radius, 2 * halfHeight - 0.15, 6, 16), colour, 0, 0.08),
    ...pair(0.15, "#fff", 0.17, 0.36, 0.33),
    ...pair(0.075, "#1c2438", 0.18, 0.38, 0.44),
    solid(new BoxGeometry(0.5, 0.5, 0.24), "#fff3d6", 0, 0.02, -0.48),
    solid(new SphereGeometry(0.12, 10, 8), "#fff", 0, 0.82),
  );
}

function paintCrate(): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  for (let board = 0; board < 4; board++) {
    pen.fillStyle = "#b97a3c";
    pen.fillRect(0, board * 32, 128, 32);
    pen.fillStyle = board % 2 ? "#e6a95e" : "#eeb56c";
    pen.fillRect(0, board * 32 + 1, 128, 30);
  }
  const frame = new Path2D("M8 8H120V120H8ZM12 116 116 12");
  for (const [width, colour] of [
    [20, "#9a5f2c"],
    [14, "#f7cb8a"],
  ] as const) {
    pen.lineWidth = width;
    pen.strokeStyle = colour;
    pen.stroke(frame);
  }
  pen.fillStyle = "#7a4a22";
  for (const x of [6, 118]) for (const y of [6, 118]) pen.fillRect(x, y, 4, 4);
  return Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace, anisotropy: 4 });
}
