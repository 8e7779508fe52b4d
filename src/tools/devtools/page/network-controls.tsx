import { type ReactElement, useState } from "react";
import type { PeerSummary } from "../../../runtime/runner/measurements.ts";
import type { Conditions, NetworkView } from "../api.ts";
import { usePlayerNames } from "./player-names.tsx";

const PRESETS: Readonly<Record<string, Conditions>> = {
  Perfect: { latencyMs: 0, jitterMs: 0, loss: 0 },
  Good: { latencyMs: 20, jitterMs: 5, loss: 0 },
  Mobile: { latencyMs: 60, jitterMs: 20, loss: 0.01 },
  Awful: { latencyMs: 150, jitterMs: 50, loss: 0.05 },
};
const SLIDERS = [
  { field: "latencyMs", label: "Latency", max: 500, step: 5, show: (ms: number) => `${ms} ms` },
  { field: "jitterMs", label: "Jitter", max: 200, step: 5, show: (ms: number) => `±${ms} ms` },
  {
    field: "loss",
    label: "Loss",
    max: 0.25,
    step: 0.01,
    show: (share: number) => `${Math.round(share * 100)}%`,
  },
] as const;

export interface NetworkControlsProps {
  readonly network: NetworkView;
  readonly peers: readonly PeerSummary[];
  onChange(conditions: Conditions, player?: string): void;
}

export function NetworkControls({ network, peers, onChange }: NetworkControlsProps): ReactElement {
  const [chosen, choose] = useState("");
  const names = usePlayerNames();
  const ids = [...new Set(peers.filter(({ status }) => status !== "dropped").map(({ id }) => id))];
  const player = ids.includes(chosen) ? chosen : undefined;
  const actual = network.players.find(([id]) => id === player)?.[1] ?? network.everyone;
  // A slider follows the hand while it has the focus, and otherwise the server.
  const [draft, setDraft] = useState<Conditions>();
  const conditions = draft ?? actual;
  const change = (next: Conditions): void => {
    setDraft(next);
    onChange(next, player);
  };
  return (
    <section className="network" aria-label="Network">
      <h2>
        Network <small>each way</small>
      </h2>
      <select aria-label="Whose link" value={player ?? ""} onChange={({ target }) => choose(target.value)}>
        <option value="">Everyone</option>
        {ids.map((id) => (
          <option key={id} value={id}>
            {names.has(id) ? `${names.get(id)} ${id}` : id}
          </option>
        ))}
      </select>
      <div className="presets">
        {Object.entries(PRESETS).map(([name, preset]) => (
          <button
            type="button"
            key={name}
            aria-pressed={SLIDERS.every(({ field }) => preset[field] === conditions[field])}
            onClick={() => onChange(preset, player)}
          >
            {name}
          </button>
        ))}
      </div>
      {SLIDERS.map(({ field, label, max, step, show }) => (
        <label key={field}>
          {label} <b>{show(conditions[field])}</b>
          <input
            type="range"
            aria-label={label}
            max={max}
            step={step}
            value={conditions[field]}
            onChange={({ target }) => change({ ...conditions, [field]: target.valueAsNumber })}
            onBlur={() => setDraft(undefined)}
          />
        </label>
      ))}
    </section>
  );
}
