import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { PILOTS } from "../draw/palette.ts";
import { Phase, SHIP, WEAPON_TICKS, WEAPONS, Weapon } from "../rules/balance.ts";
import { player } from "./connection.ts";

export function Clock(): ReactNode {
  const { state } = useRoom(player, ({ Round }, { tick, tickRate }) =>
    Round.phase === Phase.playing
      ? { round: Round.number, seconds: Math.ceil((Round.endTick - tick) / tickRate) }
      : undefined,
  );
  if (!state) return null;
  return (
    <div className="clock" data-urgent={state.seconds <= 10}>
      <small>Round {state.round}</small>
      {Math.floor(state.seconds / 60)}:{String(state.seconds % 60).padStart(2, "0")}
    </div>
  );
}

export function Gauges(): ReactNode {
  // Rounded, so that this renders a few times a second and not with every tick.
  const { state } = useRoom(player, ({ Ship, Ships }, { slot = 0, tick }) => {
    const { health, weapon, weaponEndTick, dashTick } = Ship.getCursor(Ships.entities[slot]);
    const tenths = (share: number): number => Math.ceil(Math.max(0, share) * 10) / 10;
    return {
      color: PILOTS[slot].color,
      health: health / SHIP.health,
      weapon: WEAPONS[weapon].name,
      ammo: weapon === Weapon.blaster ? 1 : tenths((weaponEndTick - tick) / WEAPON_TICKS),
      dash: 1 - tenths((dashTick - tick) / SHIP.dashRestTicks),
    };
  });
  if (!state) return null;
  return (
    <div className="gauges panel" style={{ color: state.color }}>
      <Gauge label="Hull" share={state.health} />
      <Gauge label={state.weapon} share={state.ammo} />
      <Gauge label="Dash" share={state.dash} />
    </div>
  );
}

function Gauge({ label, share }: { label: string; share: number }): ReactNode {
  return (
    <label>
      <small>{label}</small>
      <progress value={share} />
    </label>
  );
}

/** How this client is kept in step. */
export function Link(): ReactNode {
  const { state } = useRoom(player, (_core, { mode, stats }) => ({
    mode,
    rttMs: stats.rttMs,
    desyncs: stats.desyncs,
  }));
  if (!state) return null;
  return (
    <small className="link">
      {state.mode} · {state.rttMs} ms · {state.desyncs} desyncs
    </small>
  );
}
