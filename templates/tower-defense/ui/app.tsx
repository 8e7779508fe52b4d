import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { Bot, useBotSwitch } from "./bot.tsx";
import { player } from "./connection.ts";
import { Field } from "./field.tsx";
import { Lobby } from "./lobby.tsx";
import { Notices, Trouble } from "./notices.tsx";
import { Result } from "./result.tsx";
import { Seats } from "./seats.tsx";
import { TopBar } from "./top-bar.tsx";
import { WaveCall } from "./wave-call.tsx";

export function App(): ReactNode {
  const { state: phase, status } = useRoom(player, (state) => state.shell.phase);
  const bot = useBotSwitch();
  return (
    <main data-phase={phase} data-status={status}>
      <Field />
      {phase && <TopBar />}
      {phase === "gathering" && <Lobby bot={bot} />}
      {phase === "gameover" && <Result />}
      <footer>
        {phase === "playing" && <WaveCall />}
        {phase === "playing" && <Seats bot={bot} />}
      </footer>
      <Notices />
      <Trouble />
      {phase && bot.on && <Bot set={bot.set} />}
    </main>
  );
}
