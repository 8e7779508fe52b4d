import { type ReactNode, useEffect, useRef } from "react";
import { paintCreep } from "../draw/creeps.ts";
import { GOLD, INK, type Pen } from "../draw/shapes.ts";
import { drawTower, type TowerLook } from "../draw/towers.ts";
import type { CreepKind } from "../rules/units.ts";

export function Coin(): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 20 20" aria-hidden="true">
      <circle cx="10" cy="10" r="8.5" fill={GOLD} stroke={INK} strokeWidth="1.5" />
      <circle cx="10" cy="10" r="5.2" fill="#f2a72e" />
      <path d="M10 7.5v5" stroke="#fff3b0" strokeWidth="2" strokeLinecap="round" />
    </svg>
  );
}

export function Heart(): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d="M10 18C-4 9 3 -2 10 5.5C17 -2 24 9 10 18z" fill="#ff5d73" stroke={INK} strokeWidth="1.5" />
      <circle cx="6" cy="7" r="1.4" fill="#ffd0d6" />
    </svg>
  );
}

export function TowerPortrait({ kind, level, builder }: TowerLook): ReactNode {
  return (
    <Portrait
      paint={(pen) => {
        pen.transform(1.3, 0, 0, 1.3, 48, 76);
        drawTower(pen, { kind, level, builder }, -0.5, 0);
      }}
    />
  );
}

export function CreepPortrait({ kind }: { kind: CreepKind }): ReactNode {
  return (
    <Portrait
      paint={(pen) => {
        pen.transform(3.5, 0, 0, 3.5, 50, 92);
        paintCreep(pen, kind);
      }}
    />
  );
}

/** A picture from the game's own art, painted on a square of 100 units. */
function Portrait({ paint }: { paint(pen: Pen): void }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;
    pen.reset();
    pen.scale(2, 2);
    paint(pen);
  }, [paint]);
  return <canvas ref={canvas} className="portrait" width={200} height={200} />;
}
