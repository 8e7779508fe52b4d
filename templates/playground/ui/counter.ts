import type { Client } from "tickwork/client";
import type { PlaygroundCore } from "../code-gen/runner.ts";
import { CRATES } from "../rules/island.ts";

/** The page has one of each element that its code needs. */
export function find<Tag extends keyof HTMLElementTagNameMap>(tag: Tag): HTMLElementTagNameMap[Tag] {
  return document.querySelector(tag) as HTMLElementTagNameMap[Tag];
}

/** Keeps the count of toppled crates, and the state of the link, up to date. */
export function showCounter(client: Client<PlaygroundCore>): void {
  const showStatus = (): void => {
    find("output").value = client.status === "connected" ? "" : (client.error?.message ?? "Reconnecting…");
  };
  client.on("status", showStatus);
  showStatus();
  const showCount = (): void => {
    // The confirmed count never goes backwards.
    const { Island, Walkers } = client.confirmed.state;
    const isCleared = Island.toppled === CRATES.length;
    const count = isCleared ? "All down! Stand clear" : `${Island.toppled} of ${CRATES.length}`;
    const text = `${count} · ${Walkers.length} playing`;
    if (find("p").textContent === text) return;
    find("p").textContent = text;
    find("progress").value = Island.toppled / CRATES.length;
    find("main").dataset.phase = isCleared ? "cleared" : "playing";
  };
  client.on("state", showCount);
  showCount();
}
