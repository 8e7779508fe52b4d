import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { GOLD_PER_SECOND_HURRIED } from "../rules/orders.ts";
import { secondsToWave, WAVES } from "../rules/waves.ts";
import { player, sendOrder, useSeat } from "./connection.ts";
import { Coin, CreepPortrait } from "./icons.tsx";

/** Between waves: what is coming, and when. */
export function WaveCall(): ReactNode {
  const seat = useSeat();
  const { state } = useRoom(player, (state, client) => ({
    wave: state.wave,
    seconds: secondsToWave(state, client.tick),
  }));
  if (!state?.seconds) return null;
  const { name, hint, spawns } = WAVES[state.wave];
  return (
    <div className="plate wave-call">
      <div className="coming">
        {[...new Set(spawns.map(({ kind }) => kind))].map((kind) => (
          <CreepPortrait key={kind} kind={kind} />
        ))}
      </div>
      <span>
        <b>
          {name} in {state.seconds} s
        </b>
        <small>{hint}</small>
      </span>
      {seat !== -1 && (
        <button type="button" className="button small" onClick={() => sendOrder({ type: "hurry" })}>
          Send now <Coin /> +{state.seconds * GOLD_PER_SECOND_HURRIED}
        </button>
      )}
    </div>
  );
}
