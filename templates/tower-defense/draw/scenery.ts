// Each of these draws one thing standing on the origin. `variety` is in [0, 1).
import {
  at,
  box,
  disc,
  drum,
  GOLD,
  INK,
  outline,
  oval,
  type Pen,
  SEAT_COLORS,
  SHADOW,
  shape,
} from "./shapes.ts";

export const STONE = ["#d9d6e0", "#8d89a6", "#ece9ef"];

export function drawTuft(pen: Pen, variety: number): void {
  outline(pen, 1.5, variety < 0.6 ? "#5c9d48" : "#a5d46c", "M-3 0l-2 -4M0 0v-6M3 0l2 -4");
}

export function drawFlowers(pen: Pen, variety: number): void {
  const petals = ["#fffdf2", "#ffe066", "#ffb3d1", "#fffdf2"][Math.floor(variety * 4)];
  for (const [x, y] of [
    [-5, 1],
    [3, -3],
    [5, 5],
  ]) {
    disc(pen, x + 0.5, y + 1.5, 2, SHADOW);
    disc(pen, x, y, 2.2, petals);
    disc(pen, x, y, 0.8, "#f59f2b");
  }
}

export function drawRock(pen: Pen, variety: number): void {
  pen.scale(0.7 + variety * 0.6, 0.7 + variety * 0.6);
  oval(pen, 2, 2, 11, 4.5, SHADOW);
  shape(pen, "M-9 2l2 -8l7 -4l7 4l3 8q-10 5 -19 0", "#8f93a8");
  shape(pen, "M-9 2l2 -8l7 -4l4 3l-5 7z", "#c3c6d2");
}

export function drawToadstool(pen: Pen): void {
  oval(pen, 1, 1, 5, 2, SHADOW);
  box(pen, -1.5, -4, 3, 5, 1, "#fff3dc");
  shape(pen, "M-5.5 -3a5.5 5.5 0 0 1 11 0z", "#ef5350");
  disc(pen, -2, -5.5, 1, "#fff");
  disc(pen, 2, -5, 0.9, "#fff");
}

export function drawOak(pen: Pen, variety: number): void {
  const hue = variety > 0.94 ? 38 : 104 + variety * 34;
  const saturation = variety > 0.94 ? 72 : 44;
  oval(pen, 6, 1, 23, 9, SHADOW);
  box(pen, -3.5, -14, 7, 16, 2, "#77502f");
  const crown = [
    [-11, -20, 13],
    [11, -20, 13],
    [0, -31, 15],
    [0, -18, 13],
  ];
  for (const [shift, shrink, lightness] of [
    [0, -1.2, 22],
    [0, 0, 33],
    [-2.2, 3, 42],
    [-4.4, 6.5, 46],
  ]) {
    const paint = `hsl(${hue + shift * 3} ${saturation}% ${lightness + (variety > 0.94 ? 10 : 0)}%)`;
    for (const [x, y, radius] of crown) disc(pen, x + shift * 0.7, y + shift, radius - shrink, paint);
  }
}

export function drawPine(pen: Pen, variety: number): void {
  const hue = 146 + variety * 22;
  oval(pen, 6, 1, 19, 7.5, SHADOW);
  box(pen, -3, -10, 6, 12, 2, "#67452b");
  [20, 16, 11].forEach((half, tier) => {
    const foot = -8 - tier * 12;
    const cone = `M${-half} ${foot}L0 ${foot - 23}L${half} ${foot}q${-half} 8 ${-2 * half} 0`;
    outline(pen, 2.4, `hsl(${hue} 45% 18%)`, cone);
    shape(pen, cone, `hsl(${hue} 44% ${27 + tier * 2}%)`);
    shape(
      pen,
      `M${-half} ${foot}L0 ${foot - 23}L1 ${foot + 4}q${-half / 2} 0 ${-half - 1} -4`,
      `hsl(${hue - 14} 42% ${36 + tier * 3}%)`,
    );
  });
}

/** The flagstone that a tower stands on. */
export function drawPad(pen: Pen): void {
  oval(pen, 0, 4, 32, 22, "rgb(70 120 60 / 0.35)");
  oval(pen, 0, 5, 27, 18, "#86829b");
  oval(pen, 0, 1, 27, 18, "#cfccd6");
  outline(
    pen,
    1.2,
    "#a19db2",
    "M-27 1h8M19 1h8M0 -17v6M0 13v6M-19 -11l5 4M19 -11l-5 4M-19 13l5 -4M19 13l-5 -4",
  );
  oval(pen, 0, 1, 19, 12, "#b9b5c6");
  outline(pen, 1.2, "#a19db2");
}

/** Where the creeps come from. */
export function drawBurrow(pen: Pen): void {
  oval(pen, 0, 4, 46, 36, "rgb(110 60 170 / 0.22)");
  oval(pen, 0, 2, 35, 28, "#574a72");
  const depths = pen.createRadialGradient(0, 4, 3, 0, 2, 30);
  depths.addColorStop(0, "#e59bff");
  depths.addColorStop(0.35, "#8a3fd6");
  depths.addColorStop(1, "#1d1233");
  oval(pen, 0, 3, 29, 22, depths);
  outline(pen, 1.5, "rgb(240 200 255 / 0.5)", "M0 4q6 -2 3 -6t-11 1t3 12t20 -5t-6 -17");
  for (const [x, y, size] of [
    [-6, -21, 1.35],
    [14, -19, 0.9],
    [-24, -13, 1.1],
    [-33, 4, 0.85],
    [-27, 21, 0.6],
  ]) {
    at(
      pen,
      { x, y },
      () => {
        const shard = "M-8 3l-1 -14l8 -12l9 10l1 16q-8 4 -17 0";
        outline(pen, 2.4, INK, shard);
        shape(pen, shard, "#6a5a91");
        shape(pen, "M-8 3l-1 -14l8 -12l1 28z", "#9683c4");
      },
      size,
    );
  }
}

/** What the players defend. Its flags stir with `nowMs`. */
export function drawKeep(pen: Pen, nowMs: number): void {
  oval(pen, 6, 24, 58, 20, SHADOW);
  drawTurret(pen, 0, 2, 19, 52, "#e0526b");
  box(pen, -32, -14, 64, 42, 2, "#c6c2d4");
  outline(pen, 1.5, INK);
  for (let x = -21; x < 20; x += 16) {
    box(pen, x, -21, 10, 8, 1, STONE[2]);
    outline(pen, 1.2, INK);
  }
  outline(pen, 1, "#a19db6", "M-20 -5h9M8 -7h10M-21 8h6M15 6h6");
  shape(pen, "M-12 28v-16a12 12 0 0 1 24 0v16z", "#7b4f2c");
  outline(pen, 1.5, INK, "M-12 28v-16a12 12 0 0 1 24 0v16zM0 0v28");
  SEAT_COLORS.forEach((color, seat) => {
    drawTurret(pen, seat * 68 - 34, 24, 14, 44, color);
  });
  const flap = Math.sin(nowMs / 220) * 3;
  outline(pen, 1.6, INK, "M0 -82v-17");
  shape(pen, `M1 -99q8 ${flap} 19 ${4 - flap / 2}q-9 ${3 + flap} -19 6z`, GOLD);
}

function drawTurret(pen: Pen, x: number, y: number, radius: number, height: number, roof: string): void {
  at(pen, { x, y }, () => {
    drum(pen, radius, height, STONE);
    box(pen, -2.5, -height + radius + 2, 5, 10, 2.5, INK);
    const eave = radius + 4;
    const cone = `M${-eave} ${-height}L0 ${-height - radius * 1.8}L${eave} ${-height}a${eave} ${eave / 2} 0 0 1 ${-2 * eave} 0`;
    shape(pen, cone, roof);
    shape(
      pen,
      `M0 ${-height - radius * 1.8}L${eave} ${-height}q-2 ${eave / 3} ${-eave * 0.7} ${eave / 2}z`,
      "rgb(40 20 70 / 0.25)",
    );
    outline(pen, 1.5, INK, cone);
  });
}
