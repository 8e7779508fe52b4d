import { type ReactNode, useEffect } from "react";
import { showStatus } from "tickwork/input";
import { useRoom } from "tickwork/react";
import { Phase } from "../rules/balance.ts";
import { Banner } from "./banner.tsx";
import { notice, player } from "./connection.ts";
import { Feed } from "./feed.tsx";
import { Clock, Gauges, Link } from "./hud.tsx";
import { Scores } from "./scores.tsx";
import { Stage } from "./stage.tsx";

export function App(): ReactNode {
  const { state: phase, client, status } = useRoom(player, (core) => core.Round.phase);
  useEffect(() => client && showStatus(notice, client), [client]);

  if (!client || phase === undefined) return null;
  return (
    <main data-phase={Object.keys(Phase)[phase]} data-status={status}>
      <Stage client={client} />
      <Clock />
      <Scores />
      <Feed client={client} />
      <Gauges />
      <Link />
      <Banner />
    </main>
  );
}
