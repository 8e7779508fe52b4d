import type { Client } from "tickwork/client";
import { Dash, Steer } from "../code-gen/core.ts";
import { STEER } from "../rules/balance.ts";
import type { Point } from "../rules/map.ts";

/** What the player is asking for. Keys, mouse and sticks all write here, and it is read once a tick. */
export class Controls {
  move: Point = { x: 0, y: 0 };
  /** Where the mouse is in the window, if the mouse is aiming. */
  pointer: Point | undefined;
  aim = 0;
  isFiring = false;
  #wantsDash = false;

  dash(): void {
    this.#wantsDash = true;
  }

  /** Called each frame, since the ship moves under a mouse that is still. */
  aimFrom(ship: Point): void {
    if (this.pointer) this.aim = Math.atan2(this.pointer.y - ship.y, this.pointer.x - ship.x);
  }

  /** Sends the controls each tick. Returns the function that stops it. */
  drive(client: Pick<Client, "drainInputs">): () => void {
    return client.drainInputs((_tick, addRPC) => {
      addRPC(Steer, {
        moveX: Math.round(this.move.x * STEER.fullTilt),
        moveY: Math.round(this.move.y * STEER.fullTilt),
        aim: Math.round(this.aim * STEER.stepsPerRadian),
        isFiring: Number(this.isFiring),
      });
      if (this.#wantsDash) addRPC(Dash);
      this.#wantsDash = false;
    });
  }
}
