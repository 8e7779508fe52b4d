import { type ReactNode, useEffect, useState } from "react";
import { useRoom } from "tickwork/react";
import { Controls } from "../controls/controls.ts";
import { listenToDesktop } from "../controls/desktop.ts";
import { Sticks } from "../controls/sticks.tsx";
import { Phase } from "../rules/balance.ts";
import { Banner } from "./banner.tsx";
import { player } from "./connection.ts";
import { Feed } from "./feed.tsx";
import { Clock, Gauges, Link } from "./hud.tsx";
import { Scores } from "./scores.tsx";
import { Stage } from "./stage.tsx";

export function App(): ReactNode {
  const { state: phase, client, status, error } = useRoom(player, (core) => core.Round.phase);
  const [controls] = useState(() => new Controls());
  useEffect(() => listenToDesktop(controls), [controls]);
  useEffect(() => client && controls.drive(client), [client, controls]);

  const notice = status !== "connected" && <p className="notice panel">{error?.message ?? "Connecting…"}</p>;
  if (!client || phase === undefined) return <main>{notice}</main>;
  return (
    <main data-phase={Object.keys(Phase)[phase]} data-status={status}>
      <Stage client={client} controls={controls} />
      <Sticks controls={controls} />
      <Clock />
      <Scores />
      <Feed client={client} />
      <Gauges />
      <Link />
      <Banner />
      {notice}
    </main>
  );
}
