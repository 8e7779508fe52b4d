// Every sprite, painted once. Each colour has textures of its own, since Phaser cannot tint without WebGL.
import type Phaser from "phaser";
import { RADIUS, type WeaponKind } from "../rules/balance.ts";
import { PICKUP_KINDS } from "../rules/pickups.ts";
import { INK, PALETTE, WEAPON_COLORS } from "./palette.ts";

/** Textures have twice the map's pixels, to be sharp on dense screens. */
export const ART_SCALE = 0.5;

export const DEPTH = { stains: 1, walls: 2, pickups: 3, shots: 4, fighters: 5, sparks: 6, labels: 7 };

type Pen = CanvasRenderingContext2D;

export function addSprite(scene: Phaser.Scene, key: string, x = 0, y = 0): Phaser.GameObjects.Image {
  return scene.add.image(x, y, key).setScale(ART_SCALE);
}

export function paintArt(textures: Phaser.Textures.TextureManager): void {
  /** `draw` has its origin in the middle. */
  function paint(key: string, width: number, height: number, draw: (pen: Pen) => void): void {
    const canvas = document.createElement("canvas");
    Object.assign(canvas, { width: width / ART_SCALE, height: height / ART_SCALE });
    const pen = canvas.getContext("2d") as Pen;
    pen.setTransform(1 / ART_SCALE, 0, 0, 1 / ART_SCALE, canvas.width / 2, canvas.height / 2);
    Object.assign(pen, { lineJoin: "round", lineWidth: 3, strokeStyle: INK });
    draw(pen);
    textures.addCanvas(key, canvas);
  }

  for (const [color, { fill, shade }] of PALETTE.entries()) {
    paint(`body${color}`, 72, 72, (pen) => body(pen, color));
    paint(`drop${color}`, 16, 16, (pen) => disc(pen, 0, 0, 7, fill));
    paint(`stain${color}`, 128, 128, (pen) => stain(pen, color, shade));
    paint(`tracer${color}`, 128, 12, (pen) => tracer(pen, fill));
  }
  for (const kind of Object.keys(WEAPON_COLORS) as WeaponKind[]) paint(kind, 64, 32, (pen) => gun(pen, kind));
  for (const kind of PICKUP_KINDS) {
    paint(`pickup-${kind}`, 72, 72, (pen) => {
      disc(pen, 0, 0, 33, "#ffffff55");
      disc(pen, 0, 0, 25, "#fff", true);
      if (kind === "health") shape(pen, "M-5-15h10v10h10v10h-10v10h-10v-10h-10v-10h10z", "#3ddc68");
      else {
        pen.transform(0.62, -0.42, 0.42, 0.62, 0, 0);
        gun(pen, kind);
      }
    });
  }
  paint("shadow", 56, 56, (pen) => disc(pen, 0, 0, RADIUS + 2, "#1a20403d"));
  paint("glow", 56, 56, (pen) => disc(pen, 0, 0, RADIUS + 2, "#fff"));
  paint("flash", 48, 48, (pen) =>
    shape(pen, "M-12 0-8-12 0-6 10-14 9-4 23 0 9 4 10 14 0 6-8 12z", "#fff6c9", false),
  );
  paint("crown", 36, 28, (pen) => shape(pen, "M-12 10-15-7-6 0 0-11 6 0 15-7 12 10z", "#ffd43b"));
  paint("sight", 240, 8, (pen) => {
    for (let x = -60; x < 120; x += 22) disc(pen, x, 0, 3, "#ffffffb0");
  });
  paint("shield", 84, 84, (pen) => ring(pen, 38, "#d6f6ff", "#9fe6ff55"));
  paint("ring", 84, 84, (pen) => ring(pen, 34, "#fff", "#fff0"));
  paint("mark", 96, 96, (pen) => {
    pen.setLineDash([22, 11]);
    ring(pen, 42, "#ff2d55", "#ff2d5522");
  });
}

function disc(pen: Pen, x: number, y: number, radius: number, fill: string, isOutlined = false): void {
  shape(pen, `M${x - radius} ${y}a1 1 0 0 0 ${2 * radius} 0a1 1 0 0 0 ${-2 * radius} 0z`, fill, isOutlined);
}

function ring(pen: Pen, radius: number, line: string, fill: string): void {
  Object.assign(pen, { strokeStyle: line, lineWidth: 4 });
  disc(pen, 0, 0, radius, fill, true);
}

/** `outline` is a path as SVG writes it. */
function shape(pen: Pen, outline: string, fill: string, isOutlined = true): void {
  const path = new Path2D(outline);
  pen.fillStyle = fill;
  pen.fill(path);
  if (isOutlined) pen.stroke(path);
}

/** A cat's, a bear's, a rabbit's and a horn. */
const EARS = [
  "M-17 12-19 30-2 20z",
  "M-18 12a8.5 8.5 0 1 0 13 9z",
  "M-19 4C-42 8-38 28-12 17z",
  "M-8 19q2 13 16 12q-5-5-4-11z",
];

/** Seen from above, facing right. */
function body(pen: Pen, color: number): void {
  const { fill, shade } = PALETTE[color];
  const onBothSides = (draw: () => void): void => {
    for (let side = 0; side < 2; side++) {
      draw();
      pen.scale(1, -1);
    }
  };
  onBothSides(() => shape(pen, EARS[color % EARS.length], shade));
  disc(pen, 0, 0, RADIUS, shade, true);
  disc(pen, 2.5, 0, RADIUS - 4.5, fill);
  pen.lineWidth = 2;
  onBothSides(() => {
    disc(pen, 8, 8, 6.8, "#fff", true);
    disc(pen, 10.3, 7.4, 3.4, INK);
  });
}

const GUNS: Record<WeaponKind, [barrel: string, trim: string]> = {
  blaster: ["M-22-5h34v10h-34z", "M6-7h9v14h-9z"],
  rapid: ["M-22-4h44v8h-44z", "M-12-7h22v14h-7v7h-9v-7h-6z"],
  scatter: ["M-22-6h26v12h-26z", "M-2-7 20-12v24l-22-5z"],
  rail: ["M-26-4h55v8h-55z", "M-10-8h7v16h-7zM2-8h7v16h-7zM14-8h7v16h-7z"],
};

function gun(pen: Pen, kind: WeaponKind): void {
  shape(pen, GUNS[kind][0], "#6f6790");
  shape(pen, GUNS[kind][1], WEAPON_COLORS[kind]);
}

function stain(pen: Pen, seed: number, fill: string): void {
  for (let blot = 0; blot < 11; blot++) {
    const [angle, size] = [blot * 2.4, 0.5 + 0.5 * Math.sin(blot * 7 + seed)];
    const [x, y] = [Math.cos(angle), Math.sin(angle)];
    disc(pen, x * (12 + 14 * size), y * (12 + 14 * size), 18 - 9 * size, fill);
    disc(pen, x * (38 + 18 * size), y * (38 + 18 * size), 5.5 - 3 * size, fill);
  }
}

/** It widens from the muzzle to where the shot ends. */
function tracer(pen: Pen, fill: string): void {
  shape(pen, "M-64-1.5 64-6v12l-128-4.5z", fill, false);
  shape(pen, "M-64-.5 64-2.2v4.4l-128-1.7z", "#fff", false);
}
