import { type ReactNode, useEffect, useState } from "react";
import { useRoom } from "tickwork/react";
import { playAsBot } from "../bot/play.ts";
import { bot, ROOM_NAME } from "./connection.ts";

export interface BotSwitch {
  readonly on: boolean;
  set(on: boolean): void;
}

/** Whether this tab runs a bot. It is remembered, so that a reload does not cost the player a teammate. */
export function useBotSwitch(): BotSwitch {
  const key = `slime-siege bot ${ROOM_NAME}`;
  const [on, set] = useState(() => sessionStorage.getItem(key) === "true");
  useEffect(() => sessionStorage.setItem(key, String(on)), [key, on]);
  return { on, set };
}

/** The bot is in the room for as long as this is mounted. */
export function Bot(): ReactNode {
  const { client } = useRoom(bot, () => null);
  useEffect(() => client && playAsBot(client), [client]);
  return null;
}
