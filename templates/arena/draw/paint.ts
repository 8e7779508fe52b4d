import { Texture } from "pixi.js";

export type Pen = CanvasRenderingContext2D;

/** Paints a texture once, in world units around its centre. Glow is painted in, so no filter runs each frame. */
export function paint(width: number, height: number, draw: (pen: Pen) => void, resolution = 2): Texture {
  const canvas = document.createElement("canvas");
  canvas.width = width * resolution;
  canvas.height = height * resolution;
  const pen = canvas.getContext("2d") as Pen;
  pen.setTransform(resolution, 0, 0, resolution, canvas.width / 2, canvas.height / 2);
  pen.lineJoin = pen.lineCap = "round";
  draw(pen);
  return Texture.from({ resource: canvas, resolution }, true);
}

/** A neon tube along a path: a halo in its colour, and a pale core. */
export function neon(pen: Pen, path: Path2D, color: string, width: number): void {
  pen.save();
  pen.strokeStyle = pen.shadowColor = color;
  pen.lineWidth = width;
  for (const blur of [9, 3]) {
    pen.shadowBlur = width * blur;
    pen.stroke(path);
  }
  pen.strokeStyle = "#ffffffb0";
  pen.lineWidth = width * 0.35;
  pen.stroke(path);
  pen.restore();
}

/** A round gradient through colours spaced evenly from the centre to `radius`. */
export function glow(pen: Pen, radius: number, colors: string[]): void {
  const gradient = pen.createRadialGradient(0, 0, 0, 0, 0, radius);
  for (const [index, color] of colors.entries()) gradient.addColorStop(index / (colors.length - 1), color);
  pen.fillStyle = gradient;
  pen.fill(circle(radius));
}

export function circle(radius: number): Path2D {
  const path = new Path2D();
  path.arc(0, 0, radius, 0, 2 * Math.PI);
  return path;
}

export function hexagon(radius: number, x = 0, y = 0): Path2D {
  const path = new Path2D();
  for (let corner = 0; corner < 6; corner++) {
    path.lineTo(x + Math.cos((corner * Math.PI) / 3) * radius, y + Math.sin((corner * Math.PI) / 3) * radius);
  }
  path.closePath();
  return path;
}
