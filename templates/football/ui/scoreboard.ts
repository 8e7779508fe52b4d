import type { Client } from "tickwork/client";
import type { FootballCore } from "../code-gen/runner.ts";
import { MATCH_TICKS, Phase, TICK_RATE } from "../rules/balance.ts";
import { Dropped } from "../rules/signals.ts";

const SIDES = ["Reds", "Blues"];

export function element<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Keeps the text round the pitch up to date. */
export function showScoreboard(client: Client<FootballCore>): void {
  const main = document.querySelector("main") as HTMLElement;
  const show = (id: string, text: string): void => {
    if (element(id).textContent !== text) element(id).textContent = text;
  };
  let droppedAt = -Infinity;
  const update = (): void => {
    // A predicted goal may be taken back, so the board waits for the server's word.
    const { phase, goals, playedTicks, lastScorer } = client.confirmed.state.Fixture;
    const seconds = Math.ceil((MATCH_TICKS - playedTicks) / TICK_RATE);
    const leader = goals[0] === goals[1] ? undefined : Number(goals[1] > goals[0]);
    const ownSide = (client.slot ?? 0) % 2;
    const result = leader === undefined ? "A draw" : `${SIDES[leader]} win`;
    const call = client.confirmed.tick - droppedAt < TICK_RATE ? "Drop ball" : "";
    main.dataset.phase = Object.keys(Phase)[phase];
    element("banner").className = `side-${[ownSide, undefined, lastScorer, leader][phase]}`;
    show("banner", [`Come on, you ${SIDES[ownSide]}`, call, "Goal!", result][phase]);
    show("score", `${goals[0]} – ${goals[1]}`);
    show("clock", `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    show("link", `${client.mode} · ${Math.round(client.stats.rttMs / 5) * 5} ms`);
  };
  client.on("state", update);
  client.signal(Dropped).Verified.subscribe(() => {
    droppedAt = client.confirmed.tick;
  });
  update();
}
