import { type PointerEvent, type ReactNode, useState } from "react";
import { lengthOf, type Point } from "../rules/map.ts";
import type { Controls } from "./controls.ts";

const REACH_PX = 44;
const AIMING_TILT = 0.25;
const CENTRE: Point = { x: 0, y: 0 };

/** Twin sticks for touch screens: the left one flies, and the right one aims and fires. */
export function Sticks({ controls }: { controls: Controls }): ReactNode {
  function fly(tilt: Point): void {
    controls.move = tilt;
  }

  function aim({ x, y }: Point): void {
    controls.pointer = undefined;
    controls.isFiring = lengthOf(x, y) > AIMING_TILT;
    if (controls.isFiring) controls.aim = Math.atan2(y, x);
  }

  return (
    <div className="sticks">
      <Stick label="Fly" onTilt={fly} />
      <Stick label="Fire" onTilt={aim} />
      <button type="button" onPointerDown={() => controls.dash()}>
        Dash
      </button>
    </div>
  );
}

/** Half of the screen. The stick comes to wherever the thumb lands. */
function Stick({ label, onTilt }: { label: string; onTilt: (tilt: Point) => void }): ReactNode {
  const [grip, setGrip] = useState<{ pointerId: number; origin: Point; tilt: Point }>();

  function press({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void {
    currentTarget.setPointerCapture(pointerId);
    setGrip({ pointerId, origin: { x: clientX, y: clientY }, tilt: CENTRE });
  }

  function drag({ pointerId, clientX, clientY }: PointerEvent): void {
    if (grip?.pointerId !== pointerId) return;
    const [x, y] = [clientX - grip.origin.x, clientY - grip.origin.y];
    const reach = Math.max(REACH_PX, lengthOf(x, y));
    const tilt = { x: x / reach, y: y / reach };
    setGrip({ ...grip, tilt });
    onTilt(tilt);
  }

  function release({ pointerId }: PointerEvent): void {
    if (grip?.pointerId !== pointerId) return;
    setGrip(undefined);
    onTilt(CENTRE);
  }

  const { x, y } = grip?.tilt ?? CENTRE;
  return (
    <div
      className="zone"
      onPointerDown={press}
      onPointerMove={drag}
      onPointerUp={release}
      onPointerCancel={release}
    >
      <div className="stick" style={grip && { position: "fixed", left: grip.origin.x, top: grip.origin.y }}>
        <span style={{ translate: `${x * REACH_PX}px ${y * REACH_PX}px` }}>{label}</span>
      </div>
    </div>
  );
}
