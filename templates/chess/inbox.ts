import type { Room } from "tickwork";
import type { PlayerRecord } from "./rules/record.ts";

interface State {
  owner: string | null;
  /** The latest request. An earlier one's reply may come after it. */
  request: string | null;
  record: PlayerRecord | null;
}

type Outside = { requests: { readRecord(player: string): PlayerRecord } };

/** A room of one player's own, which keeps the lobby's copy of its record up to date. */
export default {
  maxPeers: 1,
  init: (): State => ({ owner: null, request: null, record: null }),

  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "join") state.owner = input.id;
      const hasChanged = input.kind === "join" || (input.kind === "event" && input.from === "@server");
      if (hasChanged && state.owner !== null) state.request = ctx.request("readRecord", state.owner);
      if (input.kind === "reply" && input.id === state.request && input.data) state.record = input.data;
    }
    return state;
  },
} satisfies Room<State, never, "changed", Outside>;
