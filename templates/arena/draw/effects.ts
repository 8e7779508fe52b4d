import type { Signal, SignalEvent } from "tickwork";
import { Collected, Destroyed, Hit } from "../rules/signals.ts";
import type { Camera } from "./camera.ts";
import { LOOT_COLORS, PILOTS } from "./palette.ts";
import type { Particles } from "./particles.ts";
import type { ArenaClient, DrawnShip, Tracks } from "./tracks.ts";

/** Turns the game's signals into particles. Returns the function that stops it. */
export function playEffects(
  client: ArenaClient,
  { ships }: Tracks,
  particles: Particles,
  camera: Camera,
): () => void {
  /** Plays an effect in time with the ship that it happens to, and takes it back if it never happened. */
  function on<Data extends { seat: number }>(
    signal: new () => Signal<Data>,
    play: (ship: DrawnShip, data: Data, cause: string) => void,
  ): (() => void)[] {
    const causeOf = (event: SignalEvent<Data>): string => signal.name + JSON.stringify(event);
    const playIf = (isVerified: boolean) => (event: SignalEvent<Data>) => {
      const ship = ships.entities.find(({ seat }) => seat === event.data.seat);
      // Under state sync, other ships are drawn from confirmed states.
      const isShownLate = client.mode === "predict" && event.data.seat !== client.slot;
      if (ship && isShownLate === isVerified && !document.hidden) play(ship, event.data, causeOf(event));
    };
    const { Predicted, Verified, Cancelled } = client.signal(signal);
    return [
      Predicted.subscribe(playIf(false)),
      Verified.subscribe(playIf(true)),
      Cancelled.subscribe((event) => particles.cancel(causeOf(event))),
    ];
  }

  const subscriptions = [
    on(Hit, (ship, { seat, by }, cause) => {
      particles.sparks(ship, PILOTS[by].color, 5, 60, cause);
      particles.flash(ship, "#ffffff", 40, 110, cause);
      if (seat === client.slot) camera.shake(12);
    }),
    on(Destroyed, (ship, { seat, by }, cause) => {
      const { color } = PILOTS[seat];
      particles.flash(ship, color, 260, 600, cause);
      particles.flash(ship, "#ffffff", 120, 300, cause);
      particles.ring(ship, color, 210, cause);
      particles.ring(ship, "#ffffff", 110, cause);
      particles.sparks(ship, color, 50, 200, cause);
      particles.sparks(ship, "#ffe9b0", 20, 130, cause);
      if (seat === client.slot || by === client.slot) camera.shake(36);
    }),
    on(Collected, (ship, { kind }, cause) => {
      particles.ring(ship, LOOT_COLORS[kind], 80, cause);
      particles.sparks(ship, LOOT_COLORS[kind], 14, 70, cause);
    }),
  ].flat();
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}
