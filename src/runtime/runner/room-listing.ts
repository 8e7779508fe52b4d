import type { ListedRoom } from "../../core/protocol/search.ts";
import { type Guard, isStoppage } from "../../host/authority.ts";
import type { Host } from "../../host/host.ts";
import type { Fault } from "../../host/observer.ts";

/** What lobbies are shown of one room. The game's `listing` is asked at commits, and so never slows a tick. */
export class RoomListing {
  readonly #host: Host;
  readonly #options: unknown;
  readonly #guard: Guard;
  readonly #onFault: (fault: Fault) => void;
  #status: string | undefined;
  #askedAt: { readonly tick: number; readonly simulation: unknown } | undefined;
  /** The code whose `listing` failed when it was last asked. One that did not return is asked no more. */
  #failure: { readonly code: string; readonly isFinal: boolean } | undefined;
  #shown: { readonly parts: readonly unknown[]; readonly json: string } | undefined;

  constructor(host: Host, options: unknown, guard: Guard, onFault: (fault: Fault) => void) {
    this.#host = host;
    this.#options = options;
    this.#guard = guard;
    this.#onFault = onFault;
  }

  /** The JSON of a `ListedRoom` without its key. */
  read(nowMs: number): string {
    const host = this.#host;
    this.#askGame();
    const [peers, { maxPeers }, { isLocked }] = [host.placesTaken(nowMs), host.settings, host.roster.lock];
    const parts = [peers, maxPeers, isLocked, this.#status];
    if (this.#shown?.parts.every((part, index) => part === parts[index])) return this.#shown.json;
    const status = this.#status && JSON.parse(this.#status);
    const listed: Omit<ListedRoom, "key"> = { peers, maxPeers, options: this.#options, status };
    this.#shown = { parts, json: JSON.stringify(isLocked ? { ...listed, isLocked } : listed) };
    return this.#shown.json;
  }

  #askGame(): void {
    const { authority } = this.#host.roster;
    const { tick, code } = this.#host;
    // A simulation that was given up is not rebuilt for this.
    if (!authority.isIntact || (this.#failure?.isFinal && this.#failure.code === code)) return;
    const { simulation } = authority;
    if (this.#askedAt?.tick === tick && this.#askedAt.simulation === simulation) return;
    try {
      this.#status = simulation.listing && this.#guard(simulation.listing);
      this.#failure = undefined;
    } catch (thrown) {
      if (isStoppage(thrown) && thrown.code === "interrupted") return;
      if (this.#failure?.code !== code || isStoppage(thrown)) this.#onFault({ tick, thrown });
      this.#status = undefined;
      this.#failure = { code, isFinal: isStoppage(thrown) };
    }
    this.#askedAt = { tick, simulation };
  }
}
