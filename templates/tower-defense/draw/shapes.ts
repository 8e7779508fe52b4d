import type { Point } from "../rules/map.ts";

export type Pen = CanvasRenderingContext2D;
type Paint = string | CanvasGradient;

export const TURN = Math.PI * 2;
export const INK = "#2b2440";
export const SHADOW = "rgb(24 48 40 / 0.28)";
export const GOLD = "#ffd24d";
export const SEAT_COLORS = ["#3fa9ff", "#ff7a45"];

export function oval(pen: Pen, x: number, y: number, radiusX: number, radiusY: number, paint: Paint): void {
  pen.beginPath();
  pen.ellipse(x, y, radiusX, radiusY, 0, 0, TURN);
  pen.fillStyle = paint;
  pen.fill();
}

export function disc(pen: Pen, x: number, y: number, radius: number, paint: Paint): void {
  oval(pen, x, y, radius, radius, paint);
}

export function box(
  pen: Pen,
  x: number,
  y: number,
  width: number,
  height: number,
  radius: number,
  paint: Paint,
): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fillStyle = paint;
  pen.fill();
}

/** Fills an SVG path. */
export function shape(pen: Pen, path: string, paint: Paint): void {
  pen.fillStyle = paint;
  pen.fill(new Path2D(path));
}

/** Strokes an SVG path or, given none, the shape that was last drawn with `oval`, `disc` or `box`. */
export function outline(pen: Pen, width: number, paint: Paint, path?: string): void {
  pen.lineWidth = width;
  pen.lineCap = pen.lineJoin = "round";
  pen.strokeStyle = paint;
  if (path) pen.stroke(new Path2D(path));
  else pen.stroke();
}

/** A drum standing on the origin, seen from above and lit from the left. */
export function drum(pen: Pen, radius: number, height: number, [light, dark, top]: readonly string[]): void {
  const side = pen.createLinearGradient(-radius, 0, radius, 0);
  side.addColorStop(0.25, light);
  side.addColorStop(1, dark);
  pen.beginPath();
  pen.ellipse(0, 0, radius, radius * 0.62, 0, 0, TURN / 2);
  pen.ellipse(0, -height, radius, radius * 0.62, 0, TURN / 2, TURN);
  pen.closePath();
  pen.fillStyle = side;
  pen.fill();
  outline(pen, 1.5, INK);
  oval(pen, 0, -height, radius, radius * 0.62, top);
  outline(pen, 1.2, INK);
}

export function label(pen: Pen, text: string, x: number, y: number, size: number, paint: Paint): void {
  pen.font = `800 ${size}px ui-rounded, system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.lineJoin = "round";
  pen.lineWidth = size / 4;
  pen.strokeStyle = INK;
  pen.strokeText(text, x, y);
  pen.fillStyle = paint;
  pen.fillText(text, x, y);
}

/** Draws with the origin moved to `place`, and puts the pen back as it was. */
export function at(pen: Pen, place: Point, draw: () => void, scale = 1): void {
  pen.save();
  pen.translate(place.x, place.y);
  pen.scale(scale, scale);
  draw();
  pen.restore();
}
