import type { Client } from "tickwork/client";
import type { PlaygroundCore } from "../code-gen/runner.ts";
import { TICK_RATE } from "../rules/balance.ts";
import { CRATES } from "../rules/island.ts";

export function element<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Keeps the count of toppled crates, and the round's time, up to date. */
export function showCounter(client: Client<PlaygroundCore>): void {
  const main = document.querySelector("main") as HTMLElement;
  const seconds = (ticks: number): string => `${(ticks / TICK_RATE).toFixed(1)} s`;
  const show = (id: string, text: string): void => {
    if (element(id).textContent !== text) element(id).textContent = text;
  };
  const update = (): void => {
    // The confirmed count never goes backwards.
    const { state, tick } = client.confirmed;
    const { toppled, firstFallTick, lastFallTick, bestTicks } = state.Island;
    const isCleared = toppled === CRATES.length;
    const time = seconds(toppled === 0 ? 0 : (isCleared ? lastFallTick : tick) - firstFallTick);
    show(
      "count",
      `${isCleared ? "All down!" : `${toppled} of ${CRATES.length}`} · ${state.Walkers.length} playing`,
    );
    show("time", bestTicks ? `${time} · best ${seconds(bestTicks)}` : time);
    element<HTMLProgressElement>("progress").value = toppled / CRATES.length;
    main.dataset.phase = isCleared ? "cleared" : "playing";
  };
  client.on("state", update);
  update();
}
