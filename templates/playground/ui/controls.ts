import type { Client } from "tickwork/client";
import { createButton, createStick, WASD_AND_ARROWS } from "tickwork/input";
import { Jump, Throw, Walk } from "../code-gen/core.ts";
import { FULL_TILT } from "../rules/balance.ts";
import { element } from "./counter.ts";

/** Walking is a held input, read once a tick. A jump or a throw is sent as it happens, and arrives exactly once. */
export function sendControls(client: Pick<Client, "drainInputs" | "addRPC">): void {
  const stick = createStick({ keys: WASD_AND_ARROWS, area: element("stage"), ring: element("ring") });
  createButton({ keys: ["Space"], element: element("jump"), onPress: () => client.addRPC(Jump) });
  createButton({ keys: ["KeyF"], element: element("throw"), onPress: () => client.addRPC(Throw) });
  createButton({ keys: ["KeyC"], onPress: () => element("outlines").click() });

  client.drainInputs((_tick, addRPC) =>
    addRPC(Walk, { x: Math.round(stick.x * FULL_TILT), z: Math.round(stick.y * FULL_TILT) }),
  );
}
