import { Sprite, Texture } from "pixi.js";

/** A centred sprite of this size in metres, painted once with a pen whose unit is the metre. */
export function paint(
  width: number,
  height: number,
  pixelsPerMetre: number,
  draw: (pen: CanvasRenderingContext2D) => void,
): Sprite {
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(width * pixelsPerMetre);
  canvas.height = Math.round(height * pixelsPerMetre);
  const pen = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  pen.setTransform(pixelsPerMetre, 0, 0, pixelsPerMetre, canvas.width / 2, canvas.height / 2);
  draw(pen);
  const texture = Texture.from({ resource: canvas, autoGenerateMipmaps: true });
  return new Sprite({ texture, anchor: 0.5, width, height });
}

export function disc(
  pen: CanvasRenderingContext2D,
  x: number,
  y: number,
  radius: number,
  fill: string | CanvasGradient,
): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** Colours evenly spaced from a point out to a radius. */
export function glow(
  pen: CanvasRenderingContext2D,
  x: number,
  y: number,
  radius: number,
  colours: string[],
): CanvasGradient {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, radius);
  for (const [at, colour] of colours.entries()) gradient.addColorStop(at / (colours.length - 1), colour);
  return gradient;
}
