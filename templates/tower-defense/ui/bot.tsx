import { type ReactNode, useEffect, useState } from "react";
import { openStorage } from "tickwork/input";
import { seatOf } from "tickwork/lifecycle";
import { useRoom } from "tickwork/react";
import { playAsBot } from "../bot/play.ts";
import { bot, ROOM_NAME } from "./connection.ts";

const saved = openStorage("session");
// The devtools name their frames, which share all storage but are each a player.
const KEY = `slime-siege bot ${ROOM_NAME} ${window.name}`;

export interface BotSwitch {
  readonly on: boolean;
  set(on: boolean): void;
}

/** Whether this tab runs a bot. It is remembered, so that a reload does not cost the player a teammate. */
export function useBotSwitch(): BotSwitch {
  const [on, set] = useState(() => saved.get(KEY) === "true");
  useEffect(() => saved.set(KEY, String(on)), [on]);
  return { on, set };
}

/** The bot is in the room for as long as this is mounted. One without a seat is switched off, so it never waits unseen. */
export function Bot({ set }: Pick<BotSwitch, "set">): ReactNode {
  const { client, state: isSeated, status } = useRoom(bot, (state, { id }) => seatOf(state.shell, id) !== -1);
  useEffect(() => client && playAsBot(client), [client]);
  useEffect(() => {
    if (isSeated === false || status === "closed") set(false);
  }, [isSeated, status, set]);
  return null;
}
