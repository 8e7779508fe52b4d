import type { Client } from "tickwork/client";
import { createButton, createStick, WASD_AND_ARROWS } from "tickwork/input";
import { Kick, Run } from "../code-gen/core.ts";
import { FULL_TILT } from "../rules/balance.ts";
import { element } from "./scoreboard.ts";

/** Sends what the player holds once a tick, and each press of Kick at once. `turn` is the angle at which the pitch is drawn. */
export function sendControls(client: Pick<Client, "drainInputs" | "addRPC">, turn: () => number): void {
  const stick = createStick({ keys: WASD_AND_ARROWS, area: element("stage"), ring: element("ring") });
  const kick = createButton({
    keys: ["Space"],
    element: element("kick"),
    onPress: () => client.addRPC(Kick),
  });
  createButton({ keys: ["KeyC"], onPress: () => element("outlines").click() });

  client.drainInputs((_tick, addRPC) => {
    const angle = Math.atan2(stick.y, stick.x) - turn();
    const tilt = FULL_TILT * Math.hypot(stick.x, stick.y);
    const [x, y] = [tilt * Math.cos(angle), tilt * Math.sin(angle)].map(Math.round);
    addRPC(Run, { x, y, isKicking: Number(kick.isDown) });
  });
}
