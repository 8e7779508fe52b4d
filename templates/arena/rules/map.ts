export interface Point {
  x: number;
  y: number;
}

export interface Moving extends Point {
  vx: number;
  vy: number;
}

/** The arena is a disc around the origin. */
export const ARENA_RADIUS = 860;

export function pointAt(angle: number, distance: number): Point {
  return { x: Math.cos(angle) * distance, y: Math.sin(angle) * distance };
}

export function lengthOf(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

export const PILLARS = [
  { x: 0, y: 0, radius: 84 },
  ...Array.from({ length: 6 }, (_, index) => ({ ...pointAt((index * Math.PI) / 3, 470), radius: 54 })),
];

/** Pushes a round body out of the wall and the pillars. It keeps `bounce` of its speed into them. */
export function collideWithMap(body: Moving, radius: number, bounce: number): void {
  const { x, y } = body;
  const fromCentre = lengthOf(x, y);
  if (fromCentre > ARENA_RADIUS - radius) {
    pushOut(body, -x / fromCentre, -y / fromCentre, fromCentre - ARENA_RADIUS + radius, bounce);
    return;
  }
  for (const pillar of PILLARS) {
    const reach = pillar.radius + radius;
    const dx = x - pillar.x;
    const dy = y - pillar.y;
    if (dx * dx + dy * dy >= reach * reach) continue;
    const distance = lengthOf(dx, dy);
    if (distance === 0) pushOut(body, 1, 0, reach, bounce);
    else pushOut(body, dx / distance, dy / distance, reach - distance, bounce);
  }
}

function pushOut(body: Moving, normalX: number, normalY: number, depth: number, bounce: number): void {
  const impact = Math.min(0, body.vx * normalX + body.vy * normalY) * (1 + bounce);
  body.x += normalX * depth;
  body.y += normalY * depth;
  body.vx -= normalX * impact;
  body.vy -= normalY * impact;
}
